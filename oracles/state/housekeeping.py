"""Keeps our folders from growing for ever."""

import contextlib
import os
import shutil
import time
from collections.abc import Mapping
from pathlib import Path

from oracles.state.cache import digest
from oracles.system import folders

KEPT_SECONDS = 7 * 24 * 3600
_MOST_TREES = 8
_MOST_RESULTS = 2000
_IN_USE_SECONDS = 3600


def tree_folder(root: Path, env: Mapping[str, str]) -> Path:
    """The folder for a work tree's copies and tool caches. Asking for it keeps it for a week."""
    folder = folders.private(folders.private(folders.cache(env)) / "trees" / digest(str(root)))
    (folder / "root").write_bytes(os.fsencode(root))
    os.utime(folder)
    return folder.resolve()


def prune(env: Mapping[str, str]) -> None:
    with contextlib.suppress(OSError):
        for number, (age, folder) in enumerate(_newest_first(folders.cache(env) / "trees")):
            crowded = number >= _MOST_TREES and age > _IN_USE_SECONDS
            if age > KEPT_SECONDS or crowded or _is_orphaned(folder):
                shutil.rmtree(folder, ignore_errors=True)
        for parent in (folders.cache(env) / "results", folders.state(env) / "locks"):
            for number, (age, file) in enumerate(_newest_first(parent)):
                if age > KEPT_SECONDS or number >= _MOST_RESULTS:
                    file.unlink(missing_ok=True)


def _newest_first(parent: Path) -> list[tuple[float, Path]]:
    return sorted((time.time() - path.lstat().st_mtime, path) for path in parent.glob("*"))


def _is_orphaned(folder: Path) -> bool:
    root = (folder / "root").read_bytes() if (folder / "root").exists() else b""
    return bool(root) and not os.path.exists(root)
