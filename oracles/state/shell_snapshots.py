"""How a work tree stood just before a shell command, kept until the command has ended."""

import json
import os
import sqlite3
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from oracles.core.change import Source, text_of
from oracles.state.cache import digest
from oracles.state.database import CorruptStateError, Database, pack, unpack
from oracles.system import files

_FORGOTTEN_SECONDS = 6 * 3600
"""A command that was refused never ends, so its mark is dropped after this long."""
_COMMAND_SECONDS = 600
"""The host lets none run for longer."""
_MOST_NEW_BYTES = 20_000_000
"""For one command. The smallest files go first, and the rest get their turn with the next."""


@dataclass(frozen=True)
class Snapshot:
    root: Path
    head: str | None
    stash: str | None
    """The stash that the command is going to apply."""
    dirty: dict[str, str]
    """The version of each file that differed from HEAD; empty for one that was absent."""
    at: float
    names: list[str]
    """Hashes of the file names that the command mentions."""


def version(root: Path, path: str) -> str:
    """Changes whenever the file does. It is only read if it is too fresh for its stamp to tell."""
    if stamp := files.stamp(root / path, settled=True):
        return digest(path, stamp)
    return digest(path, files.text_or_empty(root / path)) if os.path.lexists(root / path) else ""


@dataclass(frozen=True)
class ShellSnapshots:
    _database: Database
    _session: str

    def put(self, call: str, mark: Snapshot) -> None:
        root = mark.root
        key = os.fsencode(root)
        kept = {
            row[0] for row in self._database.read("SELECT version FROM dirty WHERE root = ?", key)
        }
        unkept = [path for path, each in mark.dirty.items() if each and each not in kept]
        texts = [(key, mark.dirty[path], packed, mark.at) for path, packed in _packed(root, unkept)]
        row = (self._session, call, key, json.dumps(asdict(mark) | {"root": str(root)}), mark.at)

        def work(db: sqlite3.Connection) -> None:
            db.execute("DELETE FROM marks WHERE at < ?", (mark.at - _FORGOTTEN_SECONDS,))
            db.execute("REPLACE INTO marks VALUES (?, ?, ?, ?, ?)", row)
            db.executemany("REPLACE INTO dirty VALUES (?, ?, ?, ?)", texts)
            open_marks = db.execute("SELECT mark FROM marks WHERE root = ?", (key,)).fetchall()
            unused = kept.difference(*(_parse(each).dirty.values() for (each,) in open_marks))
            db.executemany(
                "DELETE FROM dirty WHERE (root, version) = (?, ?)", [(key, v) for v in unused]
            )

        self._database.write(work)

    def get(self, call: str) -> list[Snapshot]:
        query = "SELECT mark FROM marks WHERE (session, call) = (?, ?)"
        return [_parse(mark) for (mark,) in self._database.read(query, self._session, call)]

    def of_other_agents(self, root: Path) -> list[Snapshot]:
        """Those of the commands that are running in the same work tree."""
        query = "SELECT mark FROM marks WHERE root = ? AND session != ? AND at > ?"
        values = (os.fsencode(root), self._session, time.time() - _COMMAND_SECONDS)
        return [_parse(mark) for (mark,) in self._database.read(query, *values)]

    def drop(self, call: str) -> None:
        query = "DELETE FROM marks WHERE (session, call) = (?, ?)"
        self._database.execute(query, [(self._session, call)])

    def source(self, mark: Snapshot, path: str) -> Source | None:
        """One of the mark's dirty files, as it was."""
        if not mark.dirty[path]:
            return None
        query = "SELECT text FROM dirty WHERE (root, version) = (?, ?)"
        rows = self._database.read(query, os.fsencode(mark.root), mark.dirty[path])
        text = unpack(rows[0][0]) if rows else None
        if text is None:
            raise files.UnreadableError("its text before the command could not be kept")
        return Source(path, text)


def _packed(root: Path, paths: list[str]) -> list[tuple[str, bytes | None]]:
    packed = []
    room = _MOST_NEW_BYTES
    for size, path in sorted((files.size(root / path), path) for path in paths):
        room -= size if size <= files.SIZE_LIMIT else 0
        if room < 0:
            break
        try:
            text = text_of(files.source(root, path))
        except files.UnreadableError as error:
            text = "" if isinstance(error, files.BinaryError) else None
        packed.append((path, pack(text)))
    return packed


def _parse(stored: str) -> Snapshot:
    try:
        fields = json.loads(stored)
        return Snapshot(Path(fields.pop("root")), **fields)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise CorruptStateError from error
