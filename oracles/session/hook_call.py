"""The context of one hook call: its event, state, projects and timings."""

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
"""Reserved from the budget, to record the edit and reply."""


@dataclass
class Tally:
    began: float = field(default_factory=time.time)
    root: Path | None = None
    """The first work tree that was opened."""
    runs: list[tuple[str, str, float]] = field(default_factory=list)
    troubles: set[tuple[str, str, Trouble]] = field(default_factory=set)
    failed: bool = False
    after_reply: list[Callable[[], None]] = field(default_factory=list)

    def stopwatch(self, tempo: Tempo) -> Watcher:
        """Time the runs that finish. An outcome's own time may be a cache hit or include a wait."""

        @contextmanager
        def watch(oracle: str, files: int) -> Iterator[None]:
            started = time.perf_counter()
            yield
            ms = round((time.perf_counter() - started) * 1000, 1)
            self.runs.append((oracle, tempo.name.lower(), ms))

        return watch

    def note(self, verdict: Verdict, tempo: Tempo) -> None:
        for outcome in verdict.outcomes:
            if outcome.status is not Status.RAN:
                trouble = Trouble.DEFERRED if outcome.deferred else Trouble(outcome.status)
                self.troubles.add((outcome.oracle, tempo.name.lower(), trouble))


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
        """The root of the project that holds the agent's working directory."""
        return project_loader.root_of(self.event.cwd, self.event.cwd)

    def with_agent_paths(self, findings: Iterable[Finding], root: Path) -> tuple[Finding, ...]:
        """Give findings from the project at `root` paths that the agent can open."""
        prefix = self.prefix(root)
        return tuple(replace(found, path=os.path.join(prefix, found.path)) for found in findings)

    def prefix(self, root: Path) -> str:
        """Return the prefix for paths under `root`, which is empty if the agent works there."""
        return "" if root == self.root else f"{root}/"

    def open(self, folder: Path) -> RunContext:
        context = project_loader.open_project(folder, self.event.cwd, self.request.env, self.caller)
        self.tally.root = self.tally.root or context.root
        tempo = Tempo.STOP if isinstance(self.event, TurnEnd) else Tempo.WRITE
        return replace(
            context,
            watch=self.tally.stopwatch(tempo),
            deadline=Deadline(abandoned=self.request.abandoned),
            by_agent=True,
            base=lambda: self.state.ledger.found_commit(context.root) or "HEAD",
            is_agents_program=self.state.programs.contains,
        )

    def on_budget(self, context: RunContext) -> RunContext:
        end = self.request.started + context.settings.budget_ms / 1000 - _REPLY_SECONDS
        deadline = replace(context.deadline, at=end)
        return replace(context, deadline=deadline, watch=self.tally.stopwatch(Tempo.EDIT))


def notices(context: RunContext, verdict: Verdict, *others: str) -> dict[str, str]:
    """Return notices for the user about config problems and oracles that could not run."""
    lines = filter(None, (*context.settings.problems, context.settings.trust_notice, *others))
    causes = {line: line for line in lines} | context.notices
    return {cause: one_line(line) for cause, line in causes.items()} | skip_notices(
        verdict.outcomes
    )
