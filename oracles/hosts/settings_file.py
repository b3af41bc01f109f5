"""Reads and rewrites an agent's settings file without losing anything in it."""

import difflib
import json
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from oracles.core import jsonc
from oracles.core.errors import OraclesError
from oracles.hosts import json_text
from oracles.hosts.base import Scope
from oracles.hosts.hook_table import Settings
from oracles.leaks.mask import mask
from oracles.system import dirs, files, safe_write

_KEPT_BACKUPS = 20


@dataclass(frozen=True)
class Revision:
    path: Path
    old: files.Content | None
    text: str

    def apply(
        self, message: str, scope: Scope, env: Mapping[str, str], *, dry_run: bool
    ) -> Iterator[str]:
        """Back the file up and write it, or only show the change. Yield lines for the user."""
        if dry_run:
            old = self.old.text.splitlines() if self.old else []
            new, name = self.text.splitlines(), str(self.path)
            yield mask("\n".join(difflib.unified_diff(old, new, name, name, lineterm="")))
            return
        # A project's backup goes where it cannot be committed.
        if backup := self.save(self.path.parent if scope is Scope.USER else dirs.state(env)):
            yield f"Saved the previous settings as {backup}."
        yield message

    def save(self, backups: Path) -> Path | None:
        """Write the new text, and return the path of the old one's copy in `backups`."""
        try:
            self.path.resolve().parent.mkdir(parents=True, exist_ok=True)
            backup = _back_up(self.path.name, self.old.data, backups) if self.old else None
        except OSError as error:
            message = f"{error.filename}: {error.strerror}; nothing was changed"
            raise OraclesError(message) from error
        data = self.old.encode(self.text) if self.old else self.text.encode()
        safe_write.replace(self.path, data, expected=self.old.data if self.old else None)
        return backup


def revise_text(path: Path, change: Callable[[str], str]) -> Revision | None:
    """Apply `change` to the file's text. Return `None` if nothing changes."""
    try:
        content = files.read(path)
        old = _text(content)
        new = change(old)
    except OraclesError as error:
        raise OraclesError(f"{path}: {error}; it was left untouched") from error
    return None if new == old else Revision(path, content, new)


def revise(path: Path, change: Callable[[Settings], Settings]) -> Revision | None:
    return revise_text(path, lambda text: changed(text, change))


def changed(
    text: str, change: Callable[[Settings], Settings], *, has_comments: bool = False
) -> str:
    """Apply `change` to a JSON text, and keep the layout of the rest."""
    old = _parse(text, _without_duplicates, has_comments)
    new = change(old)
    if new == old:
        return text
    text = json_text.rewrite(text, new)
    if _parse(text, dict, has_comments) != new:
        raise OraclesError("its layout could not be kept")
    return text


def read(path: Path, *, has_comments: bool = False) -> Settings:
    """Read the settings as an agent does: the last of two equal keys wins."""
    return _parse(_text(files.read(path)), dict, has_comments)


def _text(content: files.Content | None) -> str:
    if content and content.encoding != "utf-8":
        raise OraclesError("it is not UTF-8")
    return content.text if content else ""


def _parse(
    text: str, make_object: Callable[[list[tuple[str, Any]]], Settings], has_comments: bool
) -> Settings:
    text = jsonc.as_json(text) if has_comments else text
    try:
        settings = json.loads(text.rstrip() or "{}", object_pairs_hook=make_object)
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


def _back_up(name: str, data: bytes, folder: Path) -> Path:
    prefix = f"{name}.oracles-backup-"
    moment = f"{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**9:09}"
    backup = dirs.private(folder) / f"{prefix}{moment}"
    safe_write.replace(backup, data, expected=None, mode=0o600)
    # Always keep the first backup: it is the file from before our first change.
    for stale in sorted(folder.glob(f"{prefix}*"))[1:-_KEPT_BACKUPS]:
        stale.unlink()
    return backup
