"""Records each edit that an agent session made, and the work trees that it used.

Edits are kept one by one, and for the whole repository. A checkout, a stash or a merge can bring
back the lines of any of them, in any work tree.
"""

import os
import sqlite3
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from oracles.core import conflict_markers
from oracles.core.change import Change, Source, text_of
from oracles.core.errors import OraclesError
from oracles.core.rebase import rebase
from oracles.git import repo
from oracles.git.repo import Git
from oracles.state.cache import digest
from oracles.state.database import CorruptStateError, Database, pack, unpack
from oracles.state.loss_marker import LossMarker

DELETE_UNUSED_TEXTS = """
DELETE FROM texts WHERE id NOT IN (
    SELECT ifnull(before, '') FROM steps
    UNION SELECT ifnull(after, '') FROM steps
    UNION SELECT ifnull(first, '') FROM steps
)
"""
_OF_FILE = "(session, root, path) = (?, ?, ?)"


class Kind(StrEnum):
    WRITTEN = "written"
    RESTORED = "restored"
    """The agent put back lines that git or a backup held. It did not write them."""
    PROPOSED = "proposed"
    """The host was about to write it, and has not said that it did."""


@dataclass(frozen=True)
class Step:
    change: Change
    kind: Kind


@dataclass(frozen=True)
class Ledger:
    _database: Database
    session: str
    _marker: LossMarker

    def visit(self, root: Path, git: Git | None) -> None:
        """Note that the session works in `root`, and the commit that it found there."""
        key = (self.session, os.fsencode(root))
        if not self._database.read("SELECT 1 FROM visits WHERE (session, root) = (?, ?)", *key):
            head = None
            with suppress(OraclesError):
                head = git and git.commit("HEAD")
            row = (*key, _repository(root), head, time.time())
            self._database.execute("INSERT OR IGNORE INTO visits VALUES (?, ?, ?, ?, ?)", [row])
        if not self._database.storage_error:
            self._marker.set()

    def roots(self) -> list[Path]:
        """List the work trees that the session used. A removed one gives way to the main one."""
        query = "SELECT root, repository FROM visits WHERE session = ? ORDER BY at"
        roots = []
        for row in self._database.read(query, self.session):
            root, repository = (Path(os.fsdecode(name)) for name in row)
            if root.is_dir() and repo.common_folder(root) == repository:
                roots.append(root)
            elif repository.name == ".git" and repository.is_dir():
                roots.append(repository.parent)
        return list(dict.fromkeys(roots))

    def found_commit(self, root: Path) -> str | None:
        """Return the commit that the session first found in the repository."""
        query = "SELECT head FROM visits WHERE (session, repository) = (?, ?) ORDER BY at LIMIT 1"
        rows = self._database.read(query, self.session, _repository(root))
        return rows[0][0] if rows else None

    def take_loss(self) -> float | None:
        """Return when the session began a record that is now gone, if it did, and forget that."""
        query = "SELECT min(at) FROM visits WHERE session = ?"
        ((oldest,),) = self._database.read(query, self.session)
        return None if self._database.storage_error else self._marker.take_if_before(oldest)

    def recall(self, root: Path, changes: Sequence[Change], git: Git | None) -> list[Change]:
        """Set each change's `first` to the original text, with others' edits applied to it."""
        recalled = []
        for change in changes:
            first, path = change.first, change.before.path if change.before else change.path
            newest = f"{_OF_FILE} AND kind != 'proposed' ORDER BY rowid DESC LIMIT 1"
            for last in self._select(newest, self.session, os.fsencode(root), os.fsencode(path)):
                origin, left = last.change.first, last.change.after
                text = rebase(text_of(origin), text_of(left), text_of(change.before))
                first = None if text is None else Source(origin.path if origin else path, text)
            recalled.append(replace(change, first=_without_conflict_markers(first, git)))
        return recalled

    def record(
        self, root: Path, changes: Sequence[Change], git: Git | None, kind: Kind = Kind.WRITTEN
    ) -> None:
        if not changes:
            return
        self.visit(root, git)
        owner = (self.session, _repository(root), os.fsencode(root))
        changes = [replace(c, before=_without_conflict_markers(c.before, git)) for c in changes]

        def add(db: sqlite3.Connection) -> None:
            for change in changes:
                key = (self.session, os.fsencode(root), os.fsencode(change.path))
                before, after, first = (
                    _store(side, db) for side in (change.before, change.after, change.first)
                )
                # A file that git had replaced is back as it was, as from a backup.
                is_backup = f"SELECT 1 FROM steps WHERE {_OF_FILE} AND (kind, before) = (?, ?)"
                restores = db.execute(is_backup, (*key, Kind.RESTORED, after[1])).fetchone()
                actual = Kind.RESTORED if restores and kind is Kind.WRITTEN else kind
                db.execute(f"DELETE FROM steps WHERE {_OF_FILE} AND kind = 'proposed'", key)
                row = (*owner, actual, time.time(), key[2], *before, *after, *first)
                db.execute(f"INSERT INTO steps VALUES ({', '.join('?' * len(row))})", row)

        self._database.write(add)

    def steps(self, root: Path) -> list[Step]:
        """Return the session's edits in all the work trees of the repository, oldest first."""
        condition = "(session, repository) = (?, ?) AND kind != 'proposed' ORDER BY rowid"
        return self._select(condition, self.session, _repository(root))

    def of_anybody_since(self, root: Path, moment: float) -> list[Step]:
        """Return what any session has recorded in the work tree since `moment`, or is writing."""
        condition = "root = ? AND (at >= ? OR (kind = 'proposed' AND session != ?)) ORDER BY rowid"
        return self._select(condition, os.fsencode(root), moment, self.session)

    def last(self, root: Path, path: str) -> Step | None:
        """Return the session's newest edit of a file, which may be only proposed."""
        key = (self.session, os.fsencode(root), os.fsencode(path))
        return next(iter(self._select(f"{_OF_FILE} ORDER BY rowid DESC LIMIT 1", *key)), None)

    def take_proposed(self, root: Path) -> list[Change]:
        condition = "(session, root, kind) = (?, ?, 'proposed')"
        key = (self.session, os.fsencode(root))
        if steps := self._select(condition, *key):
            self._database.execute(f"DELETE FROM steps WHERE {condition}", [key])
        return [step.change for step in steps]

    def paths(self, root: Path, since: float = 0, *, deleted_too: bool = False) -> list[str]:
        """List the files that the agent has changed in the work tree."""
        condition = "(session, root) = (?, ?) AND at >= ? AND kind != 'proposed' ORDER BY rowid"
        query = f"SELECT before_path, path, after NOT NULL FROM steps WHERE {condition}"
        exists: dict[bytes, bool] = {}
        for old, path, is_there in self._database.read(query, self.session, bytes(root), since):
            exists.pop(old, None)
            exists[path] = is_there
        return [os.fsdecode(path) for path in exists if exists[path] or deleted_too]

    def forget(self, root: Path, paths: Collection[str]) -> None:
        def delete(db: sqlite3.Connection) -> None:
            keys = [(self.session, os.fsencode(root), os.fsencode(path)) for path in paths]
            db.executemany(f"DELETE FROM steps WHERE {_OF_FILE}", keys)
            db.execute(DELETE_UNUSED_TEXTS)

        if paths:
            self._database.write(delete)

    def latest(self, root: Path) -> float:
        """Return the time of the agent's last change in the repository."""
        condition = "(session, repository) = (?, ?) AND kind != 'proposed'"
        query = f"SELECT max(at) FROM steps WHERE {condition}"
        return self._database.read(query, self.session, _repository(root))[0][0] or 0.0

    def other_sessions(self, root: Path, since: float) -> list[tuple[str, float]]:
        """List who else has changed the work tree since a moment, and when. The latest is first."""
        condition = "root = ? AND at >= ? AND session != ? AND kind != 'proposed'"
        query = f"SELECT session, max(at) FROM steps WHERE {condition} GROUP BY 1 ORDER BY 2 DESC"
        rows = self._database.read(query, os.fsencode(root), since, self.session)
        return [(session, at) for session, at in rows]

    def adopt(self, session: str, since: float) -> None:
        """Take over another session's open calls, and its edits since a moment."""

        def move(db: sqlite3.Connection) -> None:
            names = (self.session, session)
            db.execute("UPDATE steps SET session = ? WHERE session = ? AND at > ?", (*names, since))
            db.execute("UPDATE OR IGNORE marks SET session = ? WHERE session = ?", names)
            copy = "SELECT ?, root, repository, head, at FROM visits WHERE session = ?"
            db.execute(f"INSERT OR IGNORE INTO visits {copy}", names)

        self._database.write(move)

    def _select(self, condition: str, *values: object) -> list[Step]:
        columns = "kind, before_path, before, after_path, after, first_path, first"
        rows = self._database.read(f"SELECT {columns} FROM steps WHERE {condition}", *values)
        texts: dict[str, str] = {}

        def load(path: bytes | None, text_id: str) -> Source | None:
            if path is None:
                return None
            if text_id not in texts:
                found = self._database.read("SELECT text FROM texts WHERE id = ?", text_id)
                if not found:
                    raise CorruptStateError
                texts[text_id] = unpack(found[0][0]) or ""
            return Source(os.fsdecode(path), texts[text_id])

        return [
            Step(Change(load(*row[1:3]), load(*row[3:5]), load(*row[5:7])), Kind(row[0]))
            for row in rows
        ]


def _repository(root: Path) -> bytes:
    return os.fsencode(repo.common_folder(root))


def _store(source: Source | None, db: sqlite3.Connection) -> tuple[bytes | None, str | None]:
    """Store a text unless it is there already, and return its path and its id."""
    if source is None:
        return None, None
    text_id = digest(source.text)
    if not db.execute("SELECT 1 FROM texts WHERE id = ?", (text_id,)).fetchone():
        db.execute("INSERT INTO texts VALUES (?, ?)", (text_id, pack(source.text)))
    return os.fsencode(source.path), text_id


def _without_conflict_markers(first: Source | None, git: Git | None) -> Source | None:
    """Strip uncommitted markers, so that they count as new but neither side's findings do."""
    if first is None or git is None or not conflict_markers.has_markers(first.text):
        return first
    with suppress(OraclesError):
        committed = git.run("cat-file", "blob", f"HEAD:{first.path}", ok={0, 128})
        if not conflict_markers.has_markers(committed.decode(errors="replace")):
            return Source(first.path, conflict_markers.strip_markers(first.text))
    return first
