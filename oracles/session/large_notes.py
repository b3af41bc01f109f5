"""Reports a command that changed a user's note which is too large for the `docs` oracle."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from oracles.checks.context import RunContext
from oracles.core.change import Change, Source, Unread
from oracles.core.errors import OraclesError
from oracles.core.finding import Basis, Finding, Verdict
from oracles.core.span import Span
from oracles.documents.document import is_markdown
from oracles.state.session_state import SessionState
from oracles.state.shell_snapshots import START_BYTES, Snapshot
from oracles.system import files

_MESSAGE = "This note has `owner: human`, and the command changed it. It is too large to compare"
_REMEDY = "Put it back as it was, unless only its managed sections changed. Tell the user."


def check(
    changes: Iterable[Change],
    unread: Iterable[Unread],
    before: Snapshot,
    context: RunContext,
    state: SessionState,
) -> Verdict:
    if not context.settings.of("docs").reports("human-owned"):
        return Verdict()
    findings = []
    # A file that could not be read and is deleted comes as an empty one.
    deleted = {c.path for c in changes if c.after is None and c.before and not c.before.text}
    for path in sorted(filter(is_markdown, deleted.union(file.path for file in unread))):
        note = context.library.parse(_earlier_head(path, before, context, state))
        if note and note.is_human_owned and not context.library.excludes(path):
            finding = Finding("docs", "human-owned", path, Span.at(1), _MESSAGE, _REMEDY)
            findings.append(replace(finding, identity=path, basis=Basis.GUESS))
    return Verdict(tuple(findings))


def _earlier_head(
    path: str, before: Snapshot, context: RunContext, state: SessionState
) -> Source | None:
    """Return the start of the note as the snapshot has it, or else git, or else the disk."""
    with suppress(OraclesError):
        if path in before.dirty:
            return state.snapshots.start(before, path)
    with suppress(OraclesError):
        if context.git:
            data = context.git.run("cat-file", "blob", f"{before.position.head}:{path}")
            return Source(path, files.start_of(data[:START_BYTES]))
    with suppress(OraclesError):
        return Source(path, files.head_text(context.root / path, START_BYTES))
    return None
