"""Brings the index up to date with the files, which every use of it does first."""

import json
import os
import sqlite3
from bisect import bisect_right
from collections.abc import Callable, Mapping
from typing import TypeVar

from oracles.documents.collection import Library
from oracles.documents.document import Document, Role
from oracles.memory.index import chunks, index_db, ingest, sources, tokenize
from oracles.memory.index.ingest import Entry
from oracles.state.cache import digest
from oracles.system.files import UnreadableError

T = TypeVar("T")

JOURNAL = "journal"

_UNSEARCHED_KEYS = frozenset(
    {"title", "type", "status", "owner", "expires", "layout", "recalled", *chunks.SUMMARY_KEYS}
)


def using(library: Library, env: Mapping[str, str], work: Callable[[sqlite3.Connection], T]) -> T:
    """Does `work` on an index that holds these files, as they are now, and no others."""

    def afresh(db: sqlite3.Connection) -> T:
        _synchronise(db, library)
        return work(db)

    return index_db.using(library.root, env, afresh)


def _synchronise(db: sqlite3.Connection, library: Library) -> None:
    now = sources.stamps(library)
    listed = digest(repr(now))
    is_as_last_time = db.execute("SELECT 1 FROM version WHERE listed = ?", (listed,)).fetchone()
    if is_as_last_time and sources.UNSETTLED not in now.values():
        return
    known = {
        os.fsdecode(path): stamp for path, stamp in db.execute("SELECT path, stamp FROM files")
    }
    for name in known.keys() - now.keys():
        _forget(db, os.fsencode(name))
    for name in sorted(n for n, at in now.items() if at == sources.UNSETTLED or at != known.get(n)):
        _read(db, name, now[name], library)
    db.execute("UPDATE version SET listed = ?", (listed,))


def _forget(db: sqlite3.Connection, path: bytes) -> None:
    db.execute("DELETE FROM files WHERE path = ?", (path,))
    index_db.mark_changed(db)


def _read(db: sqlite3.Connection, name: str, stamp: int, library: Library) -> None:
    path, text, problem = os.fsencode(name), None, None
    try:
        text = None if sources.is_linked(name, library) else ingest.text_of(library.root / name)
    except UnreadableError as error:
        problem = str(error)
    hashed = digest(str(problem), str(text))
    touch = "UPDATE files SET stamp = ? WHERE path = ? AND hash = ?"
    if db.execute(touch, (stamp, path, hashed)).rowcount:
        return

    entries, problem = ([], problem) if text is None else ingest.entries(name, text)
    _forget(db, path)
    db.execute("INSERT INTO files VALUES (?, ?, ?, ?)", (path, stamp, hashed, problem))
    for entry in entries:
        _add(db, entry, library)


def _add(db: sqlite3.Connection, entry: Entry, library: Library) -> None:
    document, parts = entry.document, chunks.split(entry)
    language, type_ = tokenize.language_of(document.text), _type_of(document)
    row = (os.fsencode(document.path), entry.record, entry.title, type_)
    state = (document.front.text("status").lower(), str(document.expires or ""))
    # A rule's `paths` say where it applies, not what it describes.
    code = () if document.role is Role.RULE or type_ == JOURNAL else document.paths
    owner = db.execute(
        "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
        (*row, *state, json.dumps(code), language),
    ).lastrowid

    def terms(text: str) -> str:
        return " ".join(tokenize.terms(text, language))

    title = terms(entry.title if entry.record else f"{entry.title} {_place(document)}")
    summary = terms(" ".join(map(document.front.text, chunks.SUMMARY_KEYS)))
    bodies = [terms(part.text) for part in parts]
    bodies[0] += f" {terms(_labels(document))}"
    headings = terms(" ".join(dict.fromkeys(part.heading for part in parts if part.trail)))
    fill = "INSERT INTO {} (rowid, title, headings, body) VALUES (?, ?, ?, ?)"
    db.execute(
        fill.format("document_terms"), (owner, f"{title} {summary}", headings, " ".join(bodies))
    )
    ids = []
    for part, body in zip(parts, bodies, strict=True):
        hashed = digest(entry.title, part.trail, part.text)
        values = (owner, hashed, part.heading, part.trail, part.start, part.text)
        ids.append(db.execute("INSERT INTO chunks VALUES (NULL, ?,?,?,?,?,?)", values).lastrowid)
        db.execute(fill.format("chunk_terms"), (ids[-1], title, terms(part.trail), body))

    starts = [part.start for part in parts]
    defined = () if type_ == JOURNAL else chunks.definitions(entry, library.type_of(document))
    db.executemany(
        "INSERT INTO definitions VALUES (?, ?, ?, ?)",
        (
            (term, ids[max(0, bisect_right(starts, at) - 1)], claim, at)
            for term, claim, at in defined
        ),
    )


def _type_of(document: Document) -> str:
    if isinstance(document, ingest.PlainText):
        return "source"
    return document.type or ("module" if document.role is Role.MODULE else "")


def _place(document: Document) -> str:
    """Its name and its folder's, which is all that tells one README from another."""
    return " ".join(os.path.splitext(document.path)[0].split("/")[-2:])


def _labels(document: Document) -> str:
    """Tags, aliases, ticket keys: whatever else the frontmatter says."""
    keys = (key for key in document.front.fields if key not in _UNSEARCHED_KEYS)
    return " ".join(word for key in keys for word in document.front.words(key))
