"""How long a verdict waits for each oracle.

One that is always late, as a type-aware ESLint may be, would make every edit cost the whole budget
for nothing. After a few misses in a row it is still started, but no longer waited for, until a run
shows that it can be in time.
"""

import math
from collections.abc import Sequence
from concurrent.futures import Future, wait
from dataclasses import replace
from typing import Any

from oracles.core.change import Change
from oracles.core.finding import Tempo, Verdict
from oracles.engine.oracle_run import Run

_GRACE_SECONDS = 0.015
"""For an oracle to end its program and clear up after the deadline."""

_MOST_MISSES = 3
_MOST_KEPT = 1000

_misses: dict[object, int] = {}


def wait_for(
    started: Sequence[tuple[Run[Any], Future[Verdict]]], changes: Sequence[Change]
) -> None:
    # All are looked at first, or one that ends while another is waited for would count as late.
    for run, verdict in [each for each in started if not _is_always_late(*each, changes)]:
        deadline = run.context.deadline
        seconds = replace(deadline, at=deadline.at + _GRACE_SECONDS).remaining
        wait([verdict], None if seconds == math.inf else seconds)


def _is_always_late(run: Run[Any], verdict: Future[Verdict], changes: Sequence[Change]) -> bool:
    """Whether it has missed too often to be waited for. This run is counted too, once it ends."""
    # How long many files take says nothing about one.
    source = changes[0].after if len(changes) == 1 and run.tempo is Tempo.EDIT else None
    if source is None:
        return False
    context = run.context
    key = (context.root, context.settings.budget_ms, run.oracle.name, source.suffix)
    misses = _misses.get(key, 0)

    def count(_: object) -> None:
        if len(_misses) >= _MOST_KEPT:
            _misses.clear()
        _misses[key] = 0 if context.deadline.remaining else misses + 1

    verdict.add_done_callback(count)
    return misses >= _MOST_MISSES
