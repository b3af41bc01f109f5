"""Finds, reads and rewrites Claude Code's settings files without losing anything in them."""

import json
import re
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from oracles.core.errors import OraclesError
from oracles.hosts.base import Scope
from oracles.hosts.claude.environment import user_folder
from oracles.hosts.claude.wiring import Settings
from oracles.system import dirs, files

_KEPT_BACKUPS = 20


def locate(scope: Scope, root: Path, env: Mapping[str, str]) -> Path:
    if scope is Scope.USER:
        return Path.cwd() / user_folder(env) / "settings.json"
    return root / ".claude" / ("settings.json" if scope is Scope.PROJECT else "settings.local.json")


@dataclass(frozen=True)
class Revision:
    path: Path
    old: files.Content | None
    text: str

    def save(self, env: Mapping[str, str]) -> Path | None:
        """Write the new text, and return the path of the old one's backup."""
        try:
            self.path.resolve().parent.mkdir(parents=True, exist_ok=True)
            backup = _back_up(self.path, self.old.data, env) if self.old else None
        except OSError as error:
            message = f"{error.filename}: {error.strerror}; nothing was changed"
            raise OraclesError(message) from error
        data = self.old.encode(self.text) if self.old else self.text.encode()
        files.replace(self.path, data, expected=self.old.data if self.old else None)
        return backup


def revise(path: Path, change: Callable[[Settings], Settings]) -> Revision | None:
    """Apply `change`, keeping the file's indentation. Return `None` if nothing changes."""
    try:
        content = files.read(path)
        settings = _parse(content, _without_duplicates)
        changed = change(settings)
    except OraclesError as error:
        raise OraclesError(f"{path}: {error}; it was left untouched") from error
    if changed == settings:
        return None
    indent = re.search(r"^[ \t]+(?=\")", content.text if content else "", re.MULTILINE)
    text = json.dumps(changed, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    # Half of a surrogate pair can only be written as the escape that it was read from.
    return Revision(path, content, text.encode(errors="backslashreplace").decode())


def read(path: Path) -> Settings:
    """Read the settings as Claude Code does: the last of two equal keys wins."""
    return _parse(files.read(path), dict)


def _parse(
    content: files.Content | None, make_object: Callable[[list[tuple[str, Any]]], Settings]
) -> Settings:
    if content is None or not content.text.strip():
        return {}
    if content.encoding != "utf-8":
        raise OraclesError("it is not UTF-8")
    try:
        settings = json.loads(content.text, object_pairs_hook=make_object)
    except json.JSONDecodeError as error:
        position = f"line {error.lineno}, column {error.colno}"
        raise OraclesError(f"it is not valid JSON ({position}: {error.msg})") from error
    except RecursionError as error:
        raise OraclesError("it is nested too deeply") from error
    if not isinstance(settings, dict):
        raise OraclesError("it must hold a JSON object")
    return settings


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise OraclesError(f'the key "{key}" appears twice, and one would be lost')
    return dict(pairs)


def _back_up(path: Path, data: bytes, env: Mapping[str, str]) -> Path:
    """Save a copy beside the user's settings. A project's goes where it cannot be committed."""
    in_project = path != locate(Scope.USER, path, env)
    folder = dirs.private(dirs.state(env)) if in_project else path.parent
    prefix = f"{path.name}.oracles-backup-"
    backup = folder / f"{prefix}{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**9:09}"
    files.replace(backup, data, expected=None, mode=0o600)
    # Always keep the first backup: it is the file from before our first change.
    for stale in sorted(folder.glob(f"{prefix}*"))[1:-_KEPT_BACKUPS]:
        stale.unlink()
    return backup
