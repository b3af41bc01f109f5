"""Reads the texts on both sides of a diff, as git would check them out."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from oracles.core import languages
from oracles.core.change import Change, Source, Unread
from oracles.core.moves import follow_moves
from oracles.git import filters
from oracles.git.diffs import Pair, Version
from oracles.git.repo import Git
from oracles.system import files, process

_BYTES_PER_CALL = process.OUTPUT_LIMIT // 2
_LOST = "git does not have it; the clone is partial or damaged, so fetch or clone it in full"


def load(root: Path, git: Git | None, pairs: Sequence[Pair]) -> tuple[list[Change], list[Unread]]:
    """Read the pairs, and join the two halves of each moved file into one change."""
    changes, unread = read(root, git, pairs)
    return follow_moves(changes), unread


def read(root: Path, git: Git | None, pairs: Sequence[Pair]) -> tuple[list[Change], list[Unread]]:
    """Read both sides of each pair as they would be checked out, and keep those that differ."""
    stored = [side for pair in pairs for side in pair if side and side.blob]
    reader = _Reader(root, git, stored)
    changes, unread = [], []
    for before, after in pairs:
        try:
            new = reader.source(after) if after else None
        except files.UnreadableError as error:
            if after and (after.blob or os.path.lexists(root / after.path)):
                unread.append(error.for_path(after.path))
            continue
        try:
            old = reader.source(before) if before else None
        except files.UnreadableError as error:
            assert before
            # It had no text that we can read, and deleting it is still a change.
            old = Source(before.path, "")
            change = Change.between(old, new)
            if isinstance(error, filters.MissingError):
                if new or languages.is_source(before.path):
                    reason = f"its earlier text is missing: {error}"
                    unread.append(Unread(change.path, reason, best_effort=change))
                    continue
            elif new and not isinstance(error, files.BinaryError):
                unread.append(error.for_path(new.path))
                continue
        if old != new:
            changes.append(Change.between(old, new))
    return changes, unread


def sources(git: Git, versions: Iterable[Version]) -> list[Source]:
    """Read the versions that are text, as they would be checked out."""
    changes, _ = read(git.root, git, [(None, version) for version in versions])
    return [change.after for change in changes if change.after]


class _Reader:
    """Reads versions of files, with few calls to git for all the `stored` ones."""

    def __init__(self, root: Path, git: Git | None, stored: Sequence[Version]) -> None:
        self._root, self._git = root, git
        self._sizes: dict[str, int] = {}
        self._contents: dict[str, bytes] = {}
        self._filtered: set[str] = set()
        if git and stored:
            self._sizes = git.sizes([version.blob for version in stored if version.blob])
            self._contents = _within_limit(git, self._sizes)
            self._filtered = filters.filtered(git, {version.path for version in stored})

    def source(self, version: Version) -> Source | None:
        path = version.path
        if path.encode(errors="replace").decode() != path:
            raise files.UnreadableError("its name is not UTF-8, which tools cannot report on")
        if version.blob:
            return Source(path, files.decode(self._checked_out(path, version.blob), path).text)
        content = files.read(self._root / path)
        if content and filters.is_lfs_pointer(content.data):
            raise files.BinaryError(filters.NOT_DOWNLOADED)
        return Source(path, content.text) if content else None

    def _checked_out(self, path: str, blob: str) -> bytes:
        if self._git is None or blob not in self._sizes:
            raise filters.MissingError(_LOST)
        if blob not in self._contents:
            raise files.UnreadableError(files.TOO_LARGE)
        data = self._contents[blob]
        if filters.is_lfs_pointer(data):
            return filters.from_lfs(self._git, data)
        return filters.smudged(self._git, path, blob) if path in self._filtered else data


def blobs(git: Git, wanted: Sequence[str]) -> dict[str, bytes]:
    """Read the blobs that git has and that are within the size limit, as they are stored."""
    return _within_limit(git, git.sizes(wanted))


def _within_limit(git: Git, sizes: Mapping[str, int]) -> dict[str, bytes]:
    batches: list[list[str]] = []
    room = 0
    for blob, size in sizes.items():
        if size <= files.SIZE_LIMIT:
            if size >= room:
                batches.append([])
                room = _BYTES_PER_CALL
            batches[-1].append(blob)
            room -= size
    return {blob: data for batch in batches for blob, data in git.contents(batch).items()}
