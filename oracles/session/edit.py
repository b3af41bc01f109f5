"""The `write` and `edit` tempos: checks a file before a write, and formats and checks it after."""

import os
import time
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from oracles.checks import secrets
from oracles.checks.base import Formatter, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.file_cache import FileCache
from oracles.core.change import Change, Source, Unread
from oracles.core.errors import UnavailableError
from oracles.core.finding import Tempo, Verdict
from oracles.engine import exclusions, format_checks
from oracles.engine.oracle_run import Run
from oracles.engine.runner import enabled_oracles, refused_by_linters, run_oracles
from oracles.report import agent
from oracles.session import (
    doc_context,
    guesses,
    hand_edits,
    metrics,
    moves,
    path_rules,
    tamper_notices,
    unread_files,
    watched_files,
)
from oracles.session.events import AfterWrite, BeforeWrite, Response, Write
from oracles.session.hook_call import Call, notices
from oracles.state.ledger import Kind
from oracles.state.session_state import SessionState
from oracles.system import files, safe_write, threads

_RECHECK_SECONDS = 0.12
"""Reserved from a formatter's time, so that the other oracles can check its output."""

_FRESH_SECONDS = 0.25
"""An older prefetch only warms the cache, since a config may change during a permission prompt."""

_SELF_CONTAINED = ("ruff", "ruff-format", "rules", "syntax", "pii")
"""With the bundled programs, these oracles run nothing of a project's."""
_edited_roots: dict[Path, float] = {}
"""The projects in which the user has allowed an edit, and when the last one's check began."""


def before(event: BeforeWrite, call: Call) -> Response:
    return sum((_before(write, call) for write in event.writes), Response())


def after(event: AfterWrite, call: Call) -> Response:
    return sum((_after(write, call) for write in event.writes), Response())


def _before(write: Write, call: Call) -> Response:
    context = call.open(write.file.parent)
    change = write.change_in(context.root)
    path, current = change.path, change.before

    verdict = _check_write(change, context, call.state)
    for_user = notices(context, verdict)
    call.tally.note(verdict, Tempo.WRITE)
    by_hand = hand_edits.find(current, context) if current and change.after else []
    if findings := guesses.at_write([*verdict.findings, *by_hand], call.state):
        # No later check could tell whether a hand edit was given up.
        to_fix = [finding for finding in findings if finding not in by_hand]
        call.state.findings.record(to_fix, Tempo.WRITE, lambda _: write.after, context.root)
        return Response(agent.denial(findings), blocks=True, notices=for_user)
    if current is None and (rules := path_rules.before_creating(path, context, call)):
        return Response(rules, blocks=True, notices=for_user)
    hand_edits.LET_THROUGH.save(by_hand, context.root, call.state)

    if write.deletes or len(write.after) > files.SIZE_LIMIT:
        return Response(notices=for_user)
    if call.capabilities.gives_earlier_text:
        call.tally.after_reply.append(partial(_record_proposal, change, context, call))
    prefetch = _prefetch if context.root in _edited_roots else _prefetch_bundled
    return Response(notices=for_user, afterwards=(partial(prefetch, change, context, call),))


def _record_proposal(change: Change, context: RunContext, call: Call) -> None:
    """Record the write in case its second hook never comes, or another agent's command sees it."""
    ledger = call.state.ledger
    is_done = change.path in ledger.paths(context.root, call.tally.began)
    if not is_done and not exclusions.is_ignored(change.path, context):
        ledger.record(context.root, [change], context.git, Kind.PROPOSED)


def _after(write: Write, call: Call) -> Response:
    context = call.on_budget(call.open(write.file.parent))
    path = str(write.file.relative_to(context.root))
    result = check_edit(write, path, context, call.state)
    metrics.note_edit(result.verdict, context, call)
    verdict = guesses.after_edit(result.verdict, context.root, call.state)
    return Response(
        agent.after_edit(verdict.findings, result.rewrite),
        verdict.blocks,
        notices(context, verdict, *result.notices),
        afterwards=(partial(doc_context.refresh_listing, context.root, call),),
        context=doc_context.for_edits([path], context, call),
    )


def _check_write(change: Change, context: RunContext, state: SessionState) -> Verdict:
    """Return the findings that must deny the write. Advice waits until after the edit."""
    path, oracles = change.path, enabled_oracles(context, Tempo.WRITE)
    unread = []
    if change.after and len(change.after.text) > files.SIZE_LIMIT:
        # Still check it as an empty file, since it may overwrite a user's note.
        change, unread = replace(change, after=Source(path, "")), [Unread(path, files.TOO_LARGE)]
    verdict = run_oracles([change], context, Tempo.WRITE, oracles, unread)
    # Consult the ledger and git only now, since nearly every write is clean.
    if any(finding.oracle != secrets.ORACLE.name for finding in verdict.findings):
        # The agent may be restoring a note to its original text.
        (recalled,) = state.ledger.recall(context.root, [change], context.git)
        verdict = run_oracles([recalled], context, Tempo.WRITE, oracles, unread)
    if verdict.blocks and exclusions.is_ignored(path, context):
        # An ignored file is the right place for a secret.
        kept = (finding for finding in verdict.findings if finding.oracle != secrets.ORACLE.name)
        verdict = Verdict(tuple(kept))
    blocking = tuple(finding for finding in verdict.findings if finding.blocks)
    return replace(verdict, findings=blocking)


@dataclass(frozen=True)
class EditResult:
    verdict: Verdict
    rewrite: Change | None = None
    """From the text that the agent wrote to the one that a formatter left."""
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Assessment:
    """Everything that can be computed about an edit without writing to the disk."""

    change: Change
    as_written: Verdict
    formatters: list[Run[Formatter]]
    formatted: Source | None = None
    as_formatted: Verdict | None = None


_prefetches: dict[object, tuple[float, Future[_Assessment | None]]] = {}


def _prefetch_bundled(change: Change, context: RunContext, call: Call) -> None:
    """Warm the cache for an edit that the user may yet refuse."""
    settings = replace(context.settings, may_run_project_code=False)
    context = replace(call.on_budget(context), settings=settings, files=FileCache())
    enabled = enabled_oracles(context, Tempo.EDIT, _SELF_CONTAINED)
    # A command may have taken a built-in oracle's name.
    oracles = [oracle for oracle in enabled if not isinstance(oracle, TreeOracle)]
    with closing(call.state):
        if not exclusions.is_ignored(change.path, context):
            run_oracles([change], context, Tempo.EDIT, oracles)


def _prefetch(change: Change, context: RunContext, call: Call) -> None:
    """Start checking an edit that the host is about to make."""
    if _edited_roots[context.root] > call.request.started:
        return  # The host was quicker.
    key = (call.state.ledger.session, context.root, change)
    assessment: Future[_Assessment | None] = Future()
    entry = _prefetches[key] = (time.monotonic(), assessment)
    with closing(call.state):
        threads.complete(assessment, partial(_assess, change, call.on_budget(context), call.state))
        if context.notices:
            call.state.store.queue_notices(notices(context, Verdict()))
        time.sleep(_FRESH_SECONDS)
        if _prefetches.get(key) is entry:
            _prefetches.pop(key, None)


def check_edit(write: Write, path: str, context: RunContext, state: SessionState) -> EditResult:
    """Format and check the written file, and record the edit in the ledger."""
    _edited_roots[context.root] = time.monotonic()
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
    started, prefetched = _prefetches.pop((state.ledger.session, context.root, change), (0.0, None))
    # A new file's prefetch is not used: some tools behave differently until the file exists.
    if prefetched and change.before and time.monotonic() - started < _FRESH_SECONDS:
        assessment = prefetched.result()
    else:
        assessment = _assess(change, context, state)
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


def _assess(change: Change, context: RunContext, state: SessionState) -> _Assessment | None:
    """Check the text as written and as formatted. Return `None` if git ignores the file."""
    if exclusions.is_ignored(change.path, context):
        return None
    (change,) = state.ledger.recall(context.root, [change], context.git)
    checkers, runs = [], []
    sooner = replace(context.deadline, at=context.deadline.at - _RECHECK_SECONDS)
    formatting = replace(context, deadline=sooner, tempo=Tempo.EDIT)
    is_written = change.before or os.path.exists(context.root / change.path)
    for oracle in enabled_oracles(context, Tempo.EDIT):
        if isinstance(oracle, Formatter) and context.settings.format == "fix":
            runs.append(Run(oracle, formatting, Tempo.EDIT))
        elif not isinstance(oracle, TreeOracle) and (is_written or not oracle.needs_file):
            checkers.append(oracle)
    # The formatter seldom changes anything, so the others do not wait for it.
    rewriting = threads.start_in_turn(partial(_reformat, change, runs, context))
    as_written = run_oracles([change], context, Tempo.EDIT, checkers)
    reformatted, writers = rewriting.result()
    if reformatted == change:
        return _Assessment(change, as_written, runs)
    verdict = run_oracles([reformatted], context, Tempo.EDIT, checkers)
    rewrite = Change.between(change.after, reformatted.after)
    if verdict.blocks and refused_by_linters(context, [rewrite]):
        return _Assessment(change, as_written, runs)
    runs.sort(key=lambda run: run not in writers)
    return _Assessment(change, as_written, runs, reformatted.after, verdict)


def _reformat(
    change: Change, runs: list[Run[Formatter]], context: RunContext
) -> tuple[Change, list[Run[Formatter]]]:
    """Return the change as the formatters leave it, and those of them that rewrote it."""
    reformatted, writers = change, []
    if not exclusions.unlinted([change.path], [change], context):
        for run in runs:
            if formatted := format_checks.reformat(reformatted, run):
                reformatted = replace(change, after=formatted)
                writers.append(run)
    return reformatted, writers


def _apply(
    assessment: _Assessment, path: str, on_disk: files.Content, context: RunContext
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
