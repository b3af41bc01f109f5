"""Reads git's diffs as texts before and after."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from oracles.core.change import Change, Source, Unread
from oracles.git.repo import Git
from oracles.system import files, process

_BYTES_PER_CALL = process.OUTPUT_LIMIT // 2
_MAX_COMPARISONS = 5000
"""Deleted files times created files. Past this, a moved file must keep its text or its name."""


@dataclass(frozen=True)
class Version:
    """Where to get one side of a change: from a blob, or else from the work tree."""

    path: str
    blob: str | None = None


Pair = tuple[Version | None, Version | None]


def since(git: Git, commit: str | None, *, staged: bool = False) -> list[Pair]:
    """Diff `commit` against the index, or against the work tree with its untracked files."""
    base = commit or _empty_tree(git)
    # Unlike `git diff`, this never refreshes the index; files that were only touched drop out
    # once their texts are compared.
    if staged:
        return _pairs(git.fields("diff-index", "-z", "-M", "--cached", base, "--"), stored=True)
    tracked = _pairs(git.fields("diff-index", "-z", "-M", base, "--"), stored=False)
    return tracked + _created(git, "--others")


def unstaged(git: Git) -> list[Pair]:
    """Diff the index against the work tree with its untracked files."""
    return _pairs(git.fields("diff-files", "-z"), stored=False) + _created(git, "--others")


def by_path(pairs: Iterable[Pair]) -> dict[str, Version | None]:
    """Map each path to its new version, or to `None` if it was deleted or renamed away."""
    pairs = list(pairs)
    gone: dict[str, Version | None] = {before.path: None for before, _ in pairs if before}
    return gone | {after.path: after for _, after in pairs if after}


def versions_at(git: Git, commit: str, paths: Collection[str]) -> list[Version]:
    """List the versions that a commit has of `paths`."""
    rows = (row.split("\t", 1) for row in git.fields("ls-tree", "-z", "-r", commit))
    return [
        Version(path, entry.split()[2]) for entry, path in rows if path in paths and is_file(entry)
    ]


def between(git: Git, old: str | None, new: str) -> list[Pair]:
    """Diff two commits. A renamed file is a deletion and a creation."""
    return _pairs(git.fields("diff-tree", "-z", "-r", old or _empty_tree(git), new), stored=True)


def _empty_tree(git: Git) -> str:
    return git.run("hash-object", "-t", "tree", "--stdin").decode().strip()


def _pairs(raw_diff: list[str], stored: bool) -> list[Pair]:
    """Parse a raw diff. The new side is a blob if it is `stored` in git, or else the work tree."""
    fields = iter(raw_diff)
    pairs: list[Pair] = []
    for header in fields:
        old_mode, new_mode, old_blob, new_blob, status = header[1:].split()
        old_path = next(fields)
        new_path = next(fields) if status.startswith("R") else old_path
        before = Version(old_path, old_blob) if is_file(old_mode) else None
        after = Version(new_path, new_blob if stored else None) if is_file(new_mode) else None
        if before or after:
            pairs.append((before, after))
    return pairs


def all_files(git: Git) -> list[Pair]:
    """List every file that git would commit, as if it were new."""
    return _created(git, "--others", "--cached")


def _created(git: Git, *options: str) -> list[Pair]:
    paths = dict.fromkeys(git.fields("ls-files", "-z", "--exclude-standard", *options))
    return [(None, Version(path)) for path in paths if _is_regular_file(git.root / path)]


def is_file(mode: str) -> bool:
    return mode.startswith("100")


def _is_regular_file(path: Path) -> bool:
    return os.path.isfile(path) and not os.path.islink(path)


def load(root: Path, git: Git | None, pairs: Sequence[Pair]) -> tuple[list[Change], list[Unread]]:
    """Read the pairs, and join the two halves of each moved file into one change."""
    changes, unread = read(root, git, pairs)
    return follow_moves(changes), unread


def read(root: Path, git: Git | None, pairs: Sequence[Pair]) -> tuple[list[Change], list[Unread]]:
    """Read both sides of each pair, and keep the pairs whose sides differ."""
    wanted = [side.blob for pair in pairs for side in pair if side and side.blob]
    contents = blobs(git, wanted) if git and wanted else {}

    def source(version: Version) -> Source | None:
        if version.path.encode(errors="replace").decode() != version.path:
            raise files.UnreadableError("its name is not UTF-8, which tools cannot report on")
        if version.blob is None:
            return files.source(root, version.path)
        if version.blob not in contents:
            raise files.UnreadableError(f"git does not have it, or {files.TOO_LARGE}")
        return Source(version.path, files.decode(contents[version.blob]).text)

    def old_source(version: Version) -> Source | None:
        try:
            return source(version)
        except files.BinaryError:
            # It had no text, so any that it has now is new; and deleting it is still a change.
            return Source(version.path, "")

    changes, unread = [], []
    for before, after in pairs:
        try:
            old = old_source(before) if before else None
            new = source(after) if after else None
        except files.UnreadableError as error:
            if after and (after.blob or os.path.lexists(root / after.path)):
                unread.append(error.for_path(after.path))
            continue
        if old != new:
            changes.append(Change.between(old, new))
    return changes, unread


def blobs(git: Git, wanted: Sequence[str]) -> dict[str, bytes]:
    """Read the blobs that git has and that are within the size limit."""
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
    """Join a deletion and a creation with similar text into one change, as after `mv`."""
    deleted = [change.before for change in changes if change.before and not change.after]
    created = [change.after for change in changes if change.after and not change.before]
    followed = [change for change in changes if change.before and change.after]
    taken: set[Source] = set()
    for old, new in _likely_moves(deleted, created):
        if old not in taken and new not in taken:
            taken |= {old, new}
            followed.append(Change.between(old, new))
    followed += [Change.between(old, None) for old in deleted if old not in taken]
    return followed + [Change.between(None, new) for new in created if new not in taken]


def _likely_moves(deleted: list[Source], created: list[Source]) -> list[tuple[Source, Source]]:
    """List the pairs that share at least half their lines, as git does, most similar first."""
    if not deleted:
        return []
    if len(deleted) * len(created) <= _MAX_COMPARISONS:
        pairs = list(product(deleted, created))
    else:
        by_name = {os.path.basename(old.path): old for old in deleted}
        by_text = {old.text: old for old in deleted}
        pairs = []
        for new in created:
            if match := by_text.get(new.text) or by_name.get(os.path.basename(new.path)):
                pairs.append((match, new))

    lines = {source: set(map(str.strip, source.lines)) - {""} for source in (*deleted, *created)}
    scores = {}
    for old, new in pairs:
        if lines[old] or lines[new]:
            shared = len(lines[old] & lines[new]) / max(len(lines[old]), len(lines[new]))
        else:
            shared = float(old.suffix == new.suffix)
        if shared >= 0.5:
            scores[old, new] = shared, os.path.basename(old.path) == os.path.basename(new.path)
    return sorted(scores, key=lambda pair: scores[pair], reverse=True)
