"""Per agent session: the files touched, their text before the first touch, and what was said."""

import hashlib
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from oracles.core.change import Change, Source
from oracles.core.errors import OraclesError
from oracles.core.rebase import rebase
from oracles.state import database
from oracles.state.cache import Cache, digest
from oracles.system import files, folders
from oracles.system.git import Git

T = TypeVar("T")

_KEPT_SECONDS = 7 * 24 * 3600
_SIZE_CAP = 200_000_000

_blob_texts: Cache[str] = Cache(capacity=8_000_000, weigh=len)


class Ledger:
    """Never raises for a fault of its storage: it carries on from memory, and sets `trouble`."""

    def __init__(self, session: str, env: Mapping[str, str]) -> None:
        self.trouble: str | None = None
        self.session = session
        self._env = env
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.Lock()

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def recall(self, root: Path, change: Change, git: Git | None) -> Change:
        """`change` with the file's first text, brought up to date with what others did to it."""
        known = change.before or change.after
        assert known
        row = self._use(
            lambda db: db.execute(
                "SELECT first_blob, first, left FROM files WHERE (session, root, path) = (?, ?, ?)",
                (self.session, os.fsencode(root), os.fsencode(known.path)),
            ).fetchone()
        )
        if row is None:
            return change
        blob, packed, left = row
        try:
            original = _blob_text(blob, git) if blob else _unpack(packed)
        except OraclesError:
            return change
        first = rebase(original, _unpack(left), change.before.text if change.before else None)
        return replace(change, first=None if first is None else Source(known.path, first))

    def record(self, root: Path, change: Change, git: Git | None) -> None:
        """Remembers the file's first text, and how the agent has left it."""
        known = change.after or change.before
        assert known
        blob = _blob_of(change.first.text, git) if change.first and git else None
        key = (self.session, os.fsencode(root), os.fsencode(known.path))
        texts = (blob, None if blob else _pack(change.first), _pack(change.after))
        self._use(
            lambda db: db.execute(
                "REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", (*key, *texts, time.time())
            )
        )

    def is_unsaid(self, message: str) -> bool:
        """True the first time that it is asked about a message in this agent session."""
        row = (self.session, digest(message), time.time())
        added = self._use(lambda db: db.execute("INSERT OR IGNORE INTO said VALUES (?, ?, ?)", row))
        return added.rowcount == 1

    def record_program(self, path: Path, text: str) -> None:
        """Remembers, for every agent session, that an agent wrote this runnable file."""
        row = (os.fsencode(path), digest(text))
        self._use(lambda db: db.execute("INSERT OR IGNORE INTO programs VALUES (?, ?)", row))

    def is_agents_program(self, program: Path) -> bool:
        path = program.resolve()
        query = "SELECT digest FROM programs WHERE path = ?"
        rows = self._use(lambda db: db.execute(query, (os.fsencode(path),)).fetchall())
        return bool(rows) and (digest(files.text_or_empty(path)),) in rows

    def prune(self) -> None:
        """Forgets what is over a week old or gone from the disk, then the oldest past the cap."""
        self._use(_prune)

    def _use(self, work: Callable[[sqlite3.Connection], T]) -> T:
        with self._lock:
            try:
                self._connection = self._connection or database.connect(self._env)
                return work(self._connection)
            except (sqlite3.Error, OSError) as error:
                database.discard_if_damaged(error, self._env)
                folder = folders.state(self._env)
                self.trouble = f"the state in {folder} cannot be used ({error}); check that folder"
                if self._connection:
                    self._connection.close()
                self._connection = database.in_memory()
                return work(self._connection)


def _prune(db: sqlite3.Connection) -> None:
    for table in ("files", "said"):
        recent = f"SELECT session FROM {table} GROUP BY session HAVING max(at) > ?"
        oldest = time.time() - _KEPT_SECONDS
        db.execute(f"DELETE FROM {table} WHERE session NOT IN ({recent})", (oldest,))
    for table, column in (("files", "root"), ("programs", "path")):
        for (path,) in db.execute(f"SELECT DISTINCT {column} FROM {table}").fetchall():
            if not os.path.exists(path):
                db.execute(f"DELETE FROM {table} WHERE {column} = ?", (path,))
    stalest = "SELECT session FROM files GROUP BY session ORDER BY max(at) LIMIT 1"
    while database.used_bytes(db) > _SIZE_CAP:
        if not db.execute(f"DELETE FROM files WHERE session = ({stalest})").rowcount:
            break


def _blob_of(text: str, git: Git) -> str | None:
    """The id under which git already holds exactly this text, if it does."""
    data = text.encode()
    blob = hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
    try:
        _blob_text(blob, git)
    except OraclesError:
        return None
    return blob


def _blob_text(blob: str, git: Git | None) -> str:
    if git is None:
        raise OraclesError("the repository is gone")
    key = digest(str(git.root), blob)
    return _blob_texts.get(key, lambda: git.contents([blob])[blob].decode(), git.deadline)


def _pack(source: Source | None) -> bytes | None:
    return zlib.compress(source.text.encode(), level=1) if source else None


def _unpack(packed: bytes | None) -> str | None:
    return zlib.decompress(packed).decode() if packed else None
