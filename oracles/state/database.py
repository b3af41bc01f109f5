"""The SQLite file behind the ledger. It is disposable, so a corrupt file is recreated."""

import contextlib
import os
import re
import sqlite3
import threading
import zlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from oracles.system import dirs, files

T = TypeVar("T")

_SCHEMA = """
CREATE TABLE IF NOT EXISTS visits (
    session TEXT, root BLOB, repository BLOB, head TEXT, at REAL,
    PRIMARY KEY (session, root)
);
CREATE TABLE IF NOT EXISTS steps (
    session TEXT, repository BLOB, root BLOB, kind TEXT, at REAL, path BLOB,
    before_path BLOB, before TEXT, after_path BLOB, after TEXT, first_path BLOB, first TEXT
);
CREATE INDEX IF NOT EXISTS steps_of_file ON steps (session, root, path);
CREATE INDEX IF NOT EXISTS steps_by_time ON steps (root, at);
CREATE TABLE IF NOT EXISTS texts (id TEXT PRIMARY KEY, text BLOB);
CREATE TABLE IF NOT EXISTS programs (path BLOB, digest TEXT, PRIMARY KEY (path, digest));
CREATE TABLE IF NOT EXISTS said (
    session TEXT, kind TEXT, key TEXT, line BLOB, at REAL,
    PRIMARY KEY (session, kind, key)
);
CREATE TABLE IF NOT EXISTS findings (
    session TEXT, root BLOB, project BLOB, oracle TEXT, rule TEXT, path BLOB, kind TEXT,
    blocks INTEGER, tempo INTEGER, anchor TEXT, version TEXT, at REAL, fate TEXT, ended REAL
);
CREATE INDEX IF NOT EXISTS findings_of_session ON findings (session, root);
CREATE TABLE IF NOT EXISTS marks (
    session TEXT, call TEXT, root BLOB, mark TEXT, at REAL,
    PRIMARY KEY (session, call, root)
);
CREATE TABLE IF NOT EXISTS dirty (
    root BLOB, version TEXT, text BLOB, at REAL,
    PRIMARY KEY (root, version)
);
"""

_FILE_NAME = "ledger-4.sqlite"
"""Numbered with the schema, so that two installed versions never rebuild each other's."""
_VERSION = 1

_BUSY_SECONDS = 0.5
_MAX_IDLE = 4
_CORRUPT_CODES = {sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT}
_BAD_FORMAT = re.compile(r"no such (table|column)|table \w+ has |unsupported file|Could not decode")
"""SQLite has no specific error code for these."""


class CorruptStateError(Exception):
    """The file holds data that we did not write. The caller must recreate it."""


# SQLite's error message quotes a corrupt schema, and may then fail to decode.
_CORRUPT_ERRORS = (CorruptStateError, UnicodeDecodeError)
_STORAGE_ERRORS = (sqlite3.Error, OSError, *_CORRUPT_ERRORS)


class _IdleConnections:
    """Keeps connections to one file, since opening one costs as much as ten queries.

    They are dropped if anything else writes to it: their cached pages could hide damage.
    """

    def __init__(self) -> None:
        self._connections: list[tuple[sqlite3.Connection, int]] = []
        self._file = (Path(), "")
        self._lock = threading.Lock()

    def put(self, path: Path, connection: sqlite3.Connection, inode: int) -> None:
        with self._lock:
            if path != self._file[0] or len(self._connections) >= _MAX_IDLE:
                self._clear()
            self._connections.append((connection, inode))
            self._file = (path, files.stamp(path))

    def take(self, path: Path) -> tuple[sqlite3.Connection, int] | None:
        with self._lock:
            stamp = files.stamp(path)
            # One that was in use while the file was recreated still has the old one open.
            is_current = all(stamp.startswith(f"{inode}:") for _, inode in self._connections)
            if self._file != (path, stamp) or not is_current:
                self._clear()
            return self._connections.pop() if self._connections else None

    def _clear(self) -> None:
        while self._connections:
            self._connections.pop()[0].close()


_idle = _IdleConnections()


class Database:
    """Never raises a storage error: it falls back to memory, and sets `storage_error`."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self.storage_error: str | None = None
        self._path = dirs.child(dirs.state(env), _FILE_NAME)
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        self._lock = threading.RLock()

    def close(self) -> None:
        """Give the connection up, for the next call in this process to use."""
        with self._lock:
            if self._connection and not self.storage_error:
                _idle.put(self._path, self._connection, self._inode)
                self._connection = None
            self._disconnect()

    def read(self, query: str, *values: object) -> list[sqlite3.Row]:
        return self._use(lambda db: db.execute(query, values).fetchall())

    def write(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Do `work` in one transaction, or as part of the one that is open."""

        def atomically(db: sqlite3.Connection) -> T:
            if db.in_transaction:
                return work(db)
            db.execute("BEGIN IMMEDIATE")
            with db:
                return work(db)

        return self._use(atomically)

    def execute(self, statement: str, rows: Sequence[Sequence[object]]) -> None:
        """Run a writing statement once for each row of values."""
        if rows:
            self.write(lambda db: db.executemany(statement, rows))

    def try_write(self) -> None:
        """Take the lock that any write needs, and change nothing."""
        self.write(lambda db: db.execute("DELETE FROM said WHERE 0"))

    def recreate(self) -> None:
        """Replace the file with an empty one."""
        with self._lock:
            try:
                # Another hook may have hit the same corruption, and be using the new file by now.
                with contextlib.suppress(FileNotFoundError):
                    if self._path.stat().st_ino == self._inode:
                        self._path.unlink()
                self._disconnect()
                self._connect()
            except _STORAGE_ERRORS as error:
                self._fall_back(error)

    def _use(self, work: Callable[[sqlite3.Connection], T]) -> T:
        with self._lock:
            for may_recreate in (True, False):
                try:
                    return work(self._connect())
                except _STORAGE_ERRORS as error:
                    if not (may_recreate and _is_corruption(error)):
                        self._fall_back(error)
                        break
                    self.recreate()
            return work(self._connect())

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None and (idle := _idle.take(self._path)):
            self._connection, self._inode = idle
        if self._connection is None:
            dirs.private(self._path.parent)
            # Only for a new file: closing any descriptor of a database drops this process's locks.
            with contextlib.suppress(FileExistsError):
                os.close(os.open(self._path, os.O_CREAT | os.O_EXCL, 0o600))
            self._inode = self._path.stat().st_ino
            self._connection = _open(str(self._path))
        return self._connection

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _fall_back(self, error: Exception) -> None:
        self._disconnect()
        self.storage_error = (
            f"the state in {self._path.parent} cannot be used ({str(error) or 'it is damaged'}), "
            "so the end of the turn may miss an edit; check that folder"
        )
        self._connection = _open(":memory:")


def pack(text: str | None) -> bytes | None:
    return None if text is None else zlib.compress(text.encode(errors="surrogatepass"), level=1)


def unpack(packed: bytes | None) -> str | None:
    try:
        return zlib.decompress(packed).decode(errors="surrogatepass") if packed else None
    except (zlib.error, TypeError, UnicodeDecodeError) as error:
        raise CorruptStateError from error


def _is_corruption(error: Exception) -> bool:
    """Tell permanent damage from a temporary error, such as a lock or a full disk."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in _CORRUPT_CODES or isinstance(error, _CORRUPT_ERRORS):
        return True
    return bool(_BAD_FORMAT.match(str(error)))


def _open(name: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        name, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )
    try:
        connection.execute("PRAGMA synchronous = OFF")
        # The daemon keeps its connections, and each would grow to 2 MB.
        connection.execute("PRAGMA cache_size = 64")
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version not in (0, _VERSION):
            raise CorruptStateError
        if not version:
            setup = f"BEGIN IMMEDIATE; {_SCHEMA} PRAGMA user_version = {_VERSION}; COMMIT;"
            connection.executescript(f"PRAGMA auto_vacuum = FULL; {setup}")
    except _STORAGE_ERRORS:
        connection.close()
        raise
    return connection
