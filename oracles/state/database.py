"""The SQLite file behind the ledger. It is disposable, so what cannot be read is made anew."""

import contextlib
import os
import sqlite3
import threading
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from oracles.system import folders

T = TypeVar("T")

_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (
    session TEXT, root BLOB, path BLOB,
    first_path BLOB, first_blob TEXT, first BLOB, left BLOB, at REAL,
    PRIMARY KEY (session, root, path)
);
CREATE TABLE IF NOT EXISTS programs (path BLOB, digest TEXT, PRIMARY KEY (path, digest));
CREATE TABLE IF NOT EXISTS said (
    session TEXT, kind TEXT, key TEXT, line BLOB, at REAL,
    PRIMARY KEY (session, kind, key)
);
CREATE TABLE IF NOT EXISTS findings (
    session TEXT, root BLOB, key TEXT, oracle TEXT, rule TEXT, path BLOB,
    at REAL, fate TEXT, ended REAL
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

_FILE_NAME = "ledger-2.sqlite"
"""Numbered with the schema, so that two installed versions never rebuild each other's."""

_BUSY_SECONDS = 0.5
_DAMAGED = {sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT}


class Database:
    """Never raises for a fault of its storage: it carries on from memory, and sets `trouble`."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self.trouble: str | None = None
        self._path = folders.state(env) / _FILE_NAME
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.RLock()

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def read(self, query: str, *values: object) -> list[sqlite3.Row]:
        return self._use(lambda db: db.execute(query, values).fetchall())

    def write(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Does `work` in one transaction."""

        def atomically(db: sqlite3.Connection) -> T:
            db.execute("BEGIN IMMEDIATE")
            with db:
                return work(db)

        return self._use(atomically)

    def _use(self, work: Callable[[sqlite3.Connection], T]) -> T:
        with self._lock:
            try:
                self._connection = self._connection or self._connect()
                return work(self._connection)
            except (sqlite3.Error, OSError) as error:
                self._discard_if_damaged(error)
                self.close()
                self.trouble = (
                    f"the state in {self._path.parent} cannot be used ({error}), "
                    "so the end of the turn may miss an edit; check that folder"
                )
                self._connection = _prepared(":memory:")
                return work(self._connection)

    def _connect(self) -> sqlite3.Connection:
        folders.private(self._path.parent)
        try:
            return _open(self._path)
        except sqlite3.DatabaseError as error:
            if not self._discard_if_damaged(error):
                raise
            return _open(self._path)

    def _discard_if_damaged(self, error: Exception) -> bool:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGED:
            return False
        with contextlib.suppress(OSError):
            self._path.unlink()
        return True


def pack(text: str | None) -> bytes | None:
    return None if text is None else zlib.compress(text.encode(errors="surrogatepass"), level=1)


def unpack(packed: bytes | None) -> str | None:
    return zlib.decompress(packed).decode(errors="surrogatepass") if packed else None


def _open(path: Path) -> sqlite3.Connection:
    # Only for a new file: closing any descriptor of a database drops this process's locks on it.
    with contextlib.suppress(FileExistsError):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
    return _prepared(str(path))


def _prepared(name: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        name, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )
    try:
        connection.execute("PRAGMA synchronous = OFF")
        if not connection.execute("PRAGMA user_version").fetchone()[0]:
            setup = f"BEGIN IMMEDIATE; {_SCHEMA} PRAGMA user_version = 1; COMMIT;"
            connection.executescript(f"PRAGMA auto_vacuum = FULL; {setup}")
    except sqlite3.Error:
        connection.close()
        raise
    return connection
