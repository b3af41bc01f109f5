"""An in-memory cache whose entries are valid until one of their files changes."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from oracles.system import files

T = TypeVar("T")

_MAX_ENTRIES = 200


@dataclass(frozen=True)
class _Entry(Generic[T]):
    state: str
    stamps: dict[Path, str]
    result: T


class StampCache(Generic[T]):
    def __init__(self) -> None:
        self._entries: dict[object, _Entry[T]] = {}

    def get(self, key: object, state: str = "") -> T | None:
        entry = self._entries.get(key)
        if entry is None or entry.state != state:
            return None
        unchanged = all(files.stamp(path) == stamp for path, stamp in entry.stamps.items())
        return entry.result if unchanged else None

    def put(self, key: object, watched: Iterable[Path], result: T, state: str = "") -> None:
        """Store `result` until a watched path changes. A folder changes when it gains a file."""
        paths = {name for path in watched for name in (path, Path(os.path.realpath(path)))}
        if len(self._entries) >= _MAX_ENTRIES:
            self._entries.clear()
        self._entries[key] = _Entry(state, {path: files.stamp(path) for path in paths}, result)
