"""Works out an edit's findings and formatting, if it can while the host is still writing."""

import os
import time
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from oracles.checks.base import Formatter, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.file_cache import FileCache
from oracles.core.change import Change, Source
from oracles.core.finding import Tempo, Verdict
from oracles.engine import exclusions, format_checks
from oracles.engine.oracle_run import Run
from oracles.engine.runner import enabled_oracles, refused_by_linters, run_oracles
from oracles.session.hook_call import Call, notices
from oracles.state.session_state import SessionState
from oracles.system import threads

_RECHECK_SECONDS = 0.12
"""Reserved from a formatter's time, so that the other oracles can check its output."""
_FRESH_SECONDS = 0.25
"""An older prefetch only warms the cache, since a config may change during a permission prompt."""
_SELF_CONTAINED = ("ruff", "ruff-format", "rules", "syntax", "pii")
"""With the bundled programs, these oracles run nothing of a project's."""
_edited_roots: dict[Path, float] = {}
"""The projects in which the user has allowed an edit, and when the last one's check began."""


@dataclass(frozen=True)
class Assessment:
    """Everything that can be computed about an edit without writing to the disk."""

    change: Change
    as_written: Verdict
    formatters: list[Run[Formatter]]
    formatted: Source | None = None
    as_formatted: Verdict | None = None


_prefetches: dict[object, tuple[float, Future[Assessment | None]]] = {}


def prefetch(change: Change, context: RunContext, call: Call) -> None:
    """Start checking an edit that the host is about to make."""
    if context.root not in _edited_roots:
        _prefetch_bundled(change, context, call)
    elif _edited_roots[context.root] <= call.request.started:  # Otherwise the host was quicker.
        _prefetch_all(change, context, call)


def note_allowed(root: Path) -> None:
    _edited_roots[root] = time.monotonic()


def collect(change: Change, context: RunContext, state: SessionState) -> Assessment | None:
    """Assess an edit that was made, unless its prefetch has. `None` if git ignores the file."""
    started, prefetched = _prefetches.pop((state.ledger.session, context.root, change), (0.0, None))
    # A new file's prefetch is not used: some tools behave differently until the file exists.
    if prefetched and change.before and time.monotonic() - started < _FRESH_SECONDS:
        return prefetched.result()
    return _assess(change, context, state)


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


def _prefetch_all(change: Change, context: RunContext, call: Call) -> None:
    key = (call.state.ledger.session, context.root, change)
    assessment: Future[Assessment | None] = Future()
    entry = _prefetches[key] = (time.monotonic(), assessment)
    with closing(call.state):
        threads.complete(assessment, partial(_assess, change, call.on_budget(context), call.state))
        if context.notices:
            call.state.store.queue_notices(notices(context, Verdict()))
        time.sleep(_FRESH_SECONDS)
        if _prefetches.get(key) is entry:
            _prefetches.pop(key, None)


def _assess(change: Change, context: RunContext, state: SessionState) -> Assessment | None:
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
        return Assessment(change, as_written, runs)
    verdict = run_oracles([reformatted], context, Tempo.EDIT, checkers)
    rewrite = Change.between(change.after, reformatted.after)
    if verdict.blocks and refused_by_linters(context, [rewrite]):
        return Assessment(change, as_written, runs)
    runs.sort(key=lambda run: run not in writers)
    return Assessment(change, as_written, runs, reformatted.after, verdict)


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
