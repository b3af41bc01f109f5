"""One hook call, and the project as it sees it."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from oracles.checks.context import RunContext, Watcher
from oracles.core.finding import Finding, Status, Tempo, Verdict
from oracles.daemon.protocol import Request
from oracles.engine import project_loader
from oracles.hosts.claude.payload import Payload
from oracles.report.lines import one_line, skip_notices
from oracles.state.event_log import Trouble
from oracles.state.ledger import Ledger
from oracles.system.deadline import Deadline

BACKGROUND = "--background"
ATTENDED = "CLAUDE_CODE_SESSION_ATTENDED"
"""The host sets this variable to 1 where a person is at the terminal."""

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
                trouble = Trouble.PUT_OFF if each.deferred else Trouble(each.status)
                self.troubles.add((each.oracle, tempo.name.lower(), trouble))


@dataclass(frozen=True)
class Call:
    request: Request
    payload: Payload
    ledger: Ledger
    tally: Tally = field(default_factory=Tally)

    @property
    def in_background(self) -> bool:
        return BACKGROUND in self.request.args

    @property
    def root(self) -> Path:
        """That of the project that the agent stands in."""
        return project_loader.root_of(self.payload.cwd, self.payload.cwd)

    def as_seen(self, findings: Iterable[Finding], root: Path) -> tuple[Finding, ...]:
        """Findings in the project at `root`, with paths that the agent can open."""
        prefix = self.prefix(root)
        return tuple(replace(each, path=os.path.join(prefix, each.path)) for each in findings)

    def prefix(self, root: Path) -> str:
        """What goes before a path under `root`: nothing, unless the agent stands elsewhere."""
        return "" if root == self.root else f"{root}/"

    def open(self, folder: Path) -> RunContext:
        context = project_loader.open_project(
            folder, self.payload.cwd, self.request.env, needs_trust=True
        )
        self.tally.root = self.tally.root or context.root
        return replace(
            context,
            watch=self.tally.stopwatch(Tempo.STOP if self.payload.event == "Stop" else Tempo.WRITE),
            deadline=Deadline(abandoned=self.request.abandoned),
            by_agent=True,
            is_agents_program=self.ledger.is_agents_program,
        )

    def on_budget(self, context: RunContext) -> RunContext:
        end = self.request.started + context.settings.budget_ms / 1000 - _REPLY_SECONDS
        deadline = replace(context.deadline, at=end)
        return replace(context, deadline=deadline, watch=self.tally.stopwatch(Tempo.EDIT))


def notices(context: RunContext, verdict: Verdict, *others: str) -> dict[str, str]:
    """What the person should know: what is wrong in the config, and what could not run."""
    lines = filter(None, (*context.settings.problems, context.settings.trust_notice, *others))
    return {line: one_line(line) for line in lines} | skip_notices(verdict.outcomes)
