"""The index as a whole: completing it, and its figures."""

import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass

from oracles.memory.index import catalogue, store, update, words
from oracles.memory.library import Library


@dataclass(frozen=True)
class Figures:
    documents: int
    chunks: int
    vectors: int
    """How many of the chunks have theirs."""
    model: str | None
    """`None` where search is by keyword alone."""
    language: str
    unreadable: Mapping[str, str]
    """By path, the reason."""


def figures(library: Library, env: Mapping[str, str]) -> Figures:
    """It loads no model."""

    def work(db: sqlite3.Connection) -> Figures:
        languages = catalogue.languages(db)
        return Figures(
            sum(languages.values()),
            db.execute("SELECT count(*) FROM chunks").fetchone()[0],
            0,
            None,
            " and ".join(words.NAMES[each] for each in languages),
            catalogue.unreadable(db, library),
        )

    return update.using(library, env, work)


def reindex(library: Library, env: Mapping[str, str]) -> list[str]:
    """Returns once everything is complete, with the lines to tell."""

    def doubt(db: sqlite3.Connection) -> None:
        store.verify(db)
        db.execute("DELETE FROM files")

    store.using(library.root, env, doubt)
    now = figures(library, env)
    skipped = [f"{path}: skipped, as {why}" for path, why in now.unreadable.items()]
    return [f"Indexed: documents {now.documents}, chunks {now.chunks}.", *skipped]
