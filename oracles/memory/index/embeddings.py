"""Semantic search: build the vectors, and query those that exist.

`vectors.py` needs the `semantic` extra, so it is imported only once there is a model.
"""

import atexit
import os
import sqlite3
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from oracles.documents.collection import Library
from oracles.memory.index import index_db, metadata, models
from oracles.memory.index.bm25 import Match
from oracles.memory.index.models import Model, ModelError
from oracles.state import error_log
from oracles.state.cache import Cache, digest
from oracles.system import locks
from oracles.system.deadline import Deadline

Progress = Callable[[int, int], None]
"""Called with the number of chunks embedded so far, and the total."""

BATCH = 16

_MISSING = "NOT EXISTS (SELECT 1 FROM vectors WHERE model = :key AND hash = chunks.hash)"

_counts: Cache[tuple[int, int]] = Cache(16, lambda _: 1)
_building = threading.Lock()
_embedding = threading.Lock()
_failed_models: set[Model] = set()

# The runtime aborts the process if the interpreter exits while a thread is embedding.
atexit.register(_embedding.acquire)


@dataclass(frozen=True)
class State:
    model: Model | None
    built: int = 0
    chunks: int = 0
    failure: str | None = None
    key: str = ""


@dataclass(frozen=True)
class Scores:
    documents: Mapping[int, Match] = field(default_factory=dict)
    notice: str | None = None
    unfinished: Model | None = None
    """The model, if `build` has work left."""


def state(db: sqlite3.Connection, library: Library) -> State:
    model = models.choose(library.settings.memory.model, metadata.languages(db))
    if model is None:
        return State(None)
    key = models.identity(model)
    counts = _counts.get(digest(key, index_db.version(db)), lambda: _count(db, key), Deadline())
    failure = db.execute("SELECT reason FROM failures WHERE model = ?", (key,)).fetchone()
    return State(model, *counts, failure[0] if failure else None, key)


def score(db: sqlite3.Connection, library: Library, env: Mapping[str, str], text: str) -> Scores:
    """Score the documents by meaning. Never download a model or build vectors."""
    status = state(db, library)
    if status.model is None:
        if library.settings.memory.model not in ("auto", "off") and not models.is_installed():
            return Scores(notice="`model` under [memory] needs oracles[semantic]")
        return Scores()
    unfinished = status.model if status.built < status.chunks else None
    # With few vectors, the documents that have them would have an edge.
    if status.built * 2 < status.chunks:
        notice = unavailable(status.model, status.failure) if status.failure else None
        return Scores(notice=notice, unfinished=unfinished)
    try:
        model = models.load(status.model, env)
    except ModelError as error:
        return Scores(notice=unavailable(status.model, str(error)), unfinished=status.model)
    from oracles.memory.index import vectors

    return Scores(vectors.similarities(db, model, status.key, text), unfinished=unfinished)


def unavailable(model: Model, reason: str) -> str:
    return (
        f"search is by keyword alone, as the model {model} cannot be had ({reason}); "
        "`oracles memory reindex` tries again, and `model` under [memory] names another"
    )


def build(model: Model, root: Path, env: Mapping[str, str], progress: Progress) -> None:
    """Embed every chunk that has no vectors, or record why the model is unavailable.

    Searches can use the index meanwhile, and an interrupted build keeps its progress.
    """
    key = models.identity(model)
    try:
        loaded = models.fetch(model, env)
    except ModelError as error:
        _failed_models.add(model)
        insert, row = "INSERT OR REPLACE INTO failures VALUES (?, ?)", (key, str(error))
        index_db.using(root, env, lambda db: db.execute(insert, row))
        return
    _failed_models.discard(model)
    while True:
        # Two builders take turns, so that no chunk is embedded twice.
        with locks.acquire_any([f"vectors-{digest(str(root))}"], env, Deadline()):
            batch, built, chunks = index_db.using(root, env, partial(_next_batch, key))
            progress(built, chunks)
            if not batch:
                index_db.using(root, env, partial(_finish, key))
                return
            index_db.using(root, env, partial(store, key, embed(loaded, batch)))


def embed(model: "models.Embedder", chunks: list[sqlite3.Row]) -> dict[str, bytes]:
    """Return the vectors of each chunk, by its hash."""
    from oracles.memory.index import vectors

    with _embedding:
        blobs = vectors.embed(model, chunks)
    return {chunk["hash"]: blob for chunk, blob in zip(chunks, blobs, strict=True)}


def build_in_background(model: Model, root: Path, env: Mapping[str, str]) -> None:
    """Build in a thread of a long-lived process. Skip a model that has already failed."""

    def work() -> None:
        try:
            build(model, root, env, lambda *_: None)
        except Exception as error:
            _failed_models.add(model)
            error_log.log_fault(error, os.environ)
        finally:
            _building.release()

    if model not in _failed_models and _building.acquire(blocking=False):
        threading.Thread(target=work, daemon=True).start()


def _count(db: sqlite3.Connection, key: str) -> tuple[int, int]:
    query = f"SELECT count(*), count(*) FILTER (WHERE {_MISSING}) FROM chunks"
    chunks, missing = db.execute(query, {"key": key}).fetchone()
    return chunks - missing, chunks


def _next_batch(key: str, db: sqlite3.Connection) -> tuple[list[sqlite3.Row], int, int]:
    query = f"""SELECT hash, title, trail, text FROM chunks
        JOIN documents ON documents.id = document WHERE {_MISSING} LIMIT {BATCH}"""
    return db.execute(query, {"key": key}).fetchall(), *_count(db, key)


def store(key: str, blobs: Mapping[str, bytes], db: sqlite3.Connection) -> None:
    rows = [(key, hash_, blob) for hash_, blob in blobs.items()]
    db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
    index_db.mark_changed(db)


def _finish(key: str, db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM failures WHERE model = ?", (key,))
    # Keep some unused vectors, since switching back to another branch needs them again.
    is_crowded = "SELECT (SELECT count(*) FROM vectors) > 3 * (SELECT count(*) FROM chunks)"
    if db.execute(is_crowded).fetchone()[0]:
        spare = "model != ? OR hash NOT IN (SELECT hash FROM chunks)"
        db.execute(f"DELETE FROM vectors WHERE {spare}", (key,))
        index_db.mark_changed(db)
