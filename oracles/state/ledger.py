"""Per agent session and work tree: the files touched, and their text before the first touch."""

import contextlib
import hashlib
import os
import sqlite3
import time
from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from oracles.core import conflict_markers
from oracles.core.change import Change, Source, Unread, text_of
from oracles.core.errors import OraclesError
from oracles.core.rebase import rebase
from oracles.git import diffs
from oracles.git.repo import Git
from oracles.state.cache import digest
from oracles.state.database import Database, pack, unpack
from oracles.system import files

_ROWS = "SELECT path, first_path, first_blob, first, left FROM files WHERE (session, root) = (?, ?)"
_FORGET = "DELETE FROM files WHERE (session, root, path) = (?, ?, ?)"

_ANNOUNCED_SECONDS = 60
_announced: deque[tuple[str, Path, str, float]] = deque(maxlen=200)
"""In memory, since a PreToolUse has no time to open the file."""
_MOST_REMEMBERED = 8_000_000
_texts: dict[tuple[Path, str], str] = {}
"""Saves asking git again at every edit. A blob's text never changes."""


@dataclass(frozen=True)
class Work:
    """What an agent answers for in one work tree."""

    changes: list[Change]
    unread: list[Unread]
    shared: dict[str, Change]
    """For those that others have changed since: from the text that the agent left to today's, with
    the first text as it really was."""


@dataclass(frozen=True)
class Ledger:
    _database: Database
    session: str

    def recall(self, root: Path, changes: Sequence[Change], git: Git | None) -> list[Change]:
        """`changes` with their first texts, brought up to date with what others did to them."""
        query, key = f"{_ROWS} AND path = ?", (self.session, os.fsencode(root))
        rows = [
            row for each in changes for row in self._database.read(query, *key, _old_name(each))
        ]
        histories = _histories(rows, git)
        recalled = []
        for change in changes:
            history = histories.get(os.fsdecode(_old_name(change)))
            recalled.append(
                replace(change, first=history.first_of(change.before)) if history else change
            )
        return [replace(each, first=_unconflicted(each.first, git)) for each in recalled]

    def record(self, root: Path, changes: Sequence[Change], git: Git | None) -> None:
        """Remembers each file's first text, and how the agent has left it."""
        key = (self.session, os.fsencode(root))
        ids = _blob_ids([change.first for change in changes if change.first], git)
        rows = [
            (
                *key,
                os.fsencode(each.path),
                each.first and os.fsencode(each.first.path),
                each.first and ids.get(each.first),
                pack(each.first.text) if each.first and each.first not in ids else None,
                pack(text_of(each.after)),
                time.time(),
            )
            for each in changes
        ]

        def work(db: sqlite3.Connection) -> None:
            db.executemany(_FORGET, [(*key, _old_name(change)) for change in changes])
            db.executemany("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

        self._database.write(work)

    def roots(self) -> list[Path]:
        rows = self._database.read(
            "SELECT DISTINCT root FROM files WHERE session = ?", self.session
        )
        return [Path(os.fsdecode(root)) for (root,) in rows if os.path.isdir(root)]

    def paths(self, root: Path, since: float = 0, *, deleted_too: bool = False) -> list[str]:
        """The files that the agent has changed."""
        query = "SELECT path, left NOT NULL FROM files WHERE (session, root) = (?, ?) AND at >= ?"
        rows = self._database.read(query, self.session, os.fsencode(root), since)
        return [os.fsdecode(path) for path, exists in rows if exists or deleted_too]

    def work(self, root: Path, git: Git | None) -> Work:
        """All that the agent answers for: from each file's first text to the one on the disk."""
        rows = self._database.read(f"{_ROWS} ORDER BY path", self.session, os.fsencode(root))
        histories = _histories(rows, git)
        work = Work([], [], {})
        for path in (os.fsdecode(row[0]) for row in rows):
            try:
                if path not in histories:
                    raise files.UnreadableError("git no longer holds its earlier text")
                now = files.source(root, path)
            except files.UnreadableError as error:
                work.unread.append(error.about(path))
                continue
            history = histories[path]
            if (first := history.first_of(now)) != now:
                work.changes.append(Change.between(first, now))
                if history.left != text_of(now):
                    left = None if history.left is None else Source(path, history.left)
                    work.shared[path] = Change(left, now, history.original)
        return work

    def as_left(self, root: Path, git: Git | None) -> list[Change]:
        """From each file's first text to the one that the agent left, whatever is on the disk."""
        rows = self._database.read(_ROWS, self.session, os.fsencode(root))
        sides = (
            (each.original, None if each.left is None else Source(path, each.left))
            for path, each in _histories(rows, git).items()
        )
        return [Change.between(first, left) for first, left in sides if first != left]

    def forget(self, root: Path, paths: Collection[str]) -> None:
        keys = [(self.session, os.fsencode(root), os.fsencode(path)) for path in paths]
        self._database.execute(_FORGET, keys)

    def latest(self, root: Path) -> float:
        """When the agent last changed anything in the work tree."""
        query = "SELECT max(at) FROM files WHERE (session, root) = (?, ?)"
        return self._database.read(query, self.session, os.fsencode(root))[0][0] or 0.0

    def claimed_since(self, root: Path, moment: float) -> set[tuple[str, str | None]]:
        """Each path and text that any agent has been recorded leaving since then."""
        query = "SELECT path, left FROM files WHERE root = ? AND at >= ?"
        rows = self._database.read(query, os.fsencode(root), moment)
        return {(os.fsdecode(path), unpack(left)) for path, left in rows}

    def announce(self, root: Path, source: Source) -> None:
        """Tells the other agents of this daemon of a text that is about to be written."""
        _announced.append((self.session, root, digest(source.path, source.text), time.time()))

    def is_anothers(self, root: Path, source: Source) -> bool:
        """Whether another agent has just announced this text, and may have yet to record it."""
        key, oldest = (root, digest(source.path, source.text)), time.time() - _ANNOUNCED_SECONDS
        return any(
            session != self.session and tuple(what) == key and moment > oldest
            for session, *what, moment in list(_announced)
        )


@dataclass(frozen=True)
class _History:
    first_path: str
    first: str | None
    left: str | None

    @property
    def original(self) -> Source | None:
        return None if self.first is None else Source(self.first_path, self.first)

    def first_of(self, now: Source | None) -> Source | None:
        """The file as it would be `now`, had the agent never touched it."""
        text = rebase(self.first, self.left, text_of(now))
        return None if text is None else Source(self.first_path, text)


def _unconflicted(first: Source | None, git: Git | None) -> Source | None:
    """Whoever takes on a conflict answers for its markers, but not for either side's debt."""
    if first is None or git is None or not conflict_markers.are_in(first.text):
        return first
    with contextlib.suppress(OraclesError):
        committed = git.run("cat-file", "blob", f"HEAD:{first.path}", ok={0, 128})
        if not conflict_markers.are_in(committed.decode(errors="replace")):
            return Source(first.path, conflict_markers.removed(first.text))
    return first


def _old_name(change: Change) -> bytes:
    return os.fsencode(change.before.path if change.before else change.path)


def _histories(rows: Sequence[sqlite3.Row], git: Git | None) -> dict[str, _History]:
    """By path. A file whose first text was a blob that git has since dropped is left out."""
    texts = _blob_texts([blob for _, _, blob, _, _ in rows if blob], git)
    return {
        os.fsdecode(path): _History(
            os.fsdecode(first_path or path), texts[blob] if blob else unpack(first), unpack(left)
        )
        for path, first_path, blob, first, left in rows
        if not blob or blob in texts
    }


def _blob_ids(sources: Sequence[Source], git: Git | None) -> dict[Source, str]:
    """The ids under which git already holds exactly these texts."""
    ids = {}
    for source in sources:
        data = source.text.encode()
        ids[source] = hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()
    held = _blob_texts(list(ids.values()), git)
    return {source: blob for source, blob in ids.items() if blob in held}


def _blob_texts(blobs: Sequence[str], git: Git | None) -> dict[str, str]:
    """By id. One that git does not hold is left out."""
    if git is None:
        return {}
    known = dict(_texts)
    texts = {blob: known[git.root, blob] for blob in blobs if (git.root, blob) in known}
    if unknown := [blob for blob in blobs if blob not in texts]:
        with contextlib.suppress(OraclesError):
            texts |= {blob: data.decode() for blob, data in diffs.blobs(git, unknown).items()}
        if sum(map(len, known.values())) > _MOST_REMEMBERED:
            _texts.clear()
        _texts.update({(git.root, blob): text for blob, text in texts.items()})
    return texts
