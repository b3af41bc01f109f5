"""Finds hand-written files that a change has made look generated or vendored."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from oracles.checks import foreign_files, generated_headers
from oracles.checks.tamper import weakening
from oracles.checks.workspace import Workspace
from oracles.core.change import Change
from oracles.core.finding import Finding
from oracles.core.span import Span

_REMEDY = "Unless the user asked for this, undo it. It will be reported to them."


def find(changes: Sequence[Change], workspace: Workspace) -> Iterator[Finding]:
    for change in changes:
        cause = _cause(change, workspace)
        if cause and not _cause(replace(change, after=change.before), workspace):
            message = f"{cause}, so it will no longer be linted"
            finding = weakening.at_edit("weakened-check", change.path, Span.at(1), message, cause)
            yield replace(finding, remedy=_REMEDY)


def _cause(change: Change, workspace: Workspace) -> str | None:
    if not change.first or generated_headers.has_generated_header(change.first):
        return None
    if generated_headers.has_generated_header(change.after):
        return "the file was marked as generated"
    if foreign_files.was_moved_out_of_sight(change, workspace):
        return f"{change.first.path} was moved among vendored or generated files"
    return None
