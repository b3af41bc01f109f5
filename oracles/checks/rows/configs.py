"""Finds the config of a row's tool, and reads options from it."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from oracles.checks.rows.row import Row
from oracles.checks.workspace import Workspace
from oracles.core import ini


@dataclass(frozen=True)
class Config:
    folder: Path
    """The folder that it configures, which is above `file` for `.github/zizmor.yml`."""
    file: Path
    section: str


def find(row: Row, folders: Iterable[Path], workspace: Workspace) -> Config | None:
    """Return the tool's config in the first of `folders` that has one."""
    for folder in folders:
        names = workspace.files.names(folder)
        for entry in row.configs:
            name, _, marker = entry.partition(" ")
            if name.partition("/")[0] in names and _has(folder / name, marker, workspace):
                return Config(folder, folder / name, marker.strip("[]"))
    return None


def _has(file: Path, marker: str, workspace: Workspace) -> bool:
    if not workspace.files.exists(file):
        return False
    if not marker:
        return True
    # Read as text, so that the tool itself gets to complain of a config that does not parse.
    text, word = workspace.files.text(file), marker.strip("[]")
    if word not in text:
        return False
    if marker.startswith("["):
        return bool(re.search(rf"(?m)^[ \t]*\[+ *{re.escape(word)} *[\].:]", text))
    if file.suffix == ".json":
        with suppress(ValueError, TypeError):
            return word in json.loads(text)
        return False
    return bool(re.search(rf"(?m)^[ \t]*{re.escape(word)}[ \t]*[=:]", text))


def values(config: Config, option: str, workspace: Workspace) -> list[str]:
    """List the values of an option in a TOML or INI config, and in the sections below its own."""
    found: list[str] = []
    for section in _sections(config, workspace):
        value = section.get(option) or section.get(option.replace("-", "_")) or []
        found += map(str, value if isinstance(value, list) else [value])
    return found


def _sections(config: Config, workspace: Workspace) -> list[dict[str, Any]]:
    if config.file.suffix == ".toml":
        keys = config.section.split(".") if config.section else []
        tables = [workspace.files.table(config.file, *keys)]
        for table in tables:
            tables += [value for value in table.values() if isinstance(value, dict)]
        return tables
    sections = ini.sections(workspace.files.text(config.file)) or {}
    return [sections[name] for name in sections if name.startswith(config.section)]
