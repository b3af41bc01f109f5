"""Reads each file once in a request, however many oracles ask for it."""

import tomllib
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast

from oracles.system import files

T = TypeVar("T")


class FileCache:
    def __init__(self) -> None:
        self._texts: dict[Path, str] = {}
        self._memos: dict[object, object] = {}

    def text(self, file: Path) -> str:
        if file not in self._texts:
            self._texts[file] = files.text_or_empty(file)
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


@lru_cache(maxsize=64)
def _parse_toml(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        return None
