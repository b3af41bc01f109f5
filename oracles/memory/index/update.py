"""Bring the index up to date with the files. Every use of the index does this first."""

import json
import os
import sqlite3
from bisect import bisect_right
from collections.abc import Callable, Mapping
from typing import TypeVar

from oracles.core.change import replace_lone_surrogates
from oracles.documents import doc_types
from oracles.documents.collection import Library
from oracles.documents.document import Document, Role, is_markdown
from oracles.git import repo
from oracles.memory.index import chunks, index_db, ingest, sources, tokenize
from oracles.memory.index.ingest import Entry
from oracles.state.cache import Cache, digest
from oracles.system import files
from oracles.system.deadline import Deadline

T = TypeVar("T")

JOURNAL = "journal"
SOURCE = "source"

_UNSEARCHED_KEYS = frozenset(
    {"title", "type", "status", "owner", "expires", "layout", "recalled", *chunks.SUMMARY_KEYS}
    | {"repository", "checkout"}
)

_project_names: Cache[str] = Cache(8, lambda _: 1)


def using(library: Library, env: Mapping[str, str], work: Callable[[sqlite3.Connection], T]) -> T:
    """Update the index to match the files, then run `work` on it."""

    def update_and_work(db: sqlite3.Connection) -> T:
        _synchronise(db, library, env)
        return work(db)

    return index_db.using(library.root, env, update_and_work)


def _synchronise(db: sqlite3.Connection, library: Library, env: Mapping[str, str]) -> None:
    settings = _settings(library)
    if db.execute("UPDATE version SET settings = ? WHERE settings != ?", (settings,) * 2).rowcount:
        forget_all(db)
    stamps = sources.stamps(library, env)
    listed = digest(repr(stamps))
    is_unchanged = db.execute("SELECT 1 FROM version WHERE listed = ?", (listed,)).fetchone()
    if is_unchanged and sources.UNSETTLED not in stamps.values():
        return
    rows = db.execute("SELECT path, stamp FROM files")
    known = {os.fsdecode(path): stamp for path, stamp in rows}
    for name in known.keys() - stamps.keys():
        _forget(db, os.fsencode(name))
    for name, stamp in sorted(stamps.items()):
        if stamp == sources.UNSETTLED or stamp != known.get(name):
            _index_file(db, name, stamp, library)
    db.execute("UPDATE version SET listed = ?", (listed,))


def _settings(library: Library) -> str:
    """Hash what changes the meaning of a file that has itself not changed."""
    config = repo.common_folder(library.root) / "config"
    key = digest(str(library.root), files.stamp(config), library.settings.memory.project)
    project = _project_names.get(key, lambda: library.project, Deadline())
    return digest(project, library.vocabulary.fingerprint, library.text(doc_types.FILE))


def forget_all(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM files")
    index_db.mark_changed(db)


def _forget(db: sqlite3.Connection, path: bytes) -> None:
    db.execute("DELETE FROM files WHERE path = ?", (path,))
    index_db.mark_changed(db)


def _index_file(db: sqlite3.Connection, name: str, stamp: int, library: Library) -> None:
    path, text, problem = os.fsencode(name), None, None
    try:
        text = None if sources.is_linked(name, library) else ingest.text_of(library.root / name)
    except files.UnreadableError as error:
        problem = str(error)
    hashed = digest(str(problem), str(text))
    touch = "UPDATE files SET stamp = ? WHERE path = ? AND hash = ?"
    if db.execute(touch, (stamp, path, hashed)).rowcount:
        return

    entries: list[Entry] = []
    if text is not None:
        entries, problem = ingest.entries(name, text, library.vocabulary)
    _forget(db, path)
    db.execute("INSERT INTO files VALUES (?, ?, ?, ?)", (path, stamp, hashed, problem))
    for entry in entries:
        _add(db, entry, library)


def _add(db: sqlite3.Connection, entry: Entry, library: Library) -> None:
    document, parts = entry.document, chunks.split(entry)
    language, type_ = tokenize.language_of(document.text), _type_of(document)
    rowid = _add_card(db, entry, language, library)

    def terms(text: str) -> str:
        return " ".join(tokenize.terms(text, language))

    # Only the folder and the file name distinguish one README from another.
    short_path = " ".join(os.path.splitext(document.path)[0].split("/")[-2:])
    title = terms(entry.title if entry.record else f"{entry.title} {short_path}")
    summary = terms(" ".join(map(document.front.text, chunks.SUMMARY_KEYS)))
    bodies = [terms(part.text) for part in parts]
    bodies[0] += f" {terms(_labels(document))}"
    headings = terms(" ".join(dict.fromkeys(part.heading for part in parts if part.trail)))
    insert = "INSERT INTO {} (rowid, title, headings, body) VALUES (?, ?, ?, ?)"
    columns = (f"{title} {summary}", headings, " ".join(bodies))
    db.execute(insert.format("document_terms"), (rowid, *columns))
    ids = []
    for part, body in zip(parts, bodies, strict=True):
        hashed = digest(entry.title, part.trail, part.text.strip())
        values = (rowid, hashed, part.heading, part.trail, part.start, part.text)
        ids.append(db.execute("INSERT INTO chunks VALUES (NULL, ?,?,?,?,?,?)", values).lastrowid)
        db.execute(insert.format("chunk_terms"), (ids[-1], title, terms(part.trail), body))

    opening = ids[chunks.opening(parts, document, library.types.get(type_) if type_ else None)]
    db.execute("UPDATE documents SET opening = ? WHERE id = ?", (opening, rowid))
    starts = [part.start for part in parts]
    if type_ != JOURNAL:
        for term, claim, line in chunks.definitions(entry, library.type_of(document)):
            chunk = opening if line is None else ids[max(0, bisect_right(starts, line) - 1)]
            db.execute("INSERT INTO definitions VALUES (?, ?, ?, ?)", (term, chunk, claim, line))


def _add_card(db: sqlite3.Connection, entry: Entry, language: str, library: Library) -> int | None:
    document, type_ = entry.document, _type_of(entry.document)
    row = {
        "path": os.fsencode(document.path),
        "record": entry.record,
        "title": entry.title,
        "type": type_,
        "expires": str(document.expires or ""),
        "language": language,
    }
    if type_ == SOURCE:
        row["link"] = document.front.text("link")
    else:
        row["status"] = document.status
        row["successor"] = replace_lone_surrogates(document.successor)
        row["project"] = library.other_project(document)[: ingest.MAX_LABEL_CHARS]
    # A rule's `paths` say where it applies, not what it describes.
    if document.role is not Role.RULE and type_ != JOURNAL and not row.get("project"):
        row["code"] = json.dumps(document.paths)
    marks = ", ".join("?" * len(row))
    insert = f"INSERT INTO documents ({', '.join(row)}) VALUES ({marks})"
    return db.execute(insert, list(row.values())).lastrowid


def _type_of(document: Document) -> str:
    if not is_markdown(document.path):
        return SOURCE
    return document.type or ("module" if document.role is Role.MODULE else "")


def _labels(document: Document) -> str:
    """Return the other frontmatter values, such as tags, aliases and ticket keys."""
    keys = (key for key in document.front.fields if key not in _UNSEARCHED_KEYS)
    if document.type == SOURCE:
        keys = (key for key in keys if key not in ("link", "state"))
    return " ".join(word for key in keys for word in document.front.words(key))
