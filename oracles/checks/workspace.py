"""A work tree, with the settings and the environment that apply to it."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from oracles.checks.file_cache import FileCache
from oracles.checks.tools import Tools
from oracles.config.caller import Caller
from oracles.config.settings import Settings
from oracles.core.change import Source
from oracles.system import dirs
from oracles.system.files import read_or_none


@dataclass(frozen=True)
class Workspace:
    root: Path
    env: Mapping[str, str]
    """The environment for tools, with missing folders added to PATH."""
    settings: Settings
    caller: Caller = field(default_factory=Caller)
    is_agents_program: Callable[[Path], bool] = lambda _: False
    files: FileCache = field(default_factory=FileCache)

    @cached_property
    def tools(self) -> Tools:
        trusted = self.settings.may_run_project_code
        return Tools(self.root, self.env, trusted, self.is_agents_program, self.files)

    def parents(self, path: str) -> tuple[Path, ...]:
        """List the folders that contain `path`, from the nearest up to the root."""
        folder = os.path.dirname(path)
        return self.files.memo(
            ("parents", folder), lambda: tuple(dirs.upwards(self.root / folder, self.root))
        )

    def nearest(self, path: str, *names: str) -> Path | None:
        """Find the closest file with one of `names`, beside or above the file at `path`."""
        candidates = (folder / name for folder in self.parents(path) for name in names)
        return next(filter(os.path.isfile, candidates), None)

    def matches_disk(self, source: Source) -> bool:
        """Return whether a tool that opens the file itself would read exactly this text."""
        content = read_or_none(self.root / source.path)
        return bool(content and content.encoding == "utf-8" and content.text == source.text)
