"""The changes that git knows of, as texts before and after."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from oracles.core.change import Change, Source, Unread
from oracles.git.repo import Git
from oracles.system import files, process

_BYTES_PER_CALL = process.OUTPUT_LIMIT // 2
_MOST_COMPARISONS = 5000
"""Deleted files times created files. Past this, a moved file must keep its text or its name."""


@dataclass(frozen=True)
class Version:
    """Where to get one side of a change: from a blob, or else from the work tree."""

    path: str
    blob: str | None = None


Pair = tuple[Version | None, Version | None]


def since(git: Git, commit: str | None, *, staged: bool = False) -> list[Pair]:
    """What differs between `commit` and the index, or the work tree with its untracked files."""
    base = commit or _empty_tree(git)
    # Unlike `git diff`, this never refreshes the index; files that were only touched drop out
    # once their texts are compared.
    fields = git.fields("diff-index", "-z", "-M", *["--cached"] * staged, base, "--")
    return _pairs(fields, staged) + ([] if staged else _created(git, "--others"))


def unstaged(git: Git) -> list[Pair]:
    """What differs between the index and the work tree with its untracked files."""
    return _pairs(git.fields("diff-files", "-z"), stored=False) + _created(git, "--others")


def between(git: Git, old: str | None, new: str) -> list[Pair]:
    """What differs between two commits. A renamed file is a deletion and a creation."""
    return _pairs(git.fields("diff-tree", "-z", "-r", old or _empty_tree(git), new), stored=True)


def _empty_tree(git: Git) -> str:
    return git.run("hash-object", "-t", "tree", "--stdin").decode().strip()


def _pairs(raw_diff: list[str], stored: bool) -> list[Pair]:
    """Unless the new side is `stored` in git, it is the work tree."""
    fields = iter(raw_diff)
    pairs: list[Pair] = []
    for header in fields:
        old_mode, new_mode, old_blob, new_blob, status = header[1:].split()
        old_path = next(fields)
        new_path = next(fields) if status.startswith("R") else old_path
        before = Version(old_path, old_blob) if _is_file(old_mode) else None
        after = Version(new_path, new_blob if stored else None) if _is_file(new_mode) else None
        if before or after:
            pairs.append((before, after))
    return pairs


def everything(git: Git) -> list[Pair]:
    """Every file that git would commit, as if it were new."""
    return _created(git, "--others", "--cached")


def _created(git: Git, *which: str) -> list[Pair]:
    paths = dict.fromkeys(git.fields("ls-files", "-z", "--exclude-standard", *which))
    return [(None, Version(path)) for path in paths if _is_plain(git.root / path)]


def _is_file(mode: str) -> bool:
    return mode.startswith("100")


def _is_plain(path: Path) -> bool:
    return os.path.isfile(path) and not os.path.islink(path)


def load(root: Path, git: Git | None, pairs: Sequence[Pair]) -> tuple[list[Change], list[Unread]]:
    """Like `read`, with each moved file as one change."""
    changes, unread = read(root, git, pairs)
    return follow_moves(changes), unread


def read(root: Path, git: Git | None, pairs: Sequence[Pair]) -> tuple[list[Change], list[Unread]]:
    """The texts of those pairs whose sides differ."""
    wanted = [side.blob for pair in pairs for side in pair if side and side.blob]
    held = blobs(git, wanted) if git and wanted else {}

    def source(version: Version | None) -> Source | None:
        if version and version.path.encode(errors="replace").decode() != version.path:
            raise files.UnreadableError("its name is not UTF-8, which tools cannot report on")
        if version is None or version.blob is None:
            return files.source(root, version.path) if version else None
        if version.blob not in held:
            raise files.UnreadableError(f"git does not hold it, or {files.TOO_LARGE}")
        return Source(version.path, files.decode(held[version.blob]).text)

    def earlier(version: Version | None) -> Source | None:
        try:
            return source(version)
        except files.BinaryError:
            # It had no text, so any that it has now is new; and deleting it is still a change.
            assert version
            return Source(version.path, "")

    changes, unread = [], []
    for before, after in pairs:
        try:
            change = Change.between(earlier(before), source(after))
        except files.UnreadableError as error:
            if after and (after.blob or os.path.lexists(root / after.path)):
                unread.append(error.about(after.path))
            continue
        if change.before != change.after:
            changes.append(change)
    return changes, unread


def blobs(git: Git, wanted: Sequence[str]) -> dict[str, bytes]:
    """The content of those blobs that git holds and that are within the size limit."""
    batches: list[list[str]] = []
    room = 0
    for blob, size in git.sizes(wanted).items():
        if size <= files.SIZE_LIMIT:
            if size >= room:
                batches.append([])
                room = _BYTES_PER_CALL
            batches[-1].append(blob)
            room -= size
    return {blob: data for batch in batches for blob, data in git.contents(batch).items()}


def follow_moves(changes: Sequence[Change]) -> list[Change]:
    """Makes one change of a deletion and a creation with much the same text, as `mv` leaves."""
    deleted = [change.before for change in changes if change.before and not change.after]
    created = [change.after for change in changes if change.after and not change.before]
    followed = [change for change in changes if change.before and change.after]
    taken: set[Source] = set()
    for old, new in _likely_moves(deleted, created) if deleted else ():
        if old not in taken and new not in taken:
            taken |= {old, new}
            followed.append(Change.between(old, new))
    followed += [Change.between(old, None) for old in deleted if old not in taken]
    return followed + [Change.between(None, new) for new in created if new not in taken]


def _likely_moves(deleted: list[Source], created: list[Source]) -> Iterator[tuple[Source, Source]]:
    """The most alike first, down to half the lines in common, which is git's own threshold."""
    lines = {source: set(map(str.strip, source.lines)) - {""} for source in (*deleted, *created)}
    if len(deleted) * len(created) <= _MOST_COMPARISONS:
        pairs = list(product(deleted, created))
    else:
        by_name = {os.path.basename(old.path): old for old in deleted}
        by_text = {old.text: old for old in deleted}
        twins = (
            by_text.get(new.text) or by_name.get(os.path.basename(new.path)) for new in created
        )
        pairs = [(old, new) for old, new in zip(twins, created, strict=True) if old]

    def likeness(pair: tuple[Source, Source]) -> tuple[float, bool]:
        old, new = (lines[source] for source in pair)
        if old and new:
            shared = len(old & new) / max(len(old), len(new))
        else:
            shared = float(old == new and pair[0].suffix == pair[1].suffix)
        return shared, len({os.path.basename(source.path) for source in pair}) == 1

    scores = {pair: score for pair in pairs if (score := likeness(pair))[0] >= 0.5}
    yield from sorted(scores, key=scores.__getitem__, reverse=True)
