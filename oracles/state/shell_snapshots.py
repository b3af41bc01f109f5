"""Stores the state of a work tree from just before a command or a tool's call until it ends."""

import json
import os
import sqlite3
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from oracles.core import languages
from oracles.core.change import Source, text_of
from oracles.git.reflog import Position
from oracles.state.cache import digest
from oracles.state.database import CorruptStateError, Database, pack, unpack
from oracles.system import files

BACKGROUND = "background"
"""Replaces the call's id in the one snapshot that covers all of a session's background commands."""
_EXPIRY_SECONDS = 7 * 24 * 3600
"""For a session that ended during a call, and is never resumed."""
COMMAND_SECONDS = 600
"""The longest that the host lets a command run."""
_MAX_NEW_BYTES = 20_000_000
"""Per command. The smallest files are stored first, and the rest with a later command."""
START_BYTES = 50_000
"""What is kept of a Markdown file over the size limit, so that its frontmatter is known."""
_ONLY_THE_START = "\0only the start\0"


@dataclass(frozen=True)
class Snapshot:
    root: Path
    position: Position
    dirty: dict[str, str]
    """The version of each file that differed from HEAD; empty for one that was absent."""
    conflicts: list[str]
    at: float
    names: list[str]
    """Hashes of the file names that the command mentions."""
    agent: str
    """The subagent that made the call."""


def version(root: Path, path: str) -> str:
    """Return a hash that changes with the file, reading it only if its stamp is too recent."""
    if stamp := files.stamp(root / path, settled=True):
        return digest(path, stamp)
    if files.size(root / path) > files.SIZE_LIMIT:
        return digest(path, files.stamp(root / path))
    return digest(path, files.text_or_empty(root / path)) if os.path.lexists(root / path) else ""


@dataclass(frozen=True)
class ShellSnapshots:
    _database: Database
    _session: str

    def put(self, call_id: str, snapshot: Snapshot) -> None:
        root, dirty, at = os.fsencode(snapshot.root), snapshot.dirty, snapshot.at
        rows = self._database.read("SELECT version FROM dirty WHERE root = ?", root)
        stored = {row[0] for row in rows}
        new = [path for path in dirty if dirty[path] and dirty[path] not in stored]
        texts = [(root, dirty[path], text, at) for path, text in _pack_files(snapshot.root, new)]
        data = json.dumps(asdict(snapshot) | {"root": str(snapshot.root)})
        row = (self._session, call_id, root, data, at)

        def store(db: sqlite3.Connection) -> None:
            db.execute("DELETE FROM marks WHERE at < ?", (at - _EXPIRY_SECONDS,))
            db.execute("REPLACE INTO marks VALUES (?, ?, ?, ?, ?)", row)
            db.executemany("REPLACE INTO dirty VALUES (?, ?, ?, ?)", texts)
            marks = db.execute("SELECT mark FROM marks WHERE root = ?", (root,)).fetchall()
            running = [_parse(mark) for (mark,) in marks]
            for unused in stored.difference(*(other.dirty.values() for other in running)):
                db.execute("DELETE FROM dirty WHERE (root, version) = (?, ?)", (root, unused))

        self._database.write(store)

    def get(self, call_id: str) -> list[Snapshot]:
        query = "SELECT mark FROM marks WHERE (session, call) = (?, ?)"
        return [_parse(data) for (data,) in self._database.read(query, self._session, call_id)]

    def open_calls(self) -> list[str]:
        query = "SELECT DISTINCT call FROM marks WHERE session = ?"
        return [call_id for (call_id,) in self._database.read(query, self._session)]

    def of_other_agents(self, root: Path) -> list[Snapshot]:
        """Return the snapshots of other sessions' running commands in the same work tree."""
        query = "SELECT mark FROM marks WHERE root = ? AND session != ? AND at > ?"
        values = (os.fsencode(root), self._session, time.time() - COMMAND_SECONDS)
        return [_parse(data) for (data,) in self._database.read(query, *values)]

    def drop(self, call_id: str) -> None:
        query = "DELETE FROM marks WHERE (session, call) = (?, ?)"
        self._database.execute(query, [(self._session, call_id)])

    def source(self, snapshot: Snapshot, path: str) -> Source | None:
        """Return one of the snapshot's dirty files as it was before the command."""
        source = self._stored(snapshot, path)
        if source and source.text.startswith(_ONLY_THE_START):
            raise files.UnreadableError(files.TOO_LARGE)
        return source

    def start(self, snapshot: Snapshot, path: str) -> Source | None:
        """Return as much of the file as was kept."""
        source = self._stored(snapshot, path)
        return source and Source(path, source.text.removeprefix(_ONLY_THE_START))

    def _stored(self, snapshot: Snapshot, path: str) -> Source | None:
        if not snapshot.dirty[path]:
            return None
        query = "SELECT text FROM dirty WHERE (root, version) = (?, ?)"
        rows = self._database.read(query, os.fsencode(snapshot.root), snapshot.dirty[path])
        text = unpack(rows[0][0]) if rows else None
        if text is None:
            raise files.UnreadableError("its text before the command could not be kept")
        return Source(path, text)


def _pack_files(root: Path, paths: list[str]) -> list[tuple[str, bytes | None]]:
    packed = []
    room = _MAX_NEW_BYTES
    for size, path in sorted((files.size(root / path), path) for path in paths):
        room -= size if size <= files.SIZE_LIMIT else 0
        if room < 0:
            break
        try:
            if size > files.SIZE_LIMIT and path.lower().endswith(languages.MARKDOWN):
                text: str | None = _ONLY_THE_START + files.head_text(root / path, START_BYTES)
            else:
                text = text_of(files.source(root, path))
        except files.UnreadableError as error:
            text = "" if isinstance(error, files.BinaryError) else None
        packed.append((path, pack(text)))
    return packed


def _parse(stored: str) -> Snapshot:
    try:
        fields = json.loads(stored)
        return Snapshot(Path(fields.pop("root")), Position(**fields.pop("position")), **fields)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise CorruptStateError from error
