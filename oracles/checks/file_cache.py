"""Reads the files that oracles ask for while they plan, once in each request."""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TypeVar, cast

from oracles.core import jsonc, toml
from oracles.core.change import Source
from oracles.core.tables import Table, table
from oracles.state.cache import Cache
from oracles.system.deadline import Deadline
from oracles.system.files import stamp_of, text_or_empty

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

    def toml(self, file: Path, *keys: str) -> Table | None:
        """Return the table under `keys`, or `None` if it is missing or the file does not parse."""
        found: object = _parse_toml(self.text(file))
        for key in keys:
            found = table(found).get(key)
        return found if isinstance(found, dict) else None

    def table(self, file: Path, *keys: str) -> Table:
        """Like `toml`, but a table that is missing is empty."""
        return self.toml(file, *keys) or {}

    def json(self, file: Path) -> Table:
        """Parse a JSON config with comments. A broken one is empty: its tool will report that."""
        return self.memo(("json", file), lambda: _parse_json(self.text(file)))

    def memo(self, key: object, compute: Callable[[], T]) -> T:
        """Return the value cached under `key`, computing it on first use."""
        if key not in self._memos:
            self._memos[key] = compute()
        return cast(T, self._memos[key])

    def paths_read(self) -> set[Path]:
        return set(self._texts)


def _text(file: Path) -> str:
    try:
        stamp = stamp_of(os.stat(file), settled=True)
    except OSError:
        return ""
    if not stamp:
        return text_or_empty(file)
    return _texts.get(f"{file}:{stamp}", lambda: text_or_empty(file), _NO_DEADLINE)


@lru_cache(maxsize=64)
def _parse_toml(text: str) -> Table | None:
    try:
        return toml.loads(text)
    except (toml.TOMLDecodeError, RecursionError):
        return None


def _parse_json(text: str) -> Table:
    try:
        return table(json.loads(jsonc.as_json(text)))
    except (ValueError, RecursionError):
        return {}
