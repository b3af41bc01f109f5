"""What a search found, and the list of documents. Their words are other people's."""

from oracles.memory.index.metadata import Card
from oracles.memory.index.search import Hit
from oracles.report.lines import plain, plain_path

_LONGEST_TITLE = 120


def listed(hits: list[Hit]) -> str:
    return "\n".join(map(_hit, hits)) or "No document matches."


def card_line(card: Card) -> str:
    title = card.title[:_LONGEST_TITLE]
    return _line(card.path, card.record, title, (card.type, *card.flags))


def _hit(hit: Hit) -> str:
    heading = " > ".join(dict.fromkeys((hit.title, hit.heading)))
    line = _line(hit.path, hit.line, heading, (hit.type, *hit.flags))
    return f"{line}\n  {plain(hit.snippet)}".rstrip()


def _line(path: str, number: int, title: str, marks: tuple[str, ...]) -> str:
    place = plain_path(path) + (f":{number}" if number else "")
    marked = ", ".join(filter(None, marks))
    return f"{place} {plain(f'{title} [{marked}]' if marked else title)}"
