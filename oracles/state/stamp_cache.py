"""Remembers a result for as long as the files that it came from stay as they are."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from oracles.system import files

T = TypeVar("T")

_MOST = 200


@dataclass(frozen=True)
class _Entry(Generic[T]):
    state: str
    stamps: dict[Path, str]
    result: T


class StampCache(Generic[T]):
    """It lives in memory, and only spares the work of finding that nothing has changed."""

    def __init__(self) -> None:
        self._looks: dict[object, _Entry[T]] = {}

    def get(self, key: object, state: str = "") -> T | None:
        look = self._looks.get(key)
        if look is None or look.state != state:
            return None
        unchanged = all(files.stamp(path) == stamp for path, stamp in look.stamps.items())
        return look.result if unchanged else None

    def put(self, key: object, watched: Iterable[Path], result: T, state: str = "") -> None:
        """A folder's stamp changes when a file appears in it."""
        paths = {each for path in watched for each in (path, Path(os.path.realpath(path)))}
        if len(self._looks) >= _MOST:
            self._looks.clear()
        self._looks[key] = _Entry(state, {path: files.stamp(path) for path in paths}, result)
