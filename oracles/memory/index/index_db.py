"""The SQLite file. One process uses it at a time, so a damaged one can simply be removed."""

import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from oracles.core.errors import OraclesError
from oracles.state import prune
from oracles.state.cache import digest
from oracles.system import locks
from oracles.system.deadline import Deadline

T = TypeVar("T")

_FILE_NAME = "memory-5.sqlite"
"""Raise the number when the schema, the tokenizer or the masking changes."""

_SCHEMA = """
BEGIN;
CREATE TABLE files (path BLOB PRIMARY KEY, stamp INTEGER, hash TEXT, problem TEXT) WITHOUT ROWID;
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB REFERENCES files ON DELETE CASCADE,
    record INTEGER, title TEXT, type TEXT, expires TEXT, language TEXT, opening INTEGER,
    status TEXT DEFAULT '', successor TEXT DEFAULT '', project TEXT DEFAULT '',
    link TEXT DEFAULT '', code TEXT DEFAULT '[]'
);
CREATE TABLE chunks (
    id INTEGER PRIMARY KEY AUTOINCREMENT, document INTEGER REFERENCES documents ON DELETE CASCADE,
    hash TEXT, heading TEXT, trail TEXT, start INTEGER, text TEXT
);
CREATE TABLE definitions (
    term TEXT, chunk INTEGER REFERENCES chunks ON DELETE CASCADE, claim INTEGER, line INTEGER
);
CREATE TABLE vectors (model TEXT, hash TEXT, windows BLOB, PRIMARY KEY (model, hash));
CREATE TABLE failures (model TEXT PRIMARY KEY, reason TEXT);
CREATE TABLE version AS SELECT hex(randomblob(16)) AS token, '' AS listed, '' AS settings;
CREATE INDEX documents_by_path ON documents (path);
CREATE INDEX documents_by_language ON documents (language);
CREATE INDEX documents_by_type ON documents (type);
CREATE INDEX chunks_by_document ON chunks (document, hash);
CREATE INDEX definitions_by_term ON definitions (term);
CREATE INDEX definitions_by_chunk ON definitions (chunk);

CREATE VIRTUAL TABLE document_terms
    USING fts5(title, headings, body, tokenize="ascii tokenchars _");
CREATE VIRTUAL TABLE chunk_terms
    USING fts5(title, headings, body, tokenize="ascii tokenchars _");
CREATE TRIGGER forget_document AFTER DELETE ON documents
    BEGIN DELETE FROM document_terms WHERE rowid = old.id; END;
CREATE TRIGGER forget_chunk AFTER DELETE ON chunks
    BEGIN DELETE FROM chunk_terms WHERE rowid = old.id; END;
PRAGMA user_version = 1;
COMMIT;
"""


def using(root: Path, env: Mapping[str, str], work: Callable[[sqlite3.Connection], T]) -> T:
    """Run `work` in one transaction. If the file is damaged, recreate it and run `work` again."""
    with locks.acquire_any([f"memory-{digest(str(root))}"], env, Deadline()):
        try:
            file = prune.tree_folder(root, env) / _FILE_NAME
            try:
                return _attempt(file, work)
            except (sqlite3.DatabaseError, UnicodeDecodeError):
                file.unlink(missing_ok=True)
                Path(f"{file}-journal").unlink(missing_ok=True)
                return _attempt(file, work)
        except (OSError, sqlite3.OperationalError) as error:
            raise OraclesError(f"the index cannot be kept in the cache folder: {error}") from error


def version(db: sqlite3.Connection) -> str:
    """Return a token that changes with the chunks and vectors, to key in-memory caches."""
    return str(db.execute("SELECT max(token) FROM version").fetchone()[0])


def mark_changed(db: sqlite3.Connection) -> None:
    db.execute("UPDATE version SET token = hex(randomblob(16)), listed = ''")


def verify(db: sqlite3.Connection) -> None:
    """Raise if the index is damaged, even where no search has read yet."""
    if db.execute("PRAGMA quick_check").fetchone()[0] != "ok":
        raise sqlite3.DatabaseError("the index is damaged")
    for table in ("document_terms", "chunk_terms"):
        db.execute(f"INSERT INTO {table} ({table}) VALUES ('integrity-check')")


def _attempt(file: Path, work: Callable[[sqlite3.Connection], T]) -> T:
    file.touch(mode=0o600)
    with closing(sqlite3.connect(file)) as db:
        db.row_factory = sqlite3.Row
        db.executescript("PRAGMA synchronous = OFF; PRAGMA foreign_keys = ON;")
        if not db.execute("PRAGMA user_version").fetchone()[0]:
            db.executescript(_SCHEMA)
        with db:
            return work(db)
