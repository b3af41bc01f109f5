"""Embed each shared text once for the whole team: take its vectors, or make and leave them."""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import partial

import numpy as np

from oracles.documents.collection import Library
from oracles.memory.index import embeddings, index_db, models, update, vectors
from oracles.memory.index.models import Model
from oracles.memory.team import database
from oracles.memory.team.database import Connection

_KEPT_DAYS = 90
"""How long the vectors of a text outlive the last sync that had the text."""

_CHUNKS = """SELECT chunks.hash, title, trail, text, windows FROM chunks
    JOIN documents ON documents.id = document
    LEFT JOIN vectors ON model = ? AND vectors.hash = chunks.hash
    WHERE hex(path) IN (SELECT value FROM json_each(?)) GROUP BY chunks.hash ORDER BY 1"""


def exchange(
    connection: Connection,
    model: Model,
    paths: Collection[str],
    library: Library,
    env: Mapping[str, str],
) -> str:
    """Give vectors to the chunks of `paths`, here and in the database. Return a summary."""
    key, team_key = models.identity(model), models.portable_identity(model)
    wanted = (key, json.dumps([os.fsencode(path).hex().upper() for path in paths]))
    chunks = update.using(library, env, lambda db: db.execute(_CHUNKS, wanted).fetchall())
    in_database = _renew(connection, team_key, [chunk["hash"] for chunk in chunks])
    todo = [chunk for chunk in chunks if not (chunk["windows"] and chunk["hash"] in in_database)]
    if not todo:
        return ""
    loaded = models.fetch(model, env)
    width, taken, embedded = vectors.width_of(loaded), 0, 0
    for start in range(0, len(todo), embeddings.BATCH):
        batch = todo[start : start + embeddings.BATCH]
        # Whoever waits here finds the vectors that the one before has made.
        with database.taking_turns(connection, f"vectors {team_key}"):
            theirs = _read(connection, team_key, batch, width)
            ours = {chunk["hash"]: chunk["windows"] for chunk in batch if chunk["windows"]}
            taken += len(theirs.keys() - ours.keys())
            if missing := [chunk for chunk in batch if chunk["hash"] not in theirs | ours]:
                ours |= embeddings.embed(loaded, missing)
                embedded += len(missing)
            for hash_ in ours.keys() - theirs.keys():
                _write(connection, team_key, hash_, ours[hash_], width)
        index_db.using(library.root, env, partial(embeddings.store, key, theirs | ours))
    return f"vectors: {embedded} made, {taken} taken from the team"


def _renew(connection: Connection, model: str, hashes: list[str]) -> set[str]:
    """Mark the vectors as needed, delete those that nobody needs, and return which there are."""
    ours = "model = %s AND hash = ANY(%s)"
    with database.taking_turns(connection, "old vectors"):
        renew = f"UPDATE oracles.vectors SET needed = current_date WHERE {ours}"
        connection.execute(f"{renew} AND needed < current_date - 7", [model, hashes])
        unneeded = "DELETE FROM oracles.vectors WHERE needed < current_date - %s"
        connection.execute(unneeded, [_KEPT_DAYS])
        rows = connection.execute(f"SELECT hash FROM oracles.vectors WHERE {ours}", [model, hashes])
        return {row[0] for row in rows}


def _read(
    connection: Connection, model: str, chunks: list[sqlite3.Row], width: int
) -> dict[str, bytes]:
    query = """SELECT hash, embedding::real[] FROM oracles.vectors
        WHERE model = %s AND hash = ANY(%s) ORDER BY position"""
    windows = defaultdict(list)
    for hash_, embedding in connection.execute(query, [model, [chunk["hash"] for chunk in chunks]]):
        windows[hash_].append(embedding)
    return {
        hash_: np.array(rows, vectors.STORED_AS).tobytes()
        for hash_, rows in windows.items()
        if all(len(row) == width for row in rows)
    }


def _write(connection: Connection, model: str, hash_: str, blob: bytes, width: int) -> None:
    rows = np.frombuffer(blob, vectors.STORED_AS).reshape(-1, width).tolist()
    # Any that are there have the wrong width.
    connection.execute("DELETE FROM oracles.vectors WHERE model = %s AND hash = %s", [model, hash_])
    connection.cursor().executemany(
        "INSERT INTO oracles.vectors VALUES (%s, %s, %s, %s::real[])",
        [(model, hash_, position, row) for position, row in enumerate(rows)],
    )
