"""What the index holds: its documents, their languages and types, and what it had to skip."""

import json
import os
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from oracles.core.change import replace_lone_surrogates
from oracles.documents.collection import Library
from oracles.documents.doc_types import Language
from oracles.memory.index import sources, update

_FLAGGED_STATES = ("draft", "archived", "superseded", "deprecated")


@dataclass(frozen=True)
class Card:
    """One document."""

    path: str
    record: int
    """Its line, if it is one of a file of JSON lines."""
    title: str
    type: str
    flags: tuple[str, ...]
    code: tuple[str, ...]
    """The globs of what it describes."""
    language: Language


def card(row: sqlite3.Row) -> Card:
    flags = [row["status"]] if row["status"] in _FLAGGED_STATES else []
    flags += ["expired"] if "" < row["expires"] < date.today().isoformat() else []
    about = (row["record"], row["title"], row["type"], tuple(flags))
    return Card(os.fsdecode(row["path"]), *about, tuple(json.loads(row["code"])), row["language"])


def type_named(text: str) -> str | None:
    return replace_lone_surrogates(text.strip().lower()) or None


def cards(library: Library, env: Mapping[str, str], type_: str = "") -> list[Card]:
    query = "SELECT * FROM documents WHERE :type IS NULL OR type = :type ORDER BY path, record"
    return update.using(
        library, env, lambda db: list(map(card, db.execute(query, {"type": type_named(type_)})))
    )


def languages(db: sqlite3.Connection) -> dict[Language, int]:
    """How many documents each has, the commonest first."""
    query = "SELECT language, count(*) FROM documents GROUP BY 1 ORDER BY 2 DESC, 1"
    return dict(db.execute(query).fetchall())


def types(db: sqlite3.Connection) -> list[str]:
    return [row[0] for row in db.execute("SELECT DISTINCT type FROM documents WHERE type > ''")]


def unreadable(db: sqlite3.Connection, library: Library) -> dict[str, str]:
    """What was skipped, and why."""
    rows = db.execute("SELECT path, problem FROM files WHERE problem IS NOT NULL")
    # The default vault need not exist, but a folder that the config names should.
    chosen = [library.vault] if library.settings.memory.vault.is_absolute() else []
    folders = (*chosen, *sources.source_folders(library))
    closed = (folder for folder in folders if not os.access(f"{folder}/.", os.R_OK))
    return {library.name(folder): "it is no folder that can be read" for folder in closed} | {
        os.fsdecode(path): problem for path, problem in rows
    }


def as_notices(skipped: Mapping[str, str]) -> list[str]:
    return [f"{path}: skipped, as {why}" for path, why in skipped.items()]
