"""A work tree, with the settings, environment and cached files of one request."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from oracles.checks import tracked_programs
from oracles.checks.file_cache import FileCache
from oracles.checks.tools import Tool
from oracles.config import trust_store
from oracles.config.caller import Caller
from oracles.config.settings import Settings
from oracles.core.change import Source
from oracles.core.errors import OraclesError, UnavailableError
from oracles.system import dirs, executables
from oracles.system.files import read_or_none


@lru_cache(maxsize=1024)
def _parents(root: Path, folder: str) -> tuple[Path, ...]:
    return tuple(dirs.upwards(root / folder, root))


@dataclass(frozen=True)
class Workspace:
    root: Path
    env: Mapping[str, str]
    """The environment for tools, with missing folders added to PATH."""
    settings: Settings
    caller: Caller = field(default_factory=Caller)
    is_agents_program: Callable[[Path], bool] = lambda _: False
    files: FileCache = field(default_factory=FileCache)

    def parents(self, path: str) -> tuple[Path, ...]:
        """List the folders that contain `path`, from the nearest up to the root."""
        return _parents(self.root, os.path.dirname(path))

    def nearest(self, path: str, *names: str) -> Path | None:
        """Find the closest file with one of `names`, beside or above the file at `path`."""
        candidates = (dirs.child(folder, name) for folder in self.parents(path) for name in names)
        return next(filter(self.files.exists, candidates), None)

    def matches_disk(self, source: Source) -> bool:
        """Return whether a tool that opens the file itself would read exactly this text."""
        content = read_or_none(self.root / source.path)
        return bool(content and content.encoding == "utf-8" and content.text == source.text)

    def find_tool(self, name: str, path: str, *, hint: str, allow_bundled: bool = True) -> Path:
        """Find the program for a file. `locate_tool` also says whose it is."""
        return self.locate_tool(name, path, hint=hint, allow_bundled=allow_bundled).program

    def locate_tool(self, name: str, path: str, *, hint: str, allow_bundled: bool = True) -> Tool:
        """Find the tool for a file in the order of `Origin`, preferring the pinned version."""
        from oracles.checks.tool_search import locate  # It reads configs through a workspace.

        key = ("tool", name, os.path.dirname(path), allow_bundled)
        return self.files.memo(key, lambda: locate(name, path, self, hint, allow_bundled))

    def require_trust(self) -> None:
        """Raise unless the user's config lets hooks run this project's code."""
        if not self.settings.may_run_project_code:
            raise UnavailableError("it runs this project's code; run `oracles trust` to allow that")

    def refusal(self, program: Path) -> str | None:
        """Return why a program that was found may not be run, or `None` if it may."""
        if self.is_agents_program(program):
            return f"an agent wrote {program}, so it is not run; reinstall it"
        if not self.caller.is_agent or program == executables.bundled(program.name):
            return None
        if not tracked_programs.is_tracked(program, self.root, self.env) or self._is_trusted():
            return None
        reason = f"git tracks {program}, so it is not run until you run `oracles trust`"
        self.notices.setdefault(f"tracked programs in {self.root}", reason)
        return reason

    @property
    def notices(self) -> dict[str, str]:
        """What this request has to tell the user once, by its cause."""
        return self.files.memo("notices", dict)

    def _is_trusted(self) -> bool:
        with suppress(OraclesError):
            return trust_store.read(self.root, self.env) is not None
        return False
