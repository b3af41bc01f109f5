"""Asks git what it did to a work tree between two moments."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from oracles.git import repo
from oracles.git.repo import Git
from oracles.system import files

_COMMITS_THE_TREE = re.compile(r"commit( \([\w-]+\))?:|rebase( -i)? \(continue\):|revert:")
_REWRITES_A_COMMIT = re.compile(r"[^:]*\((pick|reword|squash|fixup|edit)\):|am:")
_COPIES_A_COMMIT = re.compile(r"cherry-pick:")
_MERGE_TRACES = ("ORIG_HEAD", "MERGE_MSG", "SQUASH_MSG")
_BOOKMARK_ENTRIES = 3
_MAX_ENTRIES = 1000
_MAX_STASHES = 20
_MAX_POSITIONS = 100


@dataclass(frozen=True)
class Position:
    """Where git stood at one moment."""

    head: str | None
    entries: list[str]
    """The newest entries of HEAD's reflog, by which that moment is found again."""
    stashes: list[list[str]]
    """Each stash's commit and its parents: HEAD, the index and any untracked files."""
    merge_traces: list[str]
    """Stamps that change when git merges, even if it commits nothing."""


@dataclass(frozen=True)
class Move:
    """Git changed the files from one commit's to another's. `None` has no files."""

    old: str | None
    new: str | None


@dataclass(frozen=True)
class History:
    moves: list[Move]
    """The checkouts, merges, rebases, resets and new stashes, oldest first."""
    commits: list[Move]
    """What was committed from the work tree."""
    reverts: list[Move]
    """Those of `commits` that only put older lines back."""
    created: dict[str, int]
    """All of `commits` and the copies that a rebase made, each with its time."""


_positions: dict[Path, tuple[object, Position]] = {}


def position(git: Git, head: str | None) -> Position:
    folder, common = repo.git_folder(git.root), repo.common_folder(git.root)
    traces = [files.stamp(folder / name) for name in _MERGE_TRACES]
    # Git appends to a log or replaces it, so even a coarse clock cannot hide a change.
    logs = [folder / "logs/HEAD", common / "logs/refs/stash", common / "refs/stash"]
    state = (head, *map(files.stamp, logs))
    known = _positions.get(git.root)
    if known and known[0] == state:
        return replace(known[1], merge_traces=traces)
    listed = git.run("stash", "list", f"-{_MAX_STASHES}", "--format=%H %P").decode()
    entries = _entries(git, _BOOKMARK_ENTRIES) if head else []
    found = Position(head, entries, [line.split() for line in listed.splitlines()], traces)
    if len(_positions) >= _MAX_POSITIONS:
        _positions.clear()
    # With reftables, the logs are not in these files.
    if logs[0].is_file():
        _positions[git.root] = (state, found)
    return found


def at_creation(git: Git) -> Position:
    """Return the position of a new clone or linked work tree, just after its first checkout."""
    now = position(git, git.commit("HEAD"))
    first = _entries(git)[-1:] if now.head else []
    return Position(first[0].split()[0] if first else now.head, first, now.stashes, [])


def between(git: Git, old: Position, new: Position, since: float) -> History:
    history = History([], [], [], {})
    previous, follows_move = old.head, False
    for commit, moment, subject in _steps(git, old, new, since):
        if is_commit := bool(_COMMITS_THE_TREE.match(subject)):
            history.commits.append(Move(previous, commit))
        else:
            start = history.moves.pop().old if follows_move else previous
            history.moves.append(Move(start, commit))
        if subject.startswith("revert:"):
            history.reverts.append(Move(previous, commit))
        if is_commit or _REWRITES_A_COMMIT.match(subject):
            history.created[commit] = moment
        previous, follows_move = commit, not is_commit
    for stash in reversed([stash for stash in new.stashes if stash not in old.stashes]):
        arrivals = [n for n, move in enumerate(history.moves, start=1) if move.new == stash[1]]
        place = 0 if stash[1] == old.head else max(arrivals, default=0)
        history.moves[place:place] = [Move(move.new, move.old) for move in applying(stash)]
    return history


def applying(stash: Sequence[str]) -> list[Move]:
    """Return what a stash changes when it is applied."""
    return [Move(stash[1], stash[0]), *(Move(None, untracked) for untracked in stash[3:])]


def elsewhere(git: Git, head: str | None, most: int, but: Collection[str]) -> list[Move]:
    """List the newest commits of any branch or tag, leaving out the ancestors of `head`."""
    tips = ("--exclude=refs/stash", "--all", "--ignore-missing", "FETCH_HEAD", "MERGE_HEAD")
    excluded = [f"^{head}"] if head else []
    options = ("--parents", "--no-merges", "--date-order", f"--max-count={most}")
    rows = git.run("rev-list", *options, *tips, *excluded, "--").decode().splitlines()
    pairs = (row.partition(" ")[::2] for row in rows)
    return [Move(parent or None, commit) for commit, parent in pairs if commit not in but]


def made_in_removed_trees(git: Git, since: float, counts: Callable[[float], bool]) -> list[Move]:
    """List the commits written since a moment that no reflog explains, oldest first.

    A linked work tree takes its reflog with it. `counts` is asked about the time of each.
    """
    folder = repo.common_folder(git.root)
    options = ("--no-merges", "--topo-order", "--no-show-signature", "--format=%H %at %P")
    local = ("--ignore-missing", "HEAD", "--branches", "--not", "--remotes", "FETCH_HEAD")
    moves = []
    for row in git.run("log", f"-{_MAX_ENTRIES}", *options, *local, "--").decode().splitlines():
        commit, authored, *parents = row.split()
        # A commit's own dates are in whole seconds, which cannot tell it from one just before.
        file = folder / "objects" / commit[:2] / commit[2:]
        written = file.stat().st_mtime if int(authored) >= int(since) and file.exists() else 0
        if written >= since and counts(written):
            moves.append(Move(parents[0] if parents else None, commit))
    if not moves:
        return []
    heads = ["main-worktree/HEAD"]
    for link in folder.glob("worktrees/*/gitdir"):
        if os.path.exists(link.parent / files.text_or_empty(link).strip()):
            heads.append(f"worktrees/{link.parent.name}/HEAD")
    entries = [entry for head in heads if git.commit(head) for entry in _entries(git, head=head)]
    makers = (_COMMITS_THE_TREE, _REWRITES_A_COMMIT, _COPIES_A_COMMIT)
    explained = {
        commit
        for commit, _, subject in map(_parse, entries)
        if any(maker.match(subject) for maker in makers)
    }
    return [move for move in reversed(moves) if move.new not in explained]


def _entries(git: Git, most: int = _MAX_ENTRIES, head: str = "HEAD") -> list[str]:
    options = ("-z", f"-{most}", "--no-show-signature", "--date=unix", "--format=%H %gd %gs")
    return git.fields("reflog", "show", *options, head, "--")


def _parse(entry: str) -> tuple[str, int, str]:
    commit, selector, subject = entry.split(" ", 2)
    return commit, int(selector.rpartition("{")[2].rstrip("}")), subject


def _steps(git: Git, old: Position, new: Position, since: float) -> list[tuple[str, int, str]]:
    """Return each commit that HEAD went to, with the time and the reflog's reason, oldest first."""
    if new.head is None or (old.head, old.entries) == (new.head, new.entries):
        return []
    entries = _entries(git)
    size = len(old.entries) or _MAX_ENTRIES
    for count in range(1, len(entries) + 1):
        if entries[count : count + size] == old.entries:
            return [_parse(entry) for entry in reversed(entries[:count])]
    # The reflog is off or has been cut, so go by the age of the commit.
    made_at = int(git.run("log", "-1", "--no-show-signature", "--format=%ct", new.head, "--"))
    return [(new.head, made_at, "commit:" if made_at >= int(since) else "checkout:")]
