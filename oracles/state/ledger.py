"""Records the files that an agent session changed, and their text before its first change."""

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
"""Kept in memory, since there is no time to open the database before a write."""
_MAX_CACHED_CHARS = 8_000_000
_blob_cache: dict[tuple[Path, str], str] = {}
"""Saves asking git again at every edit. A blob's text never changes."""


@dataclass(frozen=True)
class Work:
    """An agent's changes in one work tree."""

    changes: list[Change]
    unread: list[Unread]
    shared: dict[str, Change]
    """Files that someone else has changed since: from the agent's text to the current one.

    `first` is the original text, without the other changes applied to it.
    """


@dataclass(frozen=True)
class Ledger:
    _database: Database
    session: str

    def recall(self, root: Path, changes: Sequence[Change], git: Git | None) -> list[Change]:
        """Set each change's `first` to the original text, with others' edits applied to it."""
        query, key = f"{_ROWS} AND path = ?", (self.session, os.fsencode(root))
        rows = []
        for change in changes:
            rows += self._database.read(query, *key, _old_name(change))
        histories = _histories(rows, git)
        recalled = []
        for change in changes:
            history = histories.get(os.fsdecode(_old_name(change)))
            first = history.first_of(change.before) if history else change.first
            recalled.append(replace(change, first=_without_conflict_markers(first, git)))
        return recalled

    def record(self, root: Path, changes: Sequence[Change], git: Git | None) -> None:
        """Store each file's first text, and the text that the agent left."""
        key = (self.session, os.fsencode(root))
        ids = _blob_ids([change.first for change in changes if change.first], git)
        rows = [
            (
                *key,
                os.fsencode(change.path),
                change.first and os.fsencode(change.first.path),
                change.first and ids.get(change.first),
                pack(change.first.text) if change.first and change.first not in ids else None,
                pack(text_of(change.after)),
                time.time(),
            )
            for change in changes
        ]

        def replace_rows(db: sqlite3.Connection) -> None:
            db.executemany(_FORGET, [(*key, _old_name(change)) for change in changes])
            db.executemany("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

        self._database.write(replace_rows)

    def roots(self) -> list[Path]:
        query = "SELECT DISTINCT root FROM files WHERE session = ?"
        rows = self._database.read(query, self.session)
        return [Path(os.fsdecode(root)) for (root,) in rows if os.path.isdir(root)]

    def paths(self, root: Path, since: float = 0, *, deleted_too: bool = False) -> list[str]:
        """List the files that the agent has changed."""
        query = "SELECT path, left NOT NULL FROM files WHERE (session, root) = (?, ?) AND at >= ?"
        rows = self._database.read(query, self.session, os.fsencode(root), since)
        return [os.fsdecode(path) for path, exists in rows if exists or deleted_too]

    def work(self, root: Path, git: Git | None) -> Work:
        """Return the agent's changes, from each file's first text to the one on the disk."""
        rows = self._database.read(f"{_ROWS} ORDER BY path", self.session, os.fsencode(root))
        histories = _histories(rows, git)
        work = Work([], [], {})
        for path in (os.fsdecode(row[0]) for row in rows):
            try:
                if path not in histories:
                    raise files.UnreadableError("git no longer holds its earlier text")
                now = files.source(root, path)
            except files.UnreadableError as error:
                work.unread.append(error.for_path(path))
                continue
            history = histories[path]
            if (first := history.first_of(now)) != now:
                work.changes.append(Change.between(first, now))
                if history.left != now:
                    work.shared[path] = Change(history.left, now, history.first)
        return work

    def as_left(self, root: Path, git: Git | None) -> list[Change]:
        """Return the changes from each file's first text to the agent's last, ignoring the disk."""
        rows = self._database.read(_ROWS, self.session, os.fsencode(root))
        return [
            Change.between(history.first, history.left)
            for history in _histories(rows, git).values()
            if history.first != history.left
        ]

    def forget(self, root: Path, paths: Collection[str]) -> None:
        keys = [(self.session, os.fsencode(root), os.fsencode(path)) for path in paths]
        self._database.execute(_FORGET, keys)

    def latest(self, root: Path) -> float:
        """Return the time of the agent's last change in the work tree."""
        query = "SELECT max(at) FROM files WHERE (session, root) = (?, ?)"
        return self._database.read(query, self.session, os.fsencode(root))[0][0] or 0.0

    def written_since(self, root: Path, moment: float) -> set[tuple[str, str | None]]:
        """Return each path and text that any session has recorded since `moment`."""
        query = "SELECT path, left FROM files WHERE root = ? AND at >= ?"
        rows = self._database.read(query, os.fsencode(root), moment)
        return {(os.fsdecode(path), unpack(left)) for path, left in rows}

    def announce(self, root: Path, source: Source) -> None:
        """Tell this daemon's other sessions about a text that is about to be written."""
        _announced.append((self.session, root, digest(source.path, source.text), time.time()))

    def announced_by_other(self, root: Path, source: Source) -> bool:
        """Say whether another session just announced this text, and may not have recorded it."""
        key, oldest = (root, digest(source.path, source.text)), time.time() - _ANNOUNCED_SECONDS
        return any(
            session != self.session and tuple(what) == key and moment > oldest
            for session, *what, moment in list(_announced)
        )


@dataclass(frozen=True)
class _History:
    first_path: str
    first: Source | None
    left: Source | None

    def first_of(self, now: Source | None) -> Source | None:
        """Return the file as it would be `now`, had the agent never touched it."""
        text = rebase(text_of(self.first), text_of(self.left), text_of(now))
        return _source(self.first_path, text)


def _without_conflict_markers(first: Source | None, git: Git | None) -> Source | None:
    """Strip uncommitted markers, so that they count as new but neither side's findings do."""
    if first is None or git is None or not conflict_markers.has_markers(first.text):
        return first
    with contextlib.suppress(OraclesError):
        committed = git.run("cat-file", "blob", f"HEAD:{first.path}", ok={0, 128})
        if not conflict_markers.has_markers(committed.decode(errors="replace")):
            return Source(first.path, conflict_markers.strip_markers(first.text))
    return first


def _source(path: str, text: str | None) -> Source | None:
    return None if text is None else Source(path, text)


def _old_name(change: Change) -> bytes:
    return os.fsencode(change.before.path if change.before else change.path)


def _histories(rows: Sequence[sqlite3.Row], git: Git | None) -> dict[str, _History]:
    """Index rows by path, leaving out a file whose first text git no longer has."""
    texts = _blob_texts([blob for _, _, blob, _, _ in rows if blob], git)
    histories = {}
    for name, first_name, blob, packed, left in rows:
        if not blob or blob in texts:
            path, first_path = os.fsdecode(name), os.fsdecode(first_name or name)
            first = _source(first_path, texts[blob] if blob else unpack(packed))
            histories[path] = _History(first_path, first, _source(path, unpack(left)))
    return histories


def _blob_ids(sources: Sequence[Source], git: Git | None) -> dict[Source, str]:
    """Return the blob id of each source whose exact text git already has."""
    ids = {}
    for source in sources:
        data = source.text.encode()
        ids[source] = hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()
    held = _blob_texts(list(ids.values()), git)
    return {source: blob for source, blob in ids.items() if blob in held}


def _blob_texts(blobs: Sequence[str], git: Git | None) -> dict[str, str]:
    """Return the text of each blob that git has, by id."""
    if git is None:
        return {}
    known = dict(_blob_cache)
    texts = {blob: known[git.root, blob] for blob in blobs if (git.root, blob) in known}
    if unknown := [blob for blob in blobs if blob not in texts]:
        with contextlib.suppress(OraclesError):
            texts |= {blob: data.decode() for blob, data in diffs.blobs(git, unknown).items()}
        if sum(map(len, known.values())) > _MAX_CACHED_CHARS:
            _blob_cache.clear()
        _blob_cache.update({(git.root, blob): text for blob, text in texts.items()})
    return texts
