"""The context of one run of the oracles: its workspace, its deadline and what it checks."""

import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace

from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core.change import Source
from oracles.core.finding import Tempo
from oracles.documents.collection import Library
from oracles.git.repo import REDIRECTIONS, Git
from oracles.system import dirs, process
from oracles.system.deadline import Deadline

_GIT_OVERTIME_SECONDS = 10
_SLOW_START_SECONDS = 5

Watcher = Callable[[str, int], AbstractContextManager[None]]
"""A context manager that is open while an oracle runs, given its name and a count of files."""


def no_watcher(oracle: str, files: int) -> AbstractContextManager[None]:
    return nullcontext()


@dataclass(frozen=True)
class RunContext(Workspace):
    """A workspace plus the state of one run. Take a `Workspace` if that is all you need."""

    deadline: Deadline = field(default_factory=Deadline)
    tempo: Tempo = Tempo.STOP
    overlay: Mapping[str, Source | None] = field(default_factory=dict)
    """The files to check that differ from those on disk, as staged files may."""
    base: Callable[[], str | None] = lambda: "HEAD"
    """Looks up a commit from before the changes, which shows the project's habits."""
    target: str | None = None
    """The branch that the changes will be merged into, if that is known."""
    from_scratch: bool = False
    """Every finding counts as new."""
    unselected: frozenset[str] = frozenset()
    """Changed documents that may not be among the changes to check."""
    as_stored: bool = False
    """The texts are git's own blobs, which no filter is going to encrypt."""
    by_agent: bool = False
    """The changes are known to be an agent's."""
    skipped_oracles: frozenset[str] = frozenset()
    watch: Watcher = no_watcher

    @property
    def is_short_of_time(self) -> bool:
        """Whether too little time is left to start something slow, such as a large import."""
        return self.deadline.remaining < _SLOW_START_SECONDS

    @property
    def git(self) -> Git | None:
        # Git decides which files are checked at all, so it may run past the budget.
        deadline = Deadline(self.deadline.at + _GIT_OVERTIME_SECONDS, self.deadline.abandoned)
        has_git = os.access(dirs.child(self.root, ".git"), os.F_OK)
        return Git(self.root, self.env, deadline) if has_git else None

    @property
    def library(self) -> Library:
        return self.files.memo(
            "library", lambda: Library(self.root, self.git, self.settings, self.overlay)
        )

    def for_copy(self) -> "RunContext":
        """Drop the variables of a git hook, which would lead a tool to the real repository."""
        env = {name: value for name, value in self.env.items() if name not in REDIRECTIONS}
        return replace(self, env=env)

    def env_for(self, plan: Plan) -> dict[str, str]:
        return {**self.env, "NO_COLOR": "1", **dict(plan.env)}

    def run(self, plan: Plan, *args: str, stdin: str = "") -> process.Completed:
        assert plan.program
        return process.run(
            [str(plan.program), *plan.args, *args],
            cwd=plan.folder or self.root,
            env=self.env_for(plan),
            deadline=self.deadline,
            stdin=stdin.encode(),
        )
