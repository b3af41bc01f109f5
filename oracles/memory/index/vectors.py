"""Embed windows of each chunk and compare them with a query. Stored by chunk hash and model."""

import sqlite3
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from oracles.memory.index import cjk, index_db, snippets
from oracles.memory.index.bm25 import Match
from oracles.state.cache import Cache, digest
from oracles.system.deadline import Deadline

if TYPE_CHECKING:
    from oracles.memory.index.models import Embedder

STORED_AS = np.float16

_WINDOW = 450
"""In characters. A single vector for a whole section would blur its meaning."""

_LENGTH_PENALTY = 0.03
"""A penalty per log of a document's windows: with more of them, the best is closer by chance."""


@dataclass(frozen=True)
class _Matrix:
    """A row for each window, in the order of the documents."""

    rows: NDArray[np.float32]
    chunks: NDArray[np.int64]
    documents: list[int]
    starts: NDArray[np.intp]
    """Each document's first row."""


_matrices: Cache[_Matrix] = Cache(1, lambda _: 1)


def embed(model: "Embedder", chunks: Sequence[sqlite3.Row]) -> list[bytes]:
    windows = [_windows(chunk) for chunk in chunks]
    # One at a time: an int8 model scales by its batch, so a vector would depend on its neighbours.
    rows = model.passage_embed([text for texts in windows for text in texts], batch_size=1)
    matrix = _normalise(np.array(list(rows))).astype(STORED_AS)
    return [part.tobytes() for part in np.split(matrix, np.cumsum([*map(len, windows)])[:-1])]


def width_of(model: "Embedder") -> int:
    return len(next(iter(model.query_embed(""))))


def similarities(
    db: sqlite3.Connection, model: "Embedder", key: str, text: str
) -> dict[int, Match]:
    """Score each document by its closest window, from 0 for the worst to 1 for the best."""
    question = _normalise(np.array(list(model.query_embed(text))))[0]
    version = index_db.version(db)
    matrix = _matrices.get(digest(key, version), lambda: _read(db, key, len(question)), Deadline())
    # Not `@`: its threads would fight the model's for the cores.
    cosines = np.einsum("ij,j->i", matrix.rows, question)
    best = np.maximum.reduceat(cosines, matrix.starts)
    windows = np.diff(matrix.starts, append=len(cosines))
    winners = np.flatnonzero(cosines == np.repeat(best, windows))
    chunks = matrix.chunks[winners[np.searchsorted(winners, matrix.starts)]]
    best = best - _LENGTH_PENALTY * np.log(windows)
    scores = (best - best.min()) / np.ptp(best) if np.ptp(best) else np.ones_like(best)
    return dict(zip(matrix.documents, map(Match, scores.tolist(), chunks.tolist()), strict=True))


def _windows(chunk: sqlite3.Row) -> list[str]:
    prefix = " > ".join(filter(None, (chunk["title"], chunk["trail"])))[:200]
    width = _WINDOW // cjk.LETTERS_PER_CHARACTER if cjk.language_of(chunk["text"]) else _WINDOW
    texts = textwrap.wrap(snippets.plain_text(chunk["text"]), width, break_on_hyphens=False)
    return [f"{prefix}: {text}" for text in texts] or [prefix]


def _read(db: sqlite3.Connection, key: str, width: int) -> _Matrix:
    query = """SELECT document, chunks.id, windows FROM chunks
        JOIN vectors ON model = ? AND vectors.hash = chunks.hash ORDER BY document"""
    documents, chunks, blobs = zip(*db.execute(query, (key,)), strict=True)
    if any(not blob or len(blob) % (2 * width) for blob in blobs):
        raise sqlite3.DatabaseError("the vectors are not this model's")
    counts = [len(blob) // (2 * width) for blob in blobs]
    rows = np.frombuffer(b"".join(blobs), STORED_AS).reshape(-1, width).astype(np.float32)
    owners, starts = np.unique(np.repeat(documents, counts), return_index=True)
    np.nan_to_num(rows, copy=False)
    return _Matrix(rows, np.repeat(chunks, counts), owners.tolist(), starts)


def _normalise(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    lengths = np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
    return np.asarray(rows / lengths, np.float32)
