"""What an agent reads from the vault."""

from collections.abc import Mapping, Sequence

from oracles.documents.document import Document
from oracles.report import doc_excerpts
from oracles.report.lines import plain

_MOST_NOTES = 8


def for_subagent(excerpts: Sequence[Document]) -> str:
    opening = "oracles: these notes of the project are meant for you."
    room = doc_excerpts.MOST_FOR_RULES - len(opening)
    return opening + doc_excerpts.texts(excerpts, "", room) if excerpts else ""


def to_sort(notes: Mapping[str, str]) -> str:
    lines = [f"[{plain(id_)}] {plain(text)[:150]}" for id_, text in notes.items()]
    if lines[_MOST_NOTES:]:
        lines[_MOST_NOTES:] = [f"… and {', '.join(map(plain, list(notes)[_MOST_NOTES:][:30]))}"]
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
