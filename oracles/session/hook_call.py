"""One hook call, and the project as it sees it."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from oracles.checks.context import RunContext, Watcher
from oracles.config.caller import Caller
from oracles.core.finding import Finding, Status, Tempo, Verdict
from oracles.daemon.protocol import Request
from oracles.engine import project_loader
from oracles.report.lines import one_line, skip_notices
from oracles.session.events import Capabilities, Event, TurnEnd
from oracles.state.event_log import Trouble
from oracles.state.session_state import SessionState
from oracles.system.deadline import Deadline

_REPLY_SECONDS = 0.05
"""Kept back from the budget, to record the edit and answer."""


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
                trouble = Trouble.DEFERRED if each.deferred else Trouble(each.status)
                self.troubles.add((each.oracle, tempo.name.lower(), trouble))


@dataclass(frozen=True)
class Call:
    request: Request
    event: Event
    caller: Caller
    capabilities: Capabilities
    tally: Tally = field(default_factory=Tally)

    @cached_property
    def state(self) -> SessionState:
        return SessionState(ascii(self.event.session), self.request.env)

    @property
    def root(self) -> Path:
        """That of the project that the agent stands in."""
        return project_loader.root_of(self.event.cwd, self.event.cwd)

    def as_seen(self, findings: Iterable[Finding], root: Path) -> tuple[Finding, ...]:
        """Findings in the project at `root`, with paths that the agent can open."""
        prefix = self.prefix(root)
        return tuple(replace(each, path=os.path.join(prefix, each.path)) for each in findings)

    def prefix(self, root: Path) -> str:
        """What goes before a path under `root`: nothing, unless the agent stands elsewhere."""
        return "" if root == self.root else f"{root}/"

    def open(self, folder: Path) -> RunContext:
        context = project_loader.open_project(folder, self.event.cwd, self.request.env, self.caller)
        self.tally.root = self.tally.root or context.root
        return replace(
            context,
            watch=self.tally.stopwatch(
                Tempo.STOP if isinstance(self.event, TurnEnd) else Tempo.WRITE
            ),
            deadline=Deadline(abandoned=self.request.abandoned),
            by_agent=True,
            is_agents_program=self.state.programs.contains,
        )

    def on_budget(self, context: RunContext) -> RunContext:
        end = self.request.started + context.settings.budget_ms / 1000 - _REPLY_SECONDS
        deadline = replace(context.deadline, at=end)
        return replace(context, deadline=deadline, watch=self.tally.stopwatch(Tempo.EDIT))


def notices(context: RunContext, verdict: Verdict, *others: str) -> dict[str, str]:
    """What the person should know: what is wrong in the config, and what could not run."""
    lines = filter(None, (*context.settings.problems, context.settings.trust_notice, *others))
    return {line: one_line(line) for line in lines} | skip_notices(verdict.outcomes)
