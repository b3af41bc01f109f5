"""Brings the copy up to date, touching only what differs."""

import contextlib
import json
import os
import shutil
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import xxhash

from oracles.core.change import Source
from oracles.core.errors import OraclesError, OutOfTimeError
from oracles.core.phrases import list_some
from oracles.git.baseline_tree.layout import CAP, Layout, survey
from oracles.git.repo import Git, common_folder
from oracles.system import files, safe_write
from oracles.system.deadline import Deadline

_MAX_BYTES = 2_000_000_000
_LONG_AGO = 400_000_000
_SEEN = ""
"""The record's key for a hash of the ignored files, as the tools last saw them."""

_Overrides = Mapping[str, Source | None]
_Entry = list[str]
"""The stamp of the live file that it came from, the hash of its content, and its own stamp."""


@contextlib.contextmanager
def synced(
    root: Path,
    copy: Path,
    overrides: _Overrides,
    git: Git | None,
    deadline: Deadline,
    *,
    with_bundles: bool = False,
) -> Iterator[tuple[str, str]]:
    """Sync `copy` to the work tree plus `overrides`. Yield its hash, and what was left out."""
    record = copy.with_suffix(".json")
    with contextlib.ExitStack() as stack:
        try:
            layout, entries = survey(root, copy, git, with_bundles), _take_record(record, copy)
            stack.callback(_finish, layout, entries, record)
            state = _update(layout, overrides, entries, deadline)
        except OSError as error:
            raise OraclesError(f"the project could not be copied: {error}") from error
        omitted = list_some(layout.left_out, 3)
        yield state, f"{omitted} (unreadable, or over the cap of {CAP})" if omitted else ""


def add_repository(copy: Path, git: Git) -> None:
    """Give the copy, while it is in use, a repository that borrows the real one's objects."""
    copy_git = replace(git, root=copy, index=None)
    object_format = git.run("rev-parse", "--show-object-format").decode().strip()
    copy_git.run("init", "--quiet", "--template=", f"--object-format={object_format}")
    objects = os.fsencode(common_folder(git.root) / "objects")
    safe_write.replace(copy / ".git/objects/info/alternates", objects, expected=None)
    if head := git.commit("HEAD"):
        references = git.run("for-each-ref", "--format=%(objectname) %(refname)")
        safe_write.replace(copy / ".git/packed-refs", references, expected=None)
        (copy / ".git/HEAD").write_text(f"{head}\n")
        copy_git.run("read-tree", head)


def _update(
    layout: Layout, overrides: _Overrides, entries: dict[str, _Entry], deadline: Deadline
) -> str:
    copy = layout.copy
    wanted = {*layout.project_files, *layout.ignored, *layout.links} - overrides.keys()
    wanted |= {path for path, source in overrides.items() if source}
    folders = layout.folders | {os.path.dirname(path) for path in wanted}
    folders |= {str(parent) for folder in folders for parent in Path(folder).parents}
    wanted -= folders
    if set(_sweep(copy, "", wanted, folders)) - entries.keys():  # A tool had added them.
        entries.pop(_SEEN, None)
    for path in entries.keys() - wanted - {_SEEN}:
        del entries[path]
    for folder in sorted(folders):
        (copy / folder).mkdir(exist_ok=True)

    size = 0
    for path in wanted:
        if not deadline.remaining:
            raise OutOfTimeError("the project could not be copied in time")
        if path in layout.links and path not in overrides:
            entries[path] = _link(copy / path, layout.links[path])
            continue
        entries[path] = _sync(path, layout, overrides.get(path), entries.get(path))
        size += files.size(copy / path)
        if size > _MAX_BYTES:
            raise OraclesError(f"the project is over the limit of {_MAX_BYTES // 10**9} GB")

    seen = ["", _hash(sorted((path, entries[path][1]) for path in wanted & layout.ignored)), ""]
    if entries.get(_SEEN) != seen:
        # Cargo overlooks a change to a file with an old time, and does not write again what a
        # build script wrote, unless the sources are newer than its last run.
        for path in wanted - layout.ignored - layout.links.keys():
            os.utime(copy / path, (max(time.time(), (copy / path).stat().st_mtime),) * 2)
            entries[path][2] = files.stamp(copy / path)
        entries[_SEEN] = seen
    hashes = sorted((path, entry[1]) for path, entry in entries.items())
    return _hash([hashes, [files.stamp(folder) for folder in layout.environments]])


def _hash(value: object) -> str:
    return xxhash.xxh3_128_hexdigest(json.dumps(value).encode())


def _take_record(record: Path, copy: Path) -> dict[str, _Entry]:
    """Read and delete the record, so that a copy left by an interrupted run is recreated."""
    try:
        recorded = json.loads(record.read_bytes()).items()
        entries = {path: [origin, content, stamp] for path, (origin, content, stamp) in recorded}
    except (OSError, ValueError, TypeError, AttributeError):
        entries = {}
        shutil.rmtree(copy, ignore_errors=True)
    record.unlink(missing_ok=True)
    copy.mkdir(exist_ok=True)
    return entries


def _finish(layout: Layout, entries: dict[str, _Entry], record: Path) -> None:
    """Remove the ignored files that could hold a secret which we recognise, and save the record."""
    shutil.rmtree(layout.copy / ".git", ignore_errors=True)
    for path in layout.ignored & entries.keys():
        copied = layout.copy / path
        if entries[path][2] != files.stamp(copied):
            entries.pop(_SEEN, None)
        # A tool may have replaced a folder with a link.
        is_inside = os.path.realpath(copied.parent) == str(copied.parent)
        if is_inside and files.size(copied) <= files.SIZE_LIMIT:
            with contextlib.suppress(OSError):
                copied.unlink()
    with contextlib.suppress(OSError):
        record.write_text(json.dumps(entries))


def _sweep(copy: Path, folder: str, wanted: set[str], folders: set[str]) -> Iterator[str]:
    """Remove and yield every unwanted path, including a link where a folder should be."""
    for entry in list(os.scandir(copy / folder)):
        path = folder + entry.name
        if path in folders and entry.is_dir(follow_symlinks=False):
            yield from _sweep(copy, f"{path}/", wanted, folders)
        elif path not in wanted:
            _clear(copy / path)
            yield path


def _sync(path: str, layout: Layout, override: Source | None, known: _Entry | None) -> _Entry:
    live, copied = layout.root / path, layout.copy / path
    live = live.resolve() if live.is_symlink() else live
    origin = "" if override else files.stamp(live, settled=True)
    intact = known if known and known[2] == files.stamp(copied) else None
    if intact and origin and intact[0] == origin:
        return intact

    data = override.text.encode() if override else live.read_bytes()
    content = xxhash.xxh3_128_hexdigest(data)
    if not (intact and intact[1] == content):
        # Tools trust size and time, and mypy reads the time in whole seconds.
        mtime = max(time.time(), copied.lstat().st_mtime + 1 if os.path.lexists(copied) else 0)
        if path in layout.ignored and not override:
            # It may have been built from the current code, so `make` must see it as out of date.
            mtime = _LONG_AGO + int(content[:7], 16)
        _clear(copied)
        # A deleted file has left no mode behind.
        is_program = os.access(live, os.X_OK) if live.exists() else data.startswith(b"#!")
        copied.touch(0o700 if is_program else 0o600, exist_ok=False)
        copied.write_bytes(data)
        os.utime(copied, (mtime, mtime))
    return [origin, content, files.stamp(copied)]


def _link(copied: Path, target: str) -> _Entry:
    if not (copied.is_symlink() and os.readlink(copied) == target):
        _clear(copied)
        copied.symlink_to(target)
    return ["", target, ""]


def _clear(copied: Path) -> None:
    if copied.is_dir() and not copied.is_symlink():
        shutil.rmtree(copied)
    else:
        copied.unlink(missing_ok=True)
