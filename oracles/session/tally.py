"""What one hook call gathers for the event log, in memory, while the host is waiting."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from oracles.checks.project import Watcher
from oracles.core.finding import Status, Tempo, Verdict
from oracles.state.event_log import Trouble


@dataclass
class Tally:
    began: float = field(default_factory=time.time)
    root: Path | None = None
    """The first work tree that was opened."""
    runs: list[tuple[str, str, float]] = field(default_factory=list)
    troubles: set[tuple[str, str, Trouble]] = field(default_factory=set)
    failed: bool = False
    chores: list[Callable[[], None]] = field(default_factory=list)
    """Bookkeeping to do after the reply."""

    def stopwatch(self, tempo: Tempo) -> Watcher:
        """Times real runs that answer. An outcome's own time may be a cache's, or hold a wait."""

        @contextmanager
        def watch(oracle: str, files: int) -> Iterator[None]:
            started = time.perf_counter()
            yield
            ms = round((time.perf_counter() - started) * 1000, 1)
            self.runs.append((oracle, tempo.name.lower(), ms))

        return watch

    def note(self, verdict: Verdict, tempo: Tempo) -> None:
        for each in verdict.outcomes:
            if each.status is not Status.RAN:
                trouble = Trouble.PUT_OFF if each.deferred else Trouble(each.status)
                self.troubles.add((each.oracle, tempo.name.lower(), trouble))
