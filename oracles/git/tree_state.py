"""Describes how a work tree differs from a commit, to tell when anything in it has changed."""

import hashlib
import os
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from oracles.git import diffs, git_status
from oracles.git.baseline_tree import layout
from oracles.git.repo import Git
from oracles.system import dirs, files

_MAX_HASHED_FILES = 2000
_MAX_IGNORED_FILES = 2000


@dataclass(frozen=True)
class TreeState:
    versions: dict[str, str]
    """An id of each changed file's content, which committing it keeps. Empty for a deleted file."""
    added: set[str]
    ignored: list[str]
    """Stamps of the ignored inputs and the installed packages."""


def since(git: Git, commit: str | None) -> TreeState:
    status = git_status.status(git, with_ignored=True)
    versions: dict[str, str] = {}
    original: dict[str, str] = {}
    if status.head and status.head != commit:
        for old, new in diffs.between(git, commit and git.commit(commit), status.head):
            path = diffs.path_of((old, new))
            original[path], versions[path] = ((side and side.blob) or "" for side in (old, new))
    is_small = len(status.dirty) <= _MAX_HASHED_FILES
    for path, entry in status.dirty.items():
        original.setdefault(path, entry.committed or "")
        file = git.root / path
        stamp = files.stamp(file)
        is_read = stamp and is_small and files.size(file) <= files.SIZE_LIMIT
        versions[path] = _blob_id(file, stamp) if is_read else stamp
    versions = {path: version for path, version in versions.items() if version != original[path]}
    inputs = [git.root / path for path in status.ignored if not layout.is_output(path)]
    stamps = [stamp for path in inputs for stamp in _stamps(path)]
    return TreeState(versions, {path for path in versions if not original[path]}, stamps)


def _stamps(path: Path) -> list[str]:
    if path.name == "node_modules":
        # Not the folder's own stamp, since tools keep their caches in it.
        packages = [*path.glob("[!.]*"), *path.glob(".*-lock.json"), path / ".modules.yaml"]
        return list(map(files.stamp, sorted(packages)))
    if folders := dirs.site_packages(path):
        return list(map(files.stamp, folders))
    if not path.is_dir():
        return [files.stamp(path)]
    found = (Path(parent, name) for parent, _, names in os.walk(path) for name in names)
    inside = islice(found, _MAX_IGNORED_FILES)
    return [files.stamp(file) for file in inside if not layout.is_output(file.name)]


@lru_cache(maxsize=2 * _MAX_HASHED_FILES)
def _blob_id(file: Path, stamp: str) -> str:
    """Return the id that git would give the file, unless it has a filter."""
    try:
        data = files.head(file, files.SIZE_LIMIT) or b""
    except files.UnreadableError:
        return stamp
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()
