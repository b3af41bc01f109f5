"""What an oracle can ask of the project that it judges."""

import os
import tomllib
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast

from oracles.config.settings import Settings
from oracles.core.change import Source
from oracles.core.errors import UnavailableError
from oracles.core.finding import Tempo
from oracles.documents.collection import Library
from oracles.git import repo
from oracles.system import dirs, executables, files, process
from oracles.system.deadline import Deadline

T = TypeVar("T")

REINSTALL = "reinstall oracles, which brings it along"
"""The cure for a missing tool that we depend on."""
_GIT_OVERTIME_SECONDS = 10

Watcher = Callable[[str, int], AbstractContextManager[None]]
"""Is entered with an oracle's name and a number of files, for as long as it works on those."""


def no_watcher(oracle: str, files: int) -> AbstractContextManager[None]:
    return nullcontext()


@dataclass(frozen=True)
class Plan:
    """How an oracle is run on a file. With the file's path and text, it decides the result."""

    program: Path | None = None
    args: tuple[str, ...] = ()
    env: tuple[tuple[str, str], ...] = ()
    folder: Path | None = None
    """Where it runs, if not at the root."""
    configs: tuple[Path, ...] = ()
    """The other files that it reads, whether or not they exist."""


@dataclass(frozen=True)
class Project:
    """A work tree as one request sees it."""

    root: Path
    env: Mapping[str, str]
    """With PATH repaired."""
    settings: Settings
    deadline: Deadline = field(default_factory=Deadline)
    is_agents_program: Callable[[Path], bool] = lambda _: False
    overlay: Mapping[str, Source | None] = field(default_factory=dict)
    """Where the files to judge differ from those on the disk, as the index may."""
    from_scratch: bool = False
    """Everything counts as new."""
    unselected: frozenset[str] = frozenset()
    """Documents that have changed, and may not be among the changes to judge."""
    tempo: Tempo = Tempo.STOP
    by_agent: bool = False
    """The changes are known to be an agent's."""
    skipped_oracles: frozenset[str] = frozenset()
    """The oracles that are known not to run this time."""
    watch: Watcher = no_watcher
    _memos: dict[object, object] = field(default_factory=dict)

    @property
    def git(self) -> repo.Git | None:
        # What git says decides which files are looked at, so it is asked even past the budget.
        inside = os.path.exists(self.root / ".git")
        deadline = replace(self.deadline, at=self.deadline.at + _GIT_OVERTIME_SECONDS)
        return repo.Git(self.root, self.env, deadline) if inside else None

    @property
    def library(self) -> Library:
        return self.memo(
            "library", lambda: Library(self.root, self.git, self.settings, self.overlay)
        )

    def memo(self, key: object, compute: Callable[[], T]) -> T:
        """Computes something once in this request, however many files need it."""
        if key not in self._memos:
            self._memos[key] = compute()
        return cast(T, self._memos[key])

    def parents(self, path: str) -> tuple[Path, ...]:
        """The folders that hold the file at `path`, from its own up to the root."""
        folder = os.path.dirname(path)
        return self.memo(
            ("above", folder), lambda: tuple(dirs.upwards(self.root / folder, self.root))
        )

    def nearest(self, path: str, *names: str) -> Path | None:
        """The closest file with one of `names`, beside or above the file at `path`."""
        candidates = (folder / name for folder in self.parents(path) for name in names)
        return next(filter(os.path.isfile, candidates), None)

    def text(self, file: Path) -> str:
        return self.memo(("text", file), lambda: files.text_or_empty(file))

    def lines(self, file: Path) -> list[str]:
        return self.memo(("lines", file), lambda: self.text(file).split("\n"))

    def files_read(self) -> set[Path]:
        """All that `text` was asked for in this request, on which its verdict may depend."""
        return {key[1] for key in list(self._memos) if isinstance(key, tuple) and key[0] == "text"}

    def toml(self, file: Path, *keys: str) -> dict[str, Any] | None:
        """A table in another tool's config, or `None` if it is not there or cannot be read."""
        table: object = _parsed_toml(self.text(file))
        for key in keys:
            table = table.get(key) if isinstance(table, dict) else None
        return table if isinstance(table, dict) else None

    def matches_disk(self, source: Source) -> bool:
        """Whether a tool that opens the file itself would read this very text."""
        content = files.read_or_none(self.root / source.path)
        return bool(content and content.encoding == "utf-8" and content.text == source.text)

    def tool(self, name: str, path: str, *, hint: str, allow_bundled: bool = True) -> Path:
        """The program for the file at `path`: the project's own, else ours, else one on PATH."""
        folder = os.path.dirname(path)
        return self.memo(
            ("tool", name, folder, allow_bundled),
            lambda: self._find(name, path, hint, allow_bundled),
        )

    def run(self, plan: Plan, *args: str, stdin: str = "") -> process.Completed:
        assert plan.program
        return process.run(
            [str(plan.program), *plan.args, *args],
            cwd=plan.folder or self.root,
            env={**self.env, "NO_COLOR": "1", **dict(plan.env)},
            deadline=self.deadline,
            stdin=stdin.encode(),
        )

    def _find(self, name: str, path: str, hint: str, allow_bundled: bool) -> Path:
        ours = executables.bundled(name) if allow_bundled else None
        if not self.settings.may_run_project_code:
            candidates, hint = [ours], "run `oracles trust` to let this project's tools run"
        else:
            # A new worktree has no environment yet, and wants the versions of its main checkout.
            own = executables.in_project(name, [*self.parents(path), repo.main_checkout(self.root)])
            candidates = [own, ours, executables.on_path(name, self.env)]
        for program in filter(None, candidates):
            if not self.is_agents_program(program):
                return program
            hint = f"an agent wrote {program}, so it is not run; reinstall it"
        raise UnavailableError(f"{name} is not available: {hint}")


@lru_cache(maxsize=64)
def _parsed_toml(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        return None
