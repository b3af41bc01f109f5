"""The `edit` tempo: formats and judges a file that the agent has just written."""

import os
import time
from concurrent.futures import Future, wait
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from oracles.checks import secrets
from oracles.checks.base import Formatter, TreeOracle
from oracles.checks.context import RunContext
from oracles.core.change import Change, Source, Unread
from oracles.core.errors import UnavailableError
from oracles.core.finding import Tempo, Verdict
from oracles.engine import exclusions, format_checks
from oracles.engine.oracle_run import Run
from oracles.engine.runner import enabled_oracles, run_oracles
from oracles.report import agent
from oracles.session import doc_context, metrics, path_rules, tamper_notices, watched_files
from oracles.session.events import AfterWrite, BeforeWrite, Response, Write
from oracles.session.hook_call import Call, notices
from oracles.state.session_state import SessionState
from oracles.system import files, threads

_JUDGING_SECONDS = 0.12
"""Kept back from a formatter, for the other oracles to judge the text that it leaves."""

_FRESH_SECONDS = 0.25
"""After this, as behind a permission prompt, a config may have changed under a rehearsal. Its
results are then only of use through the cache."""


def before(event: BeforeWrite, call: Call) -> Response:
    return sum((_before(write, call) for write in event.writes), Response())


def after(event: AfterWrite, call: Call) -> Response:
    return sum((_after(write, call) for write in event.writes), Response())


def _before(write: Write, call: Call) -> Response:
    context = call.open(write.file.parent)
    path = str(write.file.relative_to(context.root))
    now, proposed = write.before, write.after
    change = Change.between(None if now is None else Source(path, now), Source(path, proposed))

    verdict = check_write(change, context, call.state)
    told = notices(context, verdict)
    call.tally.note(verdict, Tempo.WRITE)
    if verdict.blocks:
        call.state.findings.record(verdict.findings, Tempo.WRITE, lambda _: proposed, context.root)
        return Response(agent.denial(verdict.findings), blocks=True, notices=told)
    if now is None and (rules := path_rules.before_creating(path, context, call)):
        return Response(rules, blocks=True, notices=told)

    call.state.ledger.announce(context.root, Source(path, proposed))

    def rehearse() -> None:
        with closing(call.state):
            prefetch(change, call.on_budget(context), call.state)

    is_small = len(proposed) <= files.SIZE_LIMIT
    return Response(notices=told, afterwards=(rehearse,) if is_small else ())


def _after(write: Write, call: Call) -> Response:
    context = call.on_budget(call.open(write.file.parent))
    path = str(write.file.relative_to(context.root))
    if write.unread:
        edited = skip_unreadable(Unread(path, write.unread), context)
    else:
        edited = check_edit(path, write.before, context, call.state)

    metrics.note_edit(edited.verdict, context, call)
    return Response(
        agent.after_edit(edited.verdict.findings, edited.rewrite),
        edited.verdict.blocks,
        notices(context, edited.verdict, *edited.notices),
        afterwards=(partial(doc_context.refresh_listing, context.root, call),),
        context=doc_context.for_edits([path], context, call),
    )


def check_write(change: Change, context: RunContext, state: SessionState) -> Verdict:
    """What must keep the change off the disk. Advice can wait until the edit is made."""
    assert change.after
    path, oracles = change.after.path, enabled_oracles(context, Tempo.WRITE)
    unread = []
    if len(change.after.text) > files.SIZE_LIMIT:
        # What it would replace may be a person's note.
        change, unread = replace(change, after=Source(path, "")), [Unread(path, files.TOO_LARGE)]
    verdict = run_oracles([change], context, Tempo.WRITE, oracles, unread)
    # The ledger and git are asked last, as nearly every write is clean.
    if any(each.oracle != secrets.ORACLE.name for each in verdict.findings):
        # The agent may be putting a note back as it found it.
        (recalled,) = state.ledger.recall(context.root, [change], context.git)
        verdict = run_oracles([recalled], context, Tempo.WRITE, oracles, unread)
    if verdict.blocks and exclusions.is_ignored(path, context):
        # That is where a secret belongs.
        kept = (each for each in verdict.findings if each.oracle != secrets.ORACLE.name)
        verdict = Verdict(tuple(kept))
    return replace(verdict, findings=tuple(each for each in verdict.findings if each.blocks))


@dataclass(frozen=True)
class Edited:
    verdict: Verdict
    rewrite: Change | None = None
    """From the text that the agent wrote to the one that a formatter left."""
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Assessment:
    """All that can be worked out about an edit without writing anything."""

    change: Change
    as_written: Verdict
    formatters: tuple[Run[Formatter], ...]
    formatted: Source | None = None
    as_formatted: Verdict | None = None


_rehearsals: dict[object, tuple[float, Future[_Assessment | None]]] = {}


def prefetch(change: Change, context: RunContext, state: SessionState) -> None:
    """Starts on an edit that the host is still about to make."""
    key = (state.ledger.session, context.root, change)
    assessment = threads.start(lambda: _assess(change, context, state))
    rehearsal = _rehearsals[key] = (time.monotonic(), assessment)
    wait([assessment])
    time.sleep(_FRESH_SECONDS)
    if _rehearsals.get(key) is rehearsal:
        _rehearsals.pop(key, None)


def check_edit(path: str, before: str | None, context: RunContext, state: SessionState) -> Edited:
    """Formats and judges the file at `path`, whose text was `before`, and records the edit."""
    try:
        content = files.read(context.root / path)
    except files.UnreadableError as error:
        return skip_unreadable(error.about(path), context)
    if content is None:
        return skip_unreadable(Unread(path, "it is no longer there"), context)
    if content.text.startswith("#!") or os.access(context.root / path, os.X_OK):
        state.programs.record(context.root / path, content.text)

    earlier = None if before is None else Source(path, before)
    change = Change.between(earlier, Source(path, content.text))
    started, rehearsed = _rehearsals.pop((state.ledger.session, context.root, change), (0.0, None))
    # Some tools judge a file otherwise while it does not exist.
    if rehearsed and earlier and time.monotonic() - started < _FRESH_SECONDS:
        assessment = rehearsed.result()
    else:
        assessment = _assess(change, context, state)
    verdict = (
        assessment.as_written if assessment else watched_files.review_edit(change, context, state)
    )
    tamper_notices.at_once(verdict.findings, state)
    if assessment is None:
        return Edited(verdict)

    if assessment.formatted:
        state.ledger.announce(context.root, assessment.formatted)
    edited = _apply(assessment, path, content, context)
    left = edited.rewrite.after if edited.rewrite else change.after
    change = replace(assessment.change, after=left)
    state.ledger.record(context.root, [change], context.git)
    # These read the disk, so they could not start any sooner.
    on_trees = [
        each for each in enabled_oracles(context, Tempo.EDIT) if isinstance(each, TreeOracle)
    ]
    return replace(
        edited, verdict=edited.verdict + run_oracles([change], context, Tempo.EDIT, on_trees)
    )


def skip_unreadable(file: Unread, context: RunContext) -> Edited:
    """For a file that could not be read: each oracle that applies to it is told as skipped."""
    if exclusions.is_ignored(file.path, context):
        return Edited(Verdict())
    return Edited(
        run_oracles([], context, Tempo.EDIT, enabled_oracles(context, Tempo.EDIT), [file])
    )


def _assess(change: Change, context: RunContext, state: SessionState) -> _Assessment | None:
    """`None` for a file that git ignores."""
    assert change.after
    path = change.after.path
    if exclusions.is_ignored(path, context):
        return None
    (change,) = state.ledger.recall(context.root, [change], context.git)
    oracles = [
        each for each in enabled_oracles(context, Tempo.EDIT) if not isinstance(each, TreeOracle)
    ]
    fixing = context.settings.format == "fix"
    fixers = [each for each in oracles if fixing and isinstance(each, Formatter)]
    judges = [each for each in oracles if each not in fixers]
    # The formatter seldom changes anything, so the others do not wait for it.
    as_written = threads.start(lambda: run_oracles([change], context, Tempo.EDIT, judges))

    sooner = replace(context.deadline, at=context.deadline.at - _JUDGING_SECONDS)
    runs = tuple(Run(each, replace(context, deadline=sooner), Tempo.EDIT) for each in fixers)
    if not exclusions.unlinted([path], [change], context):
        for run in runs:
            if formatted := format_checks.reformat(change, run):
                verdict = run_oracles(
                    [replace(change, after=formatted)], context, Tempo.EDIT, judges
                )
                return _Assessment(change, as_written.result(), (run,), formatted, verdict)
    return _Assessment(change, as_written.result(), runs)


def _apply(
    assessment: _Assessment, path: str, on_disk: files.Content, context: RunContext
) -> Edited:
    """Writes the formatted text if that is safe, and gives the verdict on the text that stays."""
    edited = Edited(assessment.as_written)
    if on_disk.encoding != "utf-8":
        notice = f"{path} is not UTF-8; it was read as {on_disk.encoding} and is not reformatted"
        edited = replace(edited, notices=(notice,))
    elif assessment.formatted and assessment.as_formatted:
        with assessment.formatters[0].noting_errors():
            if on_disk.encode(on_disk.text) != on_disk.data:
                raise UnavailableError(f"{path} has mixed line ends; save it with one kind")
            data = on_disk.encode(assessment.formatted.text)
            files.replace(context.root / path, data, expected=on_disk.data)
            rewrite = Change.between(assessment.change.after, assessment.formatted)
            edited = Edited(assessment.as_formatted, rewrite)
    outcomes = tuple(outcome for run in assessment.formatters for outcome in run.outcomes())
    return replace(edited, verdict=Verdict(outcomes=outcomes) + edited.verdict)
