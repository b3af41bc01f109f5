"""Semantic search: building the vectors, and using those that are there.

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
"""Is told how many chunks have their vectors, and how many there are."""

_BATCH = 16
_MISSING = "NOT EXISTS (SELECT 1 FROM vectors WHERE model = :key AND hash = chunks.hash)"

_counts: Cache[tuple[int, int]] = Cache(16, lambda _: 1)
_building = threading.Lock()
_embedding = threading.Lock()
_given_up: set[Model] = set()

# The runtime aborts the process if the interpreter ends under a thread that is inside it.
atexit.register(_embedding.acquire)


@dataclass(frozen=True)
class State:
    model: Model | None
    built: int = 0
    chunks: int = 0
    failure: str | None = None


@dataclass(frozen=True)
class Nearness:
    documents: Mapping[int, Match] = field(default_factory=dict)
    notice: str | None = None
    unfinished: Model | None = None
    """The model, if `build` has something to do."""


def state(db: sqlite3.Connection, library: Library) -> State:
    model = models.chosen(library.settings.memory.model, metadata.languages(db))
    if model is None:
        return State(None)
    key = models.identity(model)
    counts = _counts.get(digest(key, index_db.version(db)), lambda: _count(db, key), Deadline())
    failure = db.execute("SELECT reason FROM failures WHERE model = ?", (key,)).fetchone()
    return State(model, *counts, failure[0] if failure else None)


def nearness(
    db: sqlite3.Connection, library: Library, env: Mapping[str, str], text: str
) -> Nearness:
    """It neither downloads nor builds anything."""
    now = state(db, library)
    if now.model is None:
        is_named = library.settings.memory.model not in ("auto", "off")
        lacking = is_named and not models.is_installed()
        return Nearness(
            notice="`model` under [memory] needs oracles[semantic]" if lacking else None
        )
    unfinished = now.model if now.built < now.chunks else None
    # With few vectors, the documents that have them would have an edge.
    if now.built * 2 < now.chunks:
        failed = unavailable(now.model, now.failure) if now.failure else None
        return Nearness(notice=failed, unfinished=unfinished)
    try:
        model = models.load(now.model, env)
    except ModelError as error:
        return Nearness(notice=unavailable(now.model, str(error)), unfinished=now.model)
    from oracles.memory.index import vectors

    near = vectors.closeness(db, model, models.identity(now.model), index_db.version(db), text)
    return Nearness(near, unfinished=unfinished)


def unavailable(model: Model, reason: str) -> str:
    return (
        f"search is by keyword alone, as the model {model} cannot be had ({reason}); "
        "`oracles memory reindex` tries again, and `model` under [memory] names another"
    )


def build(model: Model, root: Path, env: Mapping[str, str], progress: Progress) -> None:
    """Returns once every chunk has its vectors, or the reason why not is on record.

    The index is free for searches meanwhile, and an interrupted build keeps what it has done.
    """
    key = models.identity(model)
    try:
        with locks.one_of([f"model-{digest(key)}"], env, Deadline()):
            loaded = models.fetch(model, env)
    except ModelError as error:
        _given_up.add(model)
        index_db.using(root, env, partial(_note_failure, key, str(error)))
        return
    _given_up.discard(model)
    from oracles.memory.index import vectors

    while True:
        # Two builders take turns, so that no chunk is embedded twice.
        with locks.one_of([f"vectors-{digest(str(root))}"], env, Deadline()):
            batch, built, chunks = index_db.using(root, env, partial(_next_batch, key))
            progress(built, chunks)
            if not batch:
                index_db.using(root, env, partial(_finish, key))
                return
            with _embedding:
                blobs = vectors.embed(loaded, batch)
            rows = [(key, chunk["hash"], blob) for chunk, blob in zip(batch, blobs, strict=True)]
            index_db.using(root, env, partial(_keep, rows))


def build_in_background(model: Model, root: Path, env: Mapping[str, str]) -> None:
    """For a process that stays. A model that could not be had is not asked for again."""

    def work() -> None:
        try:
            build(model, root, env, lambda *_: None)
        except Exception as error:
            _given_up.add(model)
            error_log.log_fault(error, os.environ)
        finally:
            _building.release()

    if model not in _given_up and _building.acquire(blocking=False):
        threading.Thread(target=work, daemon=True).start()


def _count(db: sqlite3.Connection, key: str) -> tuple[int, int]:
    query = f"SELECT count(*), count(*) FILTER (WHERE {_MISSING}) FROM chunks"
    chunks, missing = db.execute(query, {"key": key}).fetchone()
    return chunks - missing, chunks


def _next_batch(key: str, db: sqlite3.Connection) -> tuple[list[sqlite3.Row], int, int]:
    query = f"""SELECT hash, title, trail, text FROM chunks
        JOIN documents ON documents.id = document WHERE {_MISSING} LIMIT {_BATCH}"""
    return db.execute(query, {"key": key}).fetchall(), *_count(db, key)


def _keep(rows: list[tuple[str, str, bytes]], db: sqlite3.Connection) -> None:
    db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
    index_db.mark_changed(db)


def _note_failure(key: str, reason: str, db: sqlite3.Connection) -> None:
    db.execute("INSERT OR REPLACE INTO failures VALUES (?, ?)", (key, reason))


def _finish(key: str, db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM failures WHERE model = ?", (key,))
    # Some spare vectors stay, since a return to another branch needs them again.
    is_crowded = "SELECT (SELECT count(*) FROM vectors) > 3 * (SELECT count(*) FROM chunks)"
    if db.execute(is_crowded).fetchone()[0]:
        spare = "model != ? OR hash NOT IN (SELECT hash FROM chunks)"
        db.execute(f"DELETE FROM vectors WHERE {spare}", (key,))
        index_db.mark_changed(db)
