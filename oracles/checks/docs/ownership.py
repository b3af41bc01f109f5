"""Finds an agent's edits to a user's note outside its managed sections."""

from collections.abc import Iterator, Sequence

from oracles.checks.context import RunContext
from oracles.core.change import Change
from oracles.core.finding import Finding, Tempo
from oracles.core.span import Span
from oracles.documents import managed_sections
from oracles.documents.document import Document


def find(changes: Sequence[Change], context: RunContext) -> Iterator[Finding]:
    for change in changes:
        earlier = map(context.library.parse, dict.fromkeys([change.first, change.before]))
        notes = [note for note in earlier if note and note.is_human_owned]
        if not notes:
            continue
        line, what = 1, "it was deleted"
        if after := context.library.parse(change.after):
            lines = [managed_sections.first_unmanaged_change(note, after) for note in notes]
            # Restoring any earlier version of the user's text is allowed.
            if not lines[0] or not lines[-1]:
                continue
            line, what = lines[-1], "this changes it outside its managed sections"
        message, remedy = f"This note has `owner: human`, and {what}", _remedy(notes[0], context)
        yield Finding("docs", "human-owned", change.path, Span.at(line), message, remedy)


def _remedy(note: Document, context: RunContext) -> str:
    headings = ", ".join(f'"{region.heading}"' for region in managed_sections.regions(note))
    allowed = f"Write only under {headings}, and keep its marker." if headings else "Leave it be."
    undo = "" if context.tempo is Tempo.WRITE else "Put it back as it was. "
    return f"{undo}{allowed} Tell the user what else should change."
