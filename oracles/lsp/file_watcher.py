"""Detects file changes under a server's root.

Servers do not watch the disk themselves. File system events would arrive a moment late, which is
enough for a stale answer, so this scans the disk before every query.
"""

import os
import re
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from oracles.system.files import text_or_empty

_SKIPPED_FOLDERS = (
    *("node_modules", "__pycache__", "site-packages", ".git", ".claude", ".cache", ".*_cache"),
    *(".venv", "venv", ".tox", ".nox", ".next", ".nuxt", ".turbo", ".yarn", ".direnv"),
)
_INSTALLED = (
    *(".venv/lib/python*/site-packages", "venv/lib/python*/site-packages"),
    *("node_modules/.package-lock.json", "node_modules/.modules.yaml", "node_modules/.yarn-*"),
    "node_modules/.bin",
)
_VERSION_LINE = re.compile(r'^\s*"?version"?\s*[:=].*', re.MULTILINE)
_TICK_NANOSECONDS = 20_000_000
"""The kernel may give two changes within this time the same stamp."""

_Stamp = tuple[int, int, int, int | None]
"""Inode, size and ctime, plus a content hash if the file is too fresh for those to be reliable."""


@dataclass(frozen=True)
class Changes:
    created: list[Path]
    changed: list[Path]
    deleted: list[Path]
    reconfigured: bool
    """A config changed or packages were installed, which no server follows reliably."""


class FileWatcher:
    def __init__(self, root: Path, suffixes: Sequence[str], configs: Sequence[str]) -> None:
        self._root = root
        self._suffixes = tuple(suffixes)
        self._configs = configs
        self._listings: dict[str, tuple[int, list[str], list[str]]] = {}
        self._stamps, self._installed = self._scan(), self._scan_packages()
        self._settings = {path: _settings(path) for path in self._configs_among(self._stamps)}

    def changes(self) -> Changes:
        """Return the changes since the last call."""
        old, new = self._stamps, self._scan()
        installed = self._scan_packages()
        created, deleted = new.keys() - old.keys(), old.keys() - new.keys()
        changed = {path for path, stamp in new.items() if old.get(path, stamp) != stamp}
        configs = self._configs_among(created | changed | deleted)
        settings = {path: _settings(path) for path in configs}
        rewritten = any(self._settings.get(path, "") != text for path, text in settings.items())
        reconfigured = rewritten or installed != self._installed
        self._settings |= settings
        self._stamps, self._installed = new, installed
        if created or deleted:
            # ty finds no module in a new package unless the folder is reported too.
            before, after = _folders_of(old), _folders_of(new)
            top = {str(folder) for folder in (self._root, *self._root.parents)}
            created, deleted = created | (after - before - top), deleted | (before - after - top)
        return Changes(_paths(created), _paths(changed), _paths(deleted), reconfigured)

    def _scan(self) -> dict[str, _Stamp]:
        stamps: dict[str, _Stamp] = {}
        fresh_after = time.time_ns() - _TICK_NANOSECONDS
        folders = [str(self._root)]
        for folder in folders:
            files, children = self._list(folder, fresh_after)
            folders += children
            for file in files:
                try:
                    status = os.stat(file)
                    fresh = status.st_ctime_ns > fresh_after
                    content = hash(Path(file).read_bytes()) if fresh else None
                except OSError:
                    continue
                stamps[file] = (status.st_ino, status.st_size, status.st_ctime_ns, content)
        return stamps

    def _list(self, folder: str, fresh_after: int) -> tuple[list[str], list[str]]:
        """Return the relevant files in a folder, and the subfolders to scan."""
        try:
            changed = os.stat(folder).st_ctime_ns
            known = self._listings.get(folder)
            if known and known[0] == changed:
                return known[1:]
            entries = list(os.scandir(folder))
        except OSError:
            return [], []
        files, children = [], []
        for entry in entries:
            is_relevant = entry.name.endswith(self._suffixes) or self._is_config(entry.name)
            if is_relevant and entry.is_file():
                files.append(entry.path)
            elif entry.is_dir(follow_symlinks=False) and not _is_skipped(entry):
                children.append(entry.path)
        self._listings[folder] = (changed if changed < fresh_after else 0, files, children)
        return files, children

    def _scan_packages(self) -> list[int]:
        return [path.lstat().st_mtime_ns for name in _INSTALLED for path in self._root.glob(name)]

    def _configs_among(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if self._is_config(os.path.basename(path))]

    def _is_config(self, name: str) -> bool:
        return any(fnmatchcase(name, config) for config in self._configs)


def _is_skipped(folder: os.DirEntry[str]) -> bool:
    if folder.name == "target":
        return os.path.exists(os.path.join(folder.path, "../Cargo.toml"))
    if any(fnmatchcase(folder.name, name) for name in _SKIPPED_FOLDERS):
        return True
    return os.path.exists(os.path.join(folder.path, "pyvenv.cfg"))


def _settings(config: str) -> str:
    """Read a config without its version number, since a release is not worth a restart."""
    return _VERSION_LINE.sub("", text_or_empty(Path(config)), count=1)


def _folders_of(files: Iterable[str]) -> set[str]:
    parents = map(Path, set(map(os.path.dirname, files)))
    return {str(folder) for parent in parents for folder in (parent, *parent.parents)}


def _paths(names: Iterable[str]) -> list[Path]:
    return [Path(name) for name in sorted(names)]
