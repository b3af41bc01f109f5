"""Brings the copy up to date, touching only what differs."""

import contextlib
import json
import os
import shutil
import stat
import time
from collections.abc import Mapping
from pathlib import Path

import xxhash

from oracles.core.change import Source
from oracles.core.errors import OraclesError, OutOfTimeError
from oracles.system import files
from oracles.system.deadline import Deadline
from oracles.system.git import Git
from oracles.system.mirror.layout import survey

_MOST_BYTES = 2_000_000_000

_Entry = list[str]
"""The stamp of the live file that it came from, the hash of its content, and its own stamp."""


def update(
    root: Path,
    copy: Path,
    overrides: Mapping[str, Source | None],
    git: Git | None,
    deadline: Deadline,
) -> str:
    """Makes `copy` the work tree with `overrides` in place, and returns a hash of all of it."""
    record = copy.with_suffix(".json")
    try:
        layout = survey(root, copy, git)
        entries = _take_record(record, copy)
        wanted = {*layout.files, *overrides} - {p for p, source in overrides.items() if not source}
        links = {path: target for path, target in layout.links.items() if path not in overrides}
        for path in entries.keys() - wanted - links.keys():
            _remove(copy, path)
            del entries[path]

        size = 0
        for path in {os.path.dirname(path): path for path in wanted}.values():
            _make_way(copy, path)
        for path in wanted:
            if not deadline.remaining:
                record.write_text(json.dumps(entries))
                raise OutOfTimeError("the project could not be copied in time")
            entries[path] = _sync(root / path, copy / path, overrides.get(path), entries.get(path))
            size += os.lstat(copy / path).st_size
            if size > _MOST_BYTES:
                raise OraclesError(f"the project is over the limit of {_MOST_BYTES // 10**9} GB")
        for path, target in links.items():
            _make_way(copy, path)
            entries[path] = _link(copy / path, target)
        record.write_text(json.dumps(entries))
        installed = [files.stamp(folder) for folder in layout.environments]
    except OSError as error:
        raise OraclesError(f"the project could not be copied: {error}") from error
    hashes = sorted((path, entry[1]) for path, entry in entries.items())
    return xxhash.xxh3_128_hexdigest(json.dumps([hashes, installed]).encode())


def links(copy: Path) -> list[Path]:
    recorded = json.loads(copy.with_suffix(".json").read_bytes())
    return [
        copy / path
        for path, entry in recorded.items()
        if not entry[2] and (copy / path).is_symlink()
    ]


def _take_record(record: Path, copy: Path) -> dict[str, _Entry]:
    """The record is gone while the copy changes, so that one left half done is made anew."""
    try:
        recorded = json.loads(record.read_bytes()).items()
        entries = {path: [origin, content, stamp] for path, (origin, content, stamp) in recorded}
    except (OSError, ValueError, TypeError, AttributeError):
        entries = {}
        shutil.rmtree(copy, ignore_errors=True)
    record.unlink(missing_ok=True)
    copy.mkdir(exist_ok=True)
    return entries


def _sync(live: Path, copied: Path, override: Source | None, known: _Entry | None) -> _Entry:
    origin = "" if override else files.stamp(live, settled=True)
    intact = known if known and known[2] == files.stamp(copied) else None
    if intact and origin and intact[0] == origin:
        return intact
    if not override and live.stat().st_size > files.SIZE_LIMIT:
        return _link(copied, str(live))  # Data, rather than code.

    data = override.text.encode() if override else live.read_bytes()
    content = xxhash.xxh3_128_hexdigest(data)
    if not (intact and intact[1] == content):
        executable = live.exists() and live.stat().st_mode & stat.S_IXUSR
        _write(copied, data, 0o700 if executable else 0o600)
    return [origin, content, files.stamp(copied)]


def _write(copied: Path, data: bytes, mode: int) -> None:
    # Tools trust size and time, and mypy reads the time in whole seconds.
    moment = max(time.time(), copied.lstat().st_mtime + 1 if os.path.lexists(copied) else 0)
    clear(copied)
    with open(os.open(copied, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
        file.write(data)
    os.utime(copied, (moment, moment))


def _link(copied: Path, target: str) -> _Entry:
    if not (copied.is_symlink() and os.readlink(copied) == target):
        clear(copied)
        copied.symlink_to(target)
    # What a linked file holds decides results too.
    return ["", target + (files.stamp(Path(target)) if os.path.isfile(target) else ""), ""]


def _make_way(copy: Path, path: str) -> None:
    """Sees that `path` lies in real folders: a link on the way leads into the user's own files."""
    for parent in reversed(Path(path).parents[:-1]):
        folder = copy / parent
        if folder.is_symlink() or folder.is_file():
            folder.unlink()
        folder.mkdir(exist_ok=True)


def clear(copied: Path) -> None:
    if copied.is_dir() and not copied.is_symlink():
        shutil.rmtree(copied)
    else:
        copied.unlink(missing_ok=True)


def _remove(copy: Path, path: str) -> None:
    _make_way(copy, path)
    clear(copy / path)
    # An empty folder would still be a package to Python.
    with contextlib.suppress(OSError):
        for parent in Path(path).parents[:-1]:
            shutil.rmtree(copy / parent / "__pycache__", ignore_errors=True)
            (copy / parent).rmdir()
