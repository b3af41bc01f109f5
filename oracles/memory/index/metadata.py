"""Query the index for its documents, their languages and types, and the files it skipped."""

import json
import os
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from oracles.core.change import replace_lone_surrogates
from oracles.documents import frontmatter
from oracles.documents.collection import Library
from oracles.documents.document import Document
from oracles.memory.index import sources, update
from oracles.memory.index.tokenize import Language


@dataclass(frozen=True)
class Card:
    """What the index knows about one document."""

    path: str
    record: int
    """Its number, if it is a record of a JSON file."""
    title: str
    type: str
    flags: tuple[str, ...]
    code: tuple[str, ...]
    """The globs of the code that it describes."""
    language: Language
    link: str
    successor: str
    project: str
    """Empty unless it is another project's."""
    opening: int
    """The chunk that sums it up."""


def card(row: sqlite3.Row) -> Card:
    flags = [] if row["status"] in ("", "accepted") else [row["status"]]
    if row["expires"] and row["expires"] < date.today().isoformat():
        flags.append("expired")
    return Card(
        path=os.fsdecode(row["path"]),
        record=row["record"],
        title=row["title"],
        type=row["type"],
        flags=tuple(flags),
        code=tuple(json.loads(row["code"])),
        language=row["language"],
        link=row["link"],
        successor=row["successor"],
        project=row["project"],
        opening=row["opening"],
    )


def normalise_type(text: str, library: Library) -> str | None:
    """Return the name that the index has for a type, such as `decision` for `Décision` or `ADR`."""
    written = replace_lone_surrogates(text.strip().lower())
    if not written:
        return None
    return Document("", frontmatter.render({"type": written}), library.vocabulary).type or written


def cards(library: Library, env: Mapping[str, str], type_: str = "") -> list[Card]:
    wanted = normalise_type(type_, library)
    found = update.using(library, env, lambda db: all_cards(db, library))
    return [card for card in found if wanted in (None, card.type)]


def all_cards(db: sqlite3.Connection, library: Library) -> list[Card]:
    found = map(card, db.execute("SELECT * FROM documents ORDER BY path, record"))
    return [card for card in found if not library.is_template(card.path)]


def languages(db: sqlite3.Connection) -> dict[Language, int]:
    """Count the documents in each language, most common first."""
    query = "SELECT language, count(*) FROM documents GROUP BY 1 ORDER BY 2 DESC, 1"
    return dict(db.execute(query).fetchall())


def types(db: sqlite3.Connection) -> list[str]:
    return [row[0] for row in db.execute("SELECT DISTINCT type FROM documents WHERE type > ''")]


def unreadable(db: sqlite3.Connection, library: Library) -> dict[str, str]:
    """Return why each skipped file or folder was skipped."""
    folders = sources.source_folders(library)
    # The default vault need not exist, but a folder that the config names should.
    if library.settings.memory.vault.is_absolute():
        folders.insert(0, library.vault)
    closed = [folder for folder in folders if not os.access(f"{folder}/.", os.R_OK)]
    skipped = {library.name(folder): "it is no folder that can be read" for folder in closed}
    rows = db.execute("SELECT path, problem FROM files WHERE problem IS NOT NULL")
    return skipped | {os.fsdecode(path): problem for path, problem in rows}


def as_notices(skipped: Mapping[str, str]) -> list[str]:
    return [f"{path}: skipped, as {why}" for path, why in skipped.items()]
