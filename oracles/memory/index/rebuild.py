"""Rebuild the whole index, and report its size."""

import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass

from oracles.documents.collection import Library
from oracles.memory.index import embeddings, index_db, metadata, models, sources, tokenize, update


@dataclass(frozen=True)
class Figures:
    documents: int
    chunks: int
    vectors: int
    """The number of chunks that have vectors."""
    model: str | None
    """`None` where search is by keyword alone."""
    language: str
    unreadable: Mapping[str, str]
    """Why each path was skipped."""


def figures(library: Library, env: Mapping[str, str]) -> Figures:
    """Describe the index without loading a model."""

    def work(db: sqlite3.Connection) -> Figures:
        languages, semantic = metadata.languages(db), embeddings.state(db, library)
        return Figures(
            len(metadata.all_cards(db, library)),
            db.execute("SELECT count(*) FROM chunks").fetchone()[0],
            semantic.built,
            str(semantic.model) if semantic.model else None,
            tokenize.language_names(languages),
            metadata.unreadable(db, library) | sources.unread_kinds(library),
        )

    return update.using(library, env, work)


def reindex(
    library: Library, env: Mapping[str, str], progress: embeddings.Progress = lambda *_: None
) -> tuple[str, list[str]]:
    """Rebuild the index and its vectors. Return a summary and any notices."""

    def forget_files(db: sqlite3.Connection) -> None:
        index_db.verify(db)
        update.forget_all(db)

    def state() -> embeddings.State:
        return update.using(library, env, lambda db: embeddings.state(db, library))

    index_db.using(library.root, env, forget_files)
    if model := state().model:
        embeddings.build(model, library.root, env, progress)

    totals = figures(library, env)
    summary = f"Documents: {totals.documents}. Chunks: {totals.chunks}."
    notices = metadata.as_notices(totals.unreadable)
    if model and (failure := state().failure):
        notices.append(embeddings.unavailable(model, failure))
    elif model:
        summary += f" With vectors: {totals.vectors}, by {model}."
    elif not models.is_installed():
        summary += " Search is by keyword; the extra oracles[semantic] adds meaning."
    return summary, notices
