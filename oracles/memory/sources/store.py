"""Keep a scope's records and how far each feed was read, and write its item files from them."""

import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from oracles.memory.sources import cache, item_text
from oracles.memory.sources.base import Comment, Item, Record
from oracles.system import files

_FILE_NAME = ".records-1.sqlite"
"""Raise the number when the schema, the item files or the masking change."""

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS records (
    feed TEXT, id TEXT, file TEXT, updated REAL, version TEXT, is_unseen INTEGER,
    kind TEXT, key TEXT COLLATE NOCASE, link TEXT, content TEXT, PRIMARY KEY (feed, id)
);
CREATE INDEX IF NOT EXISTS records_by_file ON records (file, kind);
CREATE INDEX IF NOT EXISTS records_by_date ON records (feed, updated, id, is_unseen);
CREATE INDEX IF NOT EXISTS records_by_key ON records (key);
CREATE INDEX IF NOT EXISTS records_by_link ON records (link);
CREATE TABLE IF NOT EXISTS bookmarks (feed TEXT PRIMARY KEY, fields TEXT);
"""


@dataclass
class Bookmark:
    """How far a feed was read."""

    cursor: float = 0
    """All that was updated before this time is in the store."""
    listed_at: float = 0
    """When the last complete, full listing started."""
    since: float = 0
    started: float = 0
    following: str = ""
    """The last three describe a listing that is under way, unless this is empty."""


class Store:
    def __init__(self, db: sqlite3.Connection, folder: Path) -> None:
        self._db = db
        self._folder = folder
        self._stale: set[str] = set()
        self.written: set[str] = set()
        self.removed: set[str] = set()

    def bookmark(self, feed: str) -> Bookmark:
        row = self._db.execute("SELECT fields FROM bookmarks WHERE feed = ?", (feed,)).fetchone()
        return Bookmark(**json.loads(row[0])) if row else Bookmark()

    def set_bookmark(self, feed: str, bookmark: Bookmark) -> None:
        self._db.execute("REPLACE INTO bookmarks VALUES (?, ?)", (feed, json.dumps(vars(bookmark))))
        self.commit()

    def distrust(self) -> None:
        """Have every record listed and loaded again."""
        self._db.execute("UPDATE records SET version = ''")
        self._db.execute("DELETE FROM bookmarks")

    def expect(self, feed: str, since: float) -> None:
        """Mark the records that a listing from `since` should have, until it shows them."""
        query = "UPDATE records SET is_unseen = 1 WHERE feed = ? AND updated >= ?"
        self._db.execute(query, (feed, since))

    def unseen(self, feed: str) -> list[str]:
        query = "SELECT id FROM records WHERE feed = ? AND is_unseen"
        return [id_ for (id_,) in self._db.execute(query, (feed,))]

    def dates(self, feed: str) -> dict[str, float]:
        query = "SELECT id, updated FROM records WHERE feed = ? ORDER BY updated"
        return dict(self._db.execute(query, (feed,)))

    def put(self, feed: str, record: Record) -> None:
        """Load a record, unless this version of it is here."""
        touch = "UPDATE records SET is_unseen = 0, updated = ? WHERE (feed, id, version) = (?,?,?)"
        values = (record.updated, feed, record.id, record.version)
        if record.version and self._db.execute(touch, values).rowcount:
            return
        loaded = record.load()
        content = item_text.masked(loaded) if loaded else None
        file = file_name(record.item)
        self._stale.add(file)
        about = (feed, record.id, file, record.updated, record.version, type(content).__name__)
        names = (content.key or None, content.link) if isinstance(content, Item) else (None, None)
        text = json.dumps(asdict(content)) if content else None
        self._db.execute(
            "REPLACE INTO records VALUES (?,?,?,?,?,0,?,?,?,?)", (*about, *names, text)
        )

    def keep(self, feed: str, id_: str) -> None:
        self._db.execute("UPDATE records SET is_unseen = 0 WHERE (feed, id) = (?, ?)", (feed, id_))

    def remove(self, feed: str, id_: str) -> None:
        """Remove a record and, if it is an item, its comments."""
        query = "SELECT file FROM records WHERE (feed, id) = (?, ?)"
        (file,) = self._db.execute(query, (feed, id_)).fetchone()
        self._stale.add(file)
        self._db.execute("DELETE FROM records WHERE (feed, id) = (?, ?)", (feed, id_))
        if not self.item("file", file):
            self._db.execute("DELETE FROM records WHERE file = ? AND kind = 'Comment'", (file,))

    def commit(self) -> None:
        """Write the files first: if that is cut short, their records are simply loaded again."""
        for name in self._stale:
            self._write(name)
        self._stale.clear()
        self._db.commit()

    def repair(self) -> int:
        """Restore the files that are missing, remove the strays, and count the items."""
        query = "SELECT file FROM records WHERE kind = 'Item'"
        wanted = {file for (file,) in self._db.execute(query)}
        present = {name for name in os.listdir(self._folder) if name.endswith(".md")}
        # With no record at all, the files may be the only good copy.
        self._stale |= wanted ^ present if wanted else set()
        self.commit()
        return len(wanted)

    def item(self, column: Literal["file", "key", "link"], value: str) -> Item | None:
        query = f"SELECT content FROM records WHERE {column} = ? AND kind = 'Item' ORDER BY updated"
        rows = self._db.execute(query, (value,)).fetchall()
        if not rows:
            return None
        fields = json.loads(rows[-1][0])
        return Item(**fields | {"comments": [Comment(**row) for row in fields["comments"]]})

    def _write(self, name: str) -> None:
        file = self._folder / name
        if item := self.item("file", name):
            query = "SELECT content FROM records WHERE file = ? AND kind = 'Comment' ORDER BY id"
            comments = [Comment(**json.loads(row)) for (row,) in self._db.execute(query, (name,))]
            text = item_text.render(item, comments)
            if text != files.text_or_empty(file):
                cache.write(file, text)
                self.written.add(name)
        elif file.exists():
            file.unlink()
            self.written.discard(name)
            self.removed.add(name)


@contextmanager
def opened(folder: Path) -> Iterator[Store]:
    """Open the store of a folder whose lock we hold. What was loaded is kept, however it ends."""
    with closing(sqlite3.connect(folder / _FILE_NAME)) as db:
        db.executescript(_SCHEMA)
        store = Store(db, folder)
        try:
            yield store
        finally:
            store.commit()


def discard(folder: Path) -> None:
    """Delete a damaged store. The item files stay until they have been fetched again."""
    for file in folder.glob(f"{_FILE_NAME}*"):
        file.unlink()


def file_name(item: str) -> str:
    return re.sub(r"[^\w-]", "-", item, flags=re.ASCII)[:100] + ".md"
