"""Reads a project's files for the readers, and remembers which were read and which could not be."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from oracles.core import toml
from oracles.core.tables import Table
from oracles.system import files


class ProjectFiles:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.texts: dict[str, str] = {}
        self.unread: dict[str, str] = {}
        """The reason for each file that could not be read."""
        self._tables: dict[str, Table] = {}

    def exists(self, path: str) -> bool:
        return not path.startswith("..") and os.path.exists(self.root / path)

    def is_file(self, path: str) -> bool:
        return not path.startswith("..") and os.path.isfile(self.root / path)

    def first(self, folder: str, *names: str) -> str | None:
        return next(filter(self.is_file, (os.path.join(folder, name) for name in names)), None)

    def glob(self, pattern: str) -> list[str]:
        from wcmatch import glob

        flags = glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB | glob.NEGATE
        return sorted(glob.glob([pattern, "!**/node_modules/**"], root_dir=self.root, flags=flags))

    def text(self, path: str) -> str:
        if path not in self.texts:
            self.texts[path] = ""
            with self.reading(path):
                content = files.read(self.root / path) if self.exists(path) else None
                self.texts[path] = content.text if content else ""
        return self.texts[path]

    def json(self, path: str) -> Table:
        return self._table(path, json.loads)

    def toml(self, path: str) -> Table:
        return self._table(path, toml.loads)

    def yaml(self, path: str) -> Table:
        from oracles.core import yaml_loader

        return self._table(path, yaml_loader.load)

    def table(self, path: str) -> Table:
        """Read a config that may be TOML, YAML or JSON."""
        return self.toml(path) if path.endswith(".toml") else self.yaml(path)

    @contextmanager
    def reading(self, path: str) -> Iterator[None]:
        """Record a file as unread if it does not parse, or is not shaped as its reader expects."""
        try:
            yield
        except (files.UnreadableError, ValueError) as error:
            self.unread.setdefault(path, " ".join(str(error).split()))
        except (LookupError, TypeError, AttributeError, RecursionError):
            self.unread.setdefault(path, "it is not laid out as expected")

    def _table(self, path: str, parse: Callable[[str], Any]) -> Table:
        if path not in self._tables:
            self._tables[path] = {}
            with self.reading(path):
                text = self.text(path)
                self._tables[path] = {**(parse(text) or {})} if text.strip() else {}
        return self._tables[path]


def as_list(value: Any) -> list[Any]:
    """Flatten a value that may be missing, single or a list of lists."""
    if isinstance(value, list):
        return [item for part in value for item in as_list(part)]
    return [] if value in (None, "") else [value]
