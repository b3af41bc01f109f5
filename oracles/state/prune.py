"""Deletes old state and caches."""

import contextlib
import os
import shutil
import sqlite3
import time
from collections.abc import Mapping
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.git import repo
from oracles.state import event_log, ledger, loss_marker
from oracles.state.cache import digest
from oracles.state.database import Database
from oracles.system import dirs, files, locks
from oracles.system.deadline import Deadline

_KEPT_SECONDS = event_log.KEPT_DAYS * event_log.DAY_SECONDS
_MAX_LEDGER_BYTES = 200_000_000
_MAX_TREES = 8
_MAX_RESULTS = 2000
_MAX_FINDINGS = 50_000
_IN_USE_SECONDS = 3600
_OWNERS = {"steps": "session", "said": "session", "findings": "session", "dirty": "root"}
"""A table's rows are kept together, until the newest with the same owner is too old."""


def tree_folder(root: Path, env: Mapping[str, str]) -> Path:
    """Return the folder for a work tree's copies and tool caches, and keep it another week."""
    folder = dirs.private(dirs.cache(env), "trees", digest(str(root)))
    (folder / "root").write_bytes(os.fsencode(root))
    os.utime(folder)
    return folder.resolve()


def build_folder(purpose: str, root: Path, env: Mapping[str, str]) -> Path:
    """Return a folder that all the work trees of a repository share, and keep it another week."""
    repository = repo.common_folder(root)
    name = f"{purpose}-{digest(str(repository))}"
    folder = dirs.private(dirs.cache(env), "builds", name)
    # Written once, so that its time is the folder's age.
    if not (folder / "root").exists():
        (folder / "root").write_bytes(os.fsencode(repository if repository.exists() else root))
    os.utime(folder)
    return folder.resolve()


def build_lock(folder: Path) -> str:
    """Name the lock whose holder may use a build folder, or delete it."""
    return f"build-{folder.name}"


def prune_folders(env: Mapping[str, str], build_gigabytes: float) -> None:
    """Delete the folders that are unused or orphaned, then the oldest over each limit."""
    now = time.time()
    with contextlib.suppress(OSError):
        for number, (used, folder) in enumerate(dirs.newest_first(dirs.cache(env) / "trees")):
            age = now - used
            crowded = number >= _MAX_TREES and age > _IN_USE_SECONDS
            if age > _KEPT_SECONDS or crowded or _is_orphaned(folder):
                shutil.rmtree(folder, ignore_errors=True)
    room = build_gigabytes * 10**9
    with contextlib.suppress(OSError):
        for used, folder in dirs.newest_first(dirs.cache(env) / "builds"):
            size = _size(folder)
            # A project that needs more than the limit starts over once a day, not at each ticket.
            crowded = size > room and not _is_from_today(folder)
            if now - used > _KEPT_SECONDS or crowded or _is_orphaned(folder):
                _remove_unless_in_use(folder, env)
            else:
                room -= size


def prune(database: Database, env: Mapping[str, str]) -> None:
    """Delete what is over a week old or whose files are gone, then the oldest over each limit."""
    database.write(_prune_ledger)
    event_log.prune(env)
    now = time.time()
    with contextlib.suppress(OSError):
        earlier = dirs.state(env) / loss_marker.EARLIER_LEDGER
        if now - earlier.stat().st_mtime > _KEPT_SECONDS:
            earlier.unlink()
    cache = dirs.cache(env)
    for parent in (cache / "results", cache / loss_marker.FOLDER, dirs.state(env) / "locks"):
        with contextlib.suppress(OSError):
            for number, (used, file) in enumerate(dirs.newest_first(parent)):
                if now - used > _KEPT_SECONDS or number >= _MAX_RESULTS:
                    file.unlink(missing_ok=True)


def _prune_ledger(db: sqlite3.Connection) -> None:
    oldest = time.time() - _KEPT_SECONDS
    for table, owner in _OWNERS.items():
        recent = f"SELECT {owner} FROM {table} GROUP BY {owner} HAVING max(at) > ?"
        db.execute(f"DELETE FROM {table} WHERE {owner} NOT IN ({recent})", (oldest,))
    newest = "SELECT rowid FROM findings ORDER BY rowid DESC LIMIT 1 OFFSET ?"
    db.execute(f"DELETE FROM findings WHERE rowid <= ({newest})", (_MAX_FINDINGS,))
    for table, column in (("dirty", "root"), ("programs", "path")):
        for (path,) in db.execute(f"SELECT DISTINCT {column} FROM {table}").fetchall():
            if not os.path.exists(path):
                db.execute(f"DELETE FROM {table} WHERE {column} = ?", (path,))
    for repository, root in db.execute("SELECT DISTINCT repository, root FROM steps").fetchall():
        if not os.path.exists(repository) and not os.path.exists(root):
            db.execute("DELETE FROM steps WHERE root = ?", (root,))
    idle = "at < ? AND session NOT IN (SELECT session FROM steps)"
    db.execute(f"DELETE FROM visits WHERE {idle}", (oldest,))
    db.execute(ledger.DELETE_UNUSED_TEXTS)
    pragmas = "pragma_page_count, pragma_freelist_count, pragma_page_size"
    used = f"SELECT (page_count - freelist_count) * page_size FROM {pragmas}"
    for table, owner in (("dirty", "root"), ("steps", "session")):
        stalest = f"SELECT {owner} FROM {table} GROUP BY {owner} ORDER BY max(at) LIMIT 1"
        while db.execute(used).fetchone()[0] > _MAX_LEDGER_BYTES:
            if not db.execute(f"DELETE FROM {table} WHERE {owner} = ({stalest})").rowcount:
                break
            db.execute(ledger.DELETE_UNUSED_TEXTS)


def _is_orphaned(folder: Path) -> bool:
    root = (folder / "root").read_bytes() if (folder / "root").exists() else b""
    return bool(root) and not os.path.exists(root)


def _size(folder: Path) -> int:
    walk = os.walk(folder)
    return sum(files.size(Path(parent, name)) for parent, _, names in walk for name in names)


def _is_from_today(folder: Path) -> bool:
    marker = folder / "root"
    return marker.exists() and time.time() - marker.stat().st_mtime < event_log.DAY_SECONDS


def _remove_unless_in_use(folder: Path, env: Mapping[str, str]) -> None:
    with (
        contextlib.suppress(OraclesError),
        locks.acquire_any([build_lock(folder)], env, Deadline().within(0)),
    ):
        shutil.rmtree(folder, ignore_errors=True)
