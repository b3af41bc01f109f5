"""Render notes, search results and the memory's statistics."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from oracles.core.phrases import list_some, plural
from oracles.documents.document import Document
from oracles.report import doc_excerpts
from oracles.report.lines import one_line, printable_path

# Hooks load this module, and have no use for the index.
if TYPE_CHECKING:
    from oracles.memory.index.metadata import Card
    from oracles.memory.index.search import Hit
    from oracles.memory.memory_stats import Audit

_MAX_NOTES = 8
_MAX_LISTED = 20
_MAX_TITLE_CHARS = 120


def for_subagent(excerpts: Sequence[Document]) -> str:
    opening = "oracles: these notes of the project are meant for you."
    room = doc_excerpts.MAX_FOR_RULES - len(opening)
    return opening + doc_excerpts.texts(excerpts, "", room) if excerpts else ""


def to_sort(notes: Mapping[str, str]) -> str:
    lines = [f"[{one_line(id_)}] {one_line(text)[:150]}" for id_, text in notes.items()]
    if other_ids := list(notes)[_MAX_NOTES:]:
        lines[_MAX_NOTES:] = [f"… and {', '.join(map(one_line, other_ids[:30]))}"]
    return "\n".join(
        [
            "oracles: decide what becomes of these discoveries. You will not be asked again.",
            *lines,
            "For each, call `sort_note` or run `oracles memory sort ID OUTCOME TEXT`, with one of:",
            "- lesson TITLE: a new lesson",
            "- improve LESSON: add it to one that exists",
            "- script PATH, or rule ID: once you have turned it into one",
            "- nothing REASON",
        ]
    )


def stats_text(audit: "Audit") -> str:
    index = audit.index
    vectors = f"{index.vectors} with vectors by {index.model}" if index.model else "no vectors"
    rows = {
        "Documents": [f"{index.documents}", _kilobytes(audit.size), index.language],
        "Index": [plural(index.chunks, "chunk"), vectors],
        "Vault": [audit.vault or "none; `oracles memory init` makes one"],
        "Types": [f"{count} {name}" for name, count in audit.types.items()],
        "Largest": [f"{path} ({_kilobytes(size)})" for path, size in audit.largest.items()],
        "Expired": audit.expired,
        "Unreadable": [f"{path} ({why})" for path, why in index.unreadable.items()],
        "Drafts to accept": audit.drafts,
        "Notes to sort": audit.waiting_notes,
        "Agents": [f"{name} ({plural(n, 'line')})" for name, n in audit.agent_lines.items()],
        "Agents without sections": audit.agents_without_sections,
        "Misaddressed": [f"{path} ({'; '.join(why)})" for path, why in audit.misaddressed.items()],
        **{f"Source {status.name}": [status.summary] for status in audit.sources},
    }
    return "\n".join(one_line(f"{name}: {_listed(items)}") for name, items in rows.items() if items)


def _listed(items: Sequence[str]) -> str:
    return list_some(list(filter(None, items)), _MAX_LISTED)


def _kilobytes(size: int) -> str:
    return f"{size / 1000:,.1f} kB"


def search_results(hits: list["Hit"]) -> str:
    return "\n".join(map(_hit, hits)) or "No document matches."


def card_line(card: "Card") -> str:
    return _line(card.path, card.record, card.title[:_MAX_TITLE_CHARS], _labels(card))


def _hit(hit: "Hit") -> str:
    heading = " > ".join(dict.fromkeys((hit.title, hit.heading)))
    line = _line(hit.path, hit.line, heading, _labels(hit))
    details = filter(None, (hit.snippet, _provenance(hit)))
    return "\n  ".join([line, *map(one_line, details)])


def _labels(found: "Hit | Card") -> list[str]:
    labels = [found.type, *found.flags]
    if found.successor:
        labels.append(f"replaced by {found.successor}")
    if found.project:
        labels.append(f"from the project {found.project}")
    return labels


def _provenance(hit: "Hit") -> str:
    if not hit.source:
        return hit.link
    reached = f"last reached {hit.last_reached}" if hit.last_reached else "never synced to the end"
    return f"{hit.link} ({hit.source}, {reached})".lstrip()


def _line(path: str, number: int, title: str, labels: list[str]) -> str:
    location = printable_path(path) + (f":{number}" if number else "")
    tags = ", ".join(filter(None, labels))
    return f"{location} {one_line(f'{title} [{tags}]' if tags else title)}"
