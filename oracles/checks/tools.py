"""Finds and runs the programs that oracles wrap."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from oracles.checks.file_cache import FileCache
from oracles.core.errors import UnavailableError
from oracles.git import repo
from oracles.system import dirs, executables, process
from oracles.system.deadline import Deadline

REINSTALL = "reinstall oracles, which includes it"
"""The hint for a missing tool that we depend on."""


@dataclass(frozen=True)
class Plan:
    """How to run an oracle on a file. With the file's path and text, it forms the cache key."""

    program: Path | None = None
    args: tuple[str, ...] = ()
    env: tuple[tuple[str, str], ...] = ()
    folder: Path | None = None
    """The working directory. The default is the project root."""
    configs: tuple[Path, ...] = ()
    """The other files that it reads, whether or not they exist."""


@dataclass(frozen=True)
class Tools:
    root: Path
    env: Mapping[str, str]
    may_run_project_code: bool
    is_agents_program: Callable[[Path], bool]
    cache: FileCache

    def find(self, name: str, path: str, *, hint: str, allow_bundled: bool = True) -> Path:
        """Find the program for a file: the project's, else the bundled one, else one on PATH."""
        folder = os.path.dirname(path)
        key = ("tool", name, folder, allow_bundled)
        return self.cache.memo(key, lambda: self._search(name, folder, hint, allow_bundled))

    def run(
        self, plan: Plan, args: Sequence[str], stdin: str, deadline: Deadline
    ) -> process.Completed:
        assert plan.program
        return process.run(
            [str(plan.program), *plan.args, *args],
            cwd=plan.folder or self.root,
            env={**self.env, "NO_COLOR": "1", **dict(plan.env)},
            deadline=deadline,
            stdin=stdin.encode(),
        )

    def _search(self, name: str, folder: str, hint: str, allow_bundled: bool) -> Path:
        bundled = executables.bundled(name) if allow_bundled else None
        if self.may_run_project_code:
            # A new worktree has no environment yet, so it uses that of its main checkout.
            folders = [*dirs.upwards(self.root / folder, self.root), repo.main_checkout(self.root)]
            local = executables.in_project(name, folders)
            candidates = [local, bundled, executables.on_path(name, self.env)]
        else:
            candidates, hint = [bundled], "run `oracles trust` to let this project's tools run"
        for program in filter(None, candidates):
            if not self.is_agents_program(program):
                return program
            hint = f"an agent wrote {program}, so it is not run; reinstall it"
        raise UnavailableError(f"{name} is not available: {hint}")
