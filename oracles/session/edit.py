"""The `edit` tempo: formats and checks a file that the host has written."""

import os
from dataclasses import dataclass, replace
from functools import partial

from oracles.checks.base import TreeOracle
from oracles.checks.context import RunContext
from oracles.core.change import Change, Unread
from oracles.core.errors import UnavailableError
from oracles.core.finding import Tempo, Verdict
from oracles.engine import exclusions
from oracles.engine.runner import enabled_oracles, run_oracles
from oracles.report import agent
from oracles.session import (
    assessments,
    doc_context,
    feedback,
    moves,
    tamper_notices,
    unread_files,
    watched_files,
)
from oracles.session.assessments import Assessment
from oracles.session.events import AfterWrite, Response, Write
from oracles.session.hook_call import Call
from oracles.state.session_state import SessionState
from oracles.system import files, safe_write


def after(event: AfterWrite, call: Call) -> Response:
    return sum((_after(write, call) for write in event.writes), Response())


def _after(write: Write, call: Call) -> Response:
    context = call.on_budget(call.open(write.file.parent))
    path = str(write.file.relative_to(context.root))
    result = check_edit(write, path, context, call.state)
    verdict, response = feedback.on_edit(result.verdict, [path], context, call, *result.notices)
    return replace(
        response,
        to_agent=agent.after_edit(verdict.findings, result.rewrite),
        blocks=verdict.blocks,
        afterwards=(partial(doc_context.refresh_listing, context.root, call),),
    )


@dataclass(frozen=True)
class EditResult:
    verdict: Verdict
    rewrite: Change | None = None
    """From the text that the agent wrote to the one that a formatter left."""
    notices: tuple[str, ...] = ()


def check_edit(write: Write, path: str, context: RunContext, state: SessionState) -> EditResult:
    """Format and check the written file, and record the edit in the ledger."""
    assessments.note_allowed(context.root)
    if write.unread:
        return _skip_unreadable(Unread(path, write.unread), context, state)
    try:
        content = files.read(write.file)
    except files.UnreadableError as error:
        return _skip_unreadable(error.for_path(path), context, state)
    if content is None:
        return _skip_unreadable(Unread(path, "it is no longer there"), context, state)
    if content.text.startswith("#!") or os.access(write.file, os.X_OK):
        state.programs.record(write.file, content.text)

    change = replace(write, after=content.text).change_in(context.root)
    assessment = assessments.collect(change, context, state)
    if assessment is None:
        return EditResult(watched_files.check_edit(change, context, state))
    tamper_notices.notify_now(assessment.as_written.findings, state)

    result = _apply(assessment, path, content, context)
    left = result.rewrite.after if result.rewrite else change.after
    change = replace(assessment.change, after=left)
    state.ledger.record(context.root, [change], context.git)
    # Tree oracles read the disk, so they cannot start any sooner.
    enabled = enabled_oracles(context, Tempo.EDIT)
    tree_oracles = [oracle for oracle in enabled if isinstance(oracle, TreeOracle)]
    tree_verdict = run_oracles([change], context, Tempo.EDIT, tree_oracles)
    verdict = moves.without_moved(result.verdict, [change], context, state.ledger)
    return replace(result, verdict=verdict + tree_verdict)


def _skip_unreadable(file: Unread, context: RunContext, state: SessionState) -> EditResult:
    """Report each oracle that applies to an unreadable file as skipped."""
    if exclusions.is_ignored(file.path, context):
        return EditResult(Verdict())
    unread_files.keep([file], context, state)
    oracles = enabled_oracles(context, Tempo.EDIT)
    return EditResult(run_oracles([], context, Tempo.EDIT, oracles, [file]))


def _apply(
    assessment: Assessment, path: str, on_disk: files.Content, context: RunContext
) -> EditResult:
    """Write the formatted text if that is safe, and return the verdict on the final text."""
    result = EditResult(assessment.as_written)
    if on_disk.encoding != "utf-8":
        notice = f"{path} is not UTF-8; it was read as {on_disk.encoding} and is not reformatted"
        result = replace(result, notices=(notice,))
    elif assessment.formatted and assessment.as_formatted:
        with assessment.formatters[0].noting_errors():
            if on_disk.encode(on_disk.text) != on_disk.data:
                raise UnavailableError(f"{path} has mixed line ends; save it with one kind")
            data = on_disk.encode(assessment.formatted.text)
            safe_write.replace(context.root / path, data, expected=on_disk.data)
            rewrite = Change.between(assessment.change.after, assessment.formatted)
            result = EditResult(assessment.as_formatted, rewrite)
    outcomes = tuple(outcome for run in assessment.formatters for outcome in run.outcomes())
    return replace(result, verdict=Verdict(outcomes=outcomes) + result.verdict)
