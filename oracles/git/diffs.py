"""Reads git's diffs as texts before and after."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from oracles.core import languages
from oracles.core.change import Change, Source, Unread
from oracles.core.errors import CrashError
from oracles.git import filters
from oracles.git.repo import Git
from oracles.system import files, process

_BYTES_PER_CALL = process.OUTPUT_LIMIT // 2
_MAX_COMPARISONS = 5000
"""Deleted files times created files. Past this, a moved file must keep its text or its name."""
_MAX_ARGUMENTS = 1000
_LOST = "git does not have it; the clone is partial or damaged, so fetch or clone it in full"


@dataclass(frozen=True)
class Version:
    """Where to get one side of a change: from a blob, or else from the work tree."""

    path: str
    blob: str | None = None


Pair = tuple[Version | None, Version | None]


def since(
    git: Git, commit: str | None, *, staged: bool = False, untracked: bool = True
) -> list[Pair]:
    """Diff `commit` against the index, or against the work tree with its untracked files."""
    base = commit or _empty_tree(git)
    # Unlike `git diff`, this never refreshes the index; files that were only touched drop out
    # once their texts are compared.
    arguments = ("--cached", base, "--") if staged else (base, "--")
    try:
        raw_diff = git.fields("diff-index", "-z", "-M", *arguments)
    except CrashError:
        # Only the search for renames needs the old texts, which a partial clone may lack.
        raw_diff = git.fields("diff-index", "-z", *arguments)
    tracked = _pairs(raw_diff, stored=staged)
    return tracked + _created(git, "--others") if untracked and not staged else tracked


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
    only = [f"./{path}" for path in paths] if len(paths) <= _MAX_ARGUMENTS else []
    rows = (row.split("\t", 1) for row in git.fields("ls-tree", "-z", "-r", commit, "--", *only))
    return [
        Version(path, entry.split()[2]) for entry, path in rows if path in paths and is_file(entry)
    ]


def path_of(pair: Pair) -> str:
    return next(side.path for side in pair if side)


def of_each(
    git: Git, commits: Sequence[tuple[str | None, str]], paths: Collection[str]
) -> list[Pair]:
    """Diff each pair of an old and a new commit within `paths`, in one call."""
    lines = "".join(f"{new} {old or ''}".strip() + "\n" for old, new in commits)
    options = ("--stdin", "-z", "-r", "--root", "--no-commit-id")
    literal = [f":(literal){path}" for path in paths]
    output = git.run("diff-tree", *options, "--", *literal, stdin=lines.encode())
    return _pairs(os.fsdecode(output).split("\0")[:-1], stored=True)


def between(git: Git, old: str | None, new: str | None) -> list[Pair]:
    """Diff two commits. A renamed file is a deletion and a creation."""
    trees = (commit or _empty_tree(git) for commit in (old, new))
    return _pairs(git.fields("diff-tree", "-z", "-r", *trees), stored=True)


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
