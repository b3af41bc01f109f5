"""Decides how long to wait for each oracle.

An oracle that is always late, such as a type-aware ESLint, would make every edit cost the whole
budget for nothing. After a few misses in a row it is still started but no longer waited for, until
a run finishes in time.
"""

import math
import time
from collections.abc import Sequence
from concurrent.futures import Future, wait
from dataclasses import replace
from typing import Any

from oracles.core.change import Change
from oracles.core.finding import Tempo, Verdict
from oracles.engine.oracle_run import Run
from oracles.system import threads

_GRACE_SECONDS = 0.015
"""Time after the deadline for an oracle to kill its program and clean up."""

_MAX_MISSES = 3
_MAX_ENTRIES = 1000

_misses: dict[object, int] = {}


def wait_for(
    started: Sequence[tuple[Run[Any], Future[Verdict]]], changes: Sequence[Change]
) -> None:
    # Build the list before waiting, or a run that ends during another's wait would count as late.
    for run, future in [pair for pair in started if not _is_always_late(*pair, changes)]:
        if future.done():
            continue
        threads.end_turn()
        deadline = run.context.deadline
        seconds = replace(deadline, at=deadline.at + _GRACE_SECONDS).remaining
        wait([future], None if seconds == math.inf else seconds)


def _is_always_late(run: Run[Any], future: Future[Verdict], changes: Sequence[Change]) -> bool:
    """Return whether it has missed too often to wait for, and count this run when it ends."""
    # The time for many files says nothing about the time for one.
    source = changes[0].after if len(changes) == 1 and run.tempo is Tempo.EDIT else None
    if source is None:
        return False
    context = run.context
    key = (context.root, context.settings.budget_ms, run.oracle.name, source.suffix)
    misses = _misses.get(key, 0)

    def count(_: object) -> None:
        if len(_misses) >= _MAX_ENTRIES:
            _misses.clear()
        _misses[key] = 0 if time.monotonic() < context.deadline.at else misses + 1

    future.add_done_callback(count)
    return misses >= _MAX_MISSES
