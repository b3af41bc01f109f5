"""The SQLite file behind the ledger. It is disposable, so what cannot be read is made anew."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path

from oracles.system import folders

_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (
    session TEXT, root BLOB, path BLOB,
    first_blob TEXT, first BLOB, left BLOB, at REAL,
    PRIMARY KEY (session, root, path)
);
CREATE TABLE IF NOT EXISTS said (
    session TEXT, key TEXT, at REAL,
    PRIMARY KEY (session, key)
);
CREATE TABLE IF NOT EXISTS programs (
    path BLOB, digest TEXT,
    PRIMARY KEY (path, digest)
);
"""

_FILE_NAME = "ledger-1.sqlite"
"""Numbered with the schema, so that two installed versions never rebuild each other's."""

_BUSY_SECONDS = 0.25
_DAMAGED = {sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT}


def connect(env: Mapping[str, str]) -> sqlite3.Connection:
    path = folders.private(folders.state(env)) / _FILE_NAME
    try:
        return _open(path)
    except sqlite3.DatabaseError as error:
        if not discard_if_damaged(error, env):
            raise
        return _open(path)


def in_memory() -> sqlite3.Connection:
    """A stand-in for one call, when the state folder cannot be used."""
    return _prepared(":memory:")


def discard_if_damaged(error: Exception, env: Mapping[str, str]) -> bool:
    if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGED:
        return False
    for suffix in ("", "-wal", "-shm"):
        with contextlib.suppress(OSError):
            (folders.state(env) / f"{_FILE_NAME}{suffix}").unlink()
    return True


@contextlib.contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def used_bytes(connection: sqlite3.Connection) -> int:
    pages, free, size = (
        connection.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return int((pages - free) * size)


def _open(path: Path) -> sqlite3.Connection:
    if not path.exists():
        # Not for an existing file: closing any descriptor drops this process's SQLite locks.
        with contextlib.suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
    return _prepared(str(path))


def _prepared(name: str) -> sqlite3.Connection:
    connection = sqlite3.connect(name, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        connection.executescript(f"PRAGMA synchronous = OFF; PRAGMA auto_vacuum = FULL; {_SCHEMA}")
    except sqlite3.Error:
        connection.close()
        raise
    return connection
