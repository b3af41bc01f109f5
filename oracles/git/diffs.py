"""Asks git which files differ, and where each side's version is."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from oracles.core.errors import CrashError
from oracles.git.repo import Git

_MAX_ARGUMENTS = 1000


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
