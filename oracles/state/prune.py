"""Deletes old state and caches."""

import contextlib
import os
import shutil
import sqlite3
import time
from collections.abc import Mapping
from pathlib import Path

from oracles.state import event_log, ledger, loss_marker
from oracles.state.cache import digest
from oracles.state.database import Database
from oracles.system import dirs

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
    folder = dirs.private(dirs.private(dirs.cache(env)) / "trees" / digest(str(root)))
    (folder / "root").write_bytes(os.fsencode(root))
    os.utime(folder)
    return folder.resolve()


def prune(database: Database, env: Mapping[str, str]) -> None:
    """Delete what is over a week old or whose files are gone, then the oldest over each limit."""
    database.write(_prune_ledger)
    event_log.prune(env)
    now = time.time()
    with contextlib.suppress(OSError):
        for number, (used, folder) in enumerate(dirs.newest_first(dirs.cache(env) / "trees")):
            age = now - used
            crowded = number >= _MAX_TREES and age > _IN_USE_SECONDS
            if age > _KEPT_SECONDS or crowded or _is_orphaned(folder):
                shutil.rmtree(folder, ignore_errors=True)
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
