"""A work tree, with the settings, environment and cached files of one request."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast

from oracles.checks import tracked_programs
from oracles.checks.tools import Tool
from oracles.config import trust_store
from oracles.config.caller import Caller
from oracles.config.settings import Settings
from oracles.core import toml
from oracles.core.change import Source
from oracles.core.errors import OraclesError
from oracles.state.cache import Cache
from oracles.system import dirs, executables
from oracles.system.deadline import Deadline
from oracles.system.files import read_or_none, stamp_of, text_or_empty

T = TypeVar("T")

_texts: Cache[str] = Cache(capacity=4_000_000, weigh=lambda text: 300 + len(text))
_NO_DEADLINE = Deadline()


class FileCache:
    """Reads each file once in a request, however many oracles ask for it."""

    def __init__(self, overrides: Mapping[Path, Source | None] | None = None) -> None:
        """Start empty, except for `overrides`, which are seen in place of the files on disk."""
        self._overrides = overrides or {}
        self._texts = {file: old.text if old else "" for file, old in self._overrides.items()}
        self._memos: dict[object, object] = {}

    def exists(self, file: Path) -> bool:
        if self._overrides and file in self._overrides:
            return self._overrides[file] is not None
        # Most do not exist, and `access` says so without raising an error.
        return os.access(file, os.F_OK) and os.path.isfile(file)

    def names(self, folder: Path) -> frozenset[str]:
        """List what a folder may hold, which is quicker than asking for many files by name."""

        def read() -> frozenset[str]:
            names = [file.name for file in self._overrides if file.parent == folder]
            with suppress(OSError):
                names += os.listdir(folder)
            return frozenset(names)

        return self.memo(("names", folder), read)

    def text(self, file: Path) -> str:
        if file not in self._texts:
            self._texts[file] = _text(file)
        return self._texts[file]

    def lines(self, file: Path) -> list[str]:
        return self.memo(("lines", file), lambda: self.text(file).split("\n"))

    def toml(self, file: Path, *keys: str) -> dict[str, Any] | None:
        """Return the table under `keys`, or `None` if it is missing or the file does not parse."""
        table: object = _parse_toml(self.text(file))
        for key in keys:
            table = table.get(key) if isinstance(table, dict) else None
        return table if isinstance(table, dict) else None

    def memo(self, key: object, compute: Callable[[], T]) -> T:
        """Return the value cached under `key`, computing it on first use."""
        if key not in self._memos:
            self._memos[key] = compute()
        return cast(T, self._memos[key])

    def paths_read(self) -> set[Path]:
        return set(self._texts)


@lru_cache(maxsize=1024)
def _parents(root: Path, folder: str) -> tuple[Path, ...]:
    return tuple(dirs.upwards(root / folder, root))


def _text(file: Path) -> str:
    try:
        stamp = stamp_of(os.stat(file), settled=True)
    except OSError:
        return ""
    if not stamp:
        return text_or_empty(file)
    return _texts.get(f"{file}:{stamp}", lambda: text_or_empty(file), _NO_DEADLINE)


@lru_cache(maxsize=64)
def _parse_toml(text: str) -> dict[str, Any] | None:
    try:
        return toml.loads(text)
    except (toml.TOMLDecodeError, RecursionError):
        return None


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
        folder = os.path.dirname(path)
        return _parents(self.root, folder)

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
