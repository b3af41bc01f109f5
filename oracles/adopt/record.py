"""Remembers what `oracles init` last read and wrote in a repository."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from oracles.git import repo
from oracles.state.cache import digest
from oracles.system import dirs, files, safe_write


@dataclass(frozen=True)
class Record:
    commands: dict[str, str] = field(default_factory=dict)
    """For each pipeline or hook file, a digest of the commands that it came down to."""
    files: list[str] = field(default_factory=list)
    """Every file that was read."""
    tables: dict[str, Any] = field(default_factory=dict)
    """What was proposed for each scope. A config that differs from it was edited by the user."""


def load(root: Path, env: Mapping[str, str]) -> Record | None:
    try:
        return Record(**json.loads(files.text_or_empty(_path(root, env))))
    except (ValueError, TypeError):
        return None


def save(record: Record, root: Path, env: Mapping[str, str]) -> None:
    path = _path(root, env)
    dirs.private(path.parent)
    data = json.dumps(asdict(record), indent=2).encode()
    safe_write.replace(path, data, expected=files.head(path, files.SIZE_LIMIT), mode=0o600)


def _path(root: Path, env: Mapping[str, str]) -> Path:
    return dirs.data(env) / "adopted" / f"{digest(str(repo.common_folder(root)))}.json"
