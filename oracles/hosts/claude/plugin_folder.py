"""Our plugin's folder, which Claude Code loads from `skills/` with no entry in its settings.

A record there holds a hash of each file as we wrote it. Any other file is the user's, and stays.
"""

import contextlib
import hashlib
import json
import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.hosts import hook_table, settings_file
from oracles.hosts.hook_table import Hooks
from oracles.system import dirs, files, safe_write

_RECORD = ".oracles-installed.json"
_HOOKS = "hooks/hooks.json"


@dataclass(frozen=True)
class Step:
    path: Path
    old: bytes | None
    new: bytes | None


@dataclass(frozen=True)
class Update:
    folder: Path
    steps: tuple[Step, ...]
    kept: tuple[Path, ...]
    """The user's own versions of our files."""

    def save(self) -> None:
        for step in self.steps:
            if step.new is None:
                _remove(step.path, up_to=self.folder.parent)
            else:
                safe_write.make_parents(step.path)
                mode = 0o777 if step.new.startswith(b"#!") else 0o666
                try:
                    safe_write.replace(step.path, step.new, expected=step.old, mode=mode)
                except OraclesError:
                    _remove_empty(step.path.parent, up_to=self.folder.parent)
                    raise


def locate(settings: Path) -> Path:
    return settings.parent / "skills/oracles"


def contents(cli: Path, hooks: Hooks) -> dict[str, bytes]:
    """Return the bundled files, plus those that name this installation.

    `hooks` are those that the settings lack. A client that is too old for them loads no plugin from
    here, and so takes no harm.
    """
    source = dirs.bundled("plugin")
    bundled = {
        str(file.relative_to(source)): file.read_bytes()
        for file in sorted(source.rglob("*"))
        if file.is_file()
    }
    # A plugin's `bin` is on the agent's PATH, which our own environment may not be.
    launcher = f'#!/bin/sh\nexec {shlex.quote(str(cli))} "$@"\n'
    servers = {"mcpServers": {"oracles": {"command": str(cli), "args": ["mcp"]}}}
    if hooks:
        bundled[_HOOKS] = encode_json({"hooks": hooks})
    return bundled | {"bin/oracles": os.fsencode(launcher), ".mcp.json": encode_json(servers)}


def encode_json(value: object) -> bytes:
    return (json.dumps(value, indent=2) + "\n").encode()


def program(folder: Path) -> Path | None:
    """Return the `oracles` executable that an installed plugin starts."""
    try:
        servers = json.loads(files.text_or_empty(folder / ".mcp.json"))["mcpServers"]
        return Path(servers["oracles"]["command"])
    except (ValueError, LookupError, TypeError):
        return None


def hooked_events(folder: Path) -> list[str]:
    try:
        return [event for event, _, _ in hook_table.ours(settings_file.read(folder / _HOOKS))]
    except OraclesError:
        return []


def update(folder: Path, wanted: Mapping[str, bytes]) -> Update:
    """Plan the steps that leave `wanted` in `folder`, and remove our other files.

    The record names a file before it is written, so that an update which fails halfway leaves
    nothing that the next one takes for the user's.
    """
    old_record = _read(folder / _RECORD)
    recorded = _parse(old_record)
    record = {name: _hash(data) for name, data in wanted.items()}
    steps, kept = [], []
    for name in sorted({*wanted, *recorded}):
        path, new = folder / name, wanted.get(name)
        old = _read(path)
        is_edited = old is not None and old != new and _hash(old) not in recorded.get(name, "")
        if is_edited or path.is_symlink():
            kept.append(path)
        elif old != new:
            steps.append(Step(path, old, new))

    if written := {name for name in wanted if record[name] not in recorded.get(name, "")}:
        both = {
            name: f"{recorded.get(name, '')} {record[name]}".strip() for name in sorted(written)
        }
        steps.insert(0, Step(folder / _RECORD, old_record, encode_json(recorded | both)))
        old_record = steps[0].new
    new_record = encode_json(dict(sorted(record.items()))) if record else None
    if new_record != old_record:
        steps.append(Step(folder / _RECORD, old_record, new_record))
    return Update(folder, tuple(steps), tuple(kept))


def _parse(record: bytes | None) -> dict[str, str]:
    """Return the hashes of each recorded file, ignoring a damaged record and escaping paths."""
    try:
        entries = dict(json.loads(record or b"{}").items())
    except (ValueError, AttributeError):
        return {}
    return {
        name: str(digest)
        for name, digest in entries.items()
        if name.isprintable() and {"", ".", ".."}.isdisjoint(name.split("/"))
    }


def _hash(data: bytes) -> str:
    # Git may change the line ends of a project's copy.
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise OraclesError(f"{path}: {error.strerror}; nothing was changed") from error


def _remove(path: Path, up_to: Path) -> None:
    try:
        path.unlink()
    except OSError as error:
        raise OraclesError(f"{path} could not be removed: {error.strerror}") from error
    _remove_empty(path.parent, up_to)


def _remove_empty(innermost: Path, up_to: Path) -> None:
    with contextlib.suppress(OSError):
        for folder in dirs.upwards(innermost, up_to):
            folder.rmdir()
