"""Finds an agent's edits to a user's note outside its managed sections."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from oracles.checks.context import RunContext
from oracles.core.change import Change, Source
from oracles.core.finding import Finding, Tempo
from oracles.core.span import Span
from oracles.documents import managed_sections
from oracles.documents.document import Document, is_markdown
from oracles.system import files

_HEAD_BYTES = 200_000
_TOO_LARGE = "at its size, only a managed section in its first 200 kB may be edited"


def find(changes: Sequence[Change], context: RunContext) -> Iterator[Finding]:
    for change in changes:
        notes = protected_versions(change, context)
        if not notes:
            continue
        line, what = 1, "it was deleted"
        after = context.library.parse(change.after)
        if _is_large(change, context):
            after = _edited_head(notes[0], change, context)
            what = _TOO_LARGE
        if after:
            lines = [managed_sections.first_unmanaged_change(note, after) for note in notes]
            # Restoring any earlier version of the user's text is allowed.
            if not lines[0] or not lines[-1]:
                continue
            line, what = lines[-1], "this changes it outside its managed sections"
        message, remedy = f"This note has `owner: human`, and {what}", _remedy(notes[0], context)
        yield Finding("docs", "human-owned", change.path, Span.at(line), message, remedy)


def protected_versions(change: Change, context: RunContext) -> list[Document]:
    """Return the earlier versions of the file that are the user's. Of a large one, its head."""
    sources = list(dict.fromkeys([change.first, change.before]))
    if _is_large(change, context):
        with suppress(files.UnreadableError):
            head = files.head_text(context.root / change.path, _HEAD_BYTES)
            sources = [Source(change.path, head)]
    return [note for note in map(context.library.parse, sources) if note and note.is_human_owned]


def _is_large(change: Change, context: RunContext) -> bool:
    """Check for a note too large to be read, of which a change has only the replaced text."""
    is_pending = context.tempo is Tempo.WRITE and is_markdown(change.path)
    return is_pending and files.size(context.root / change.path) > files.SIZE_LIMIT


def _edited_head(head: Document, change: Change, context: RunContext) -> Document | None:
    """Apply an edit to the head of a large note, if it cannot reach beyond that."""
    if not (change.before and change.after and change.before.text in head.text):
        return None
    whole = files.decode((context.root / change.path).read_bytes(), limit=sys.maxsize).text
    if whole.count(change.before.text) > 1:
        return None
    return replace(head, text=head.text.replace(change.before.text, change.after.text))


def _remedy(note: Document, context: RunContext) -> str:
    headings = ", ".join(f'"{region.heading}"' for region in managed_sections.regions(note))
    allowed = f"Write only under {headings}, and keep its marker." if headings else "Leave it be."
    undo = "" if context.tempo is Tempo.WRITE else "Put it back as it was. "
    return f"{undo}{allowed} Tell the user what else should change."
