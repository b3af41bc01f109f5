"""Separates the agent's changes during a shell command from those of git or another agent."""

import os

from oracles.core import conflict_markers
from oracles.core.change import Change, Source, Unread, text_of
from oracles.core.rebase import rebase
from oracles.git import diffs, git_status
from oracles.git.diffs import Pair, Version
from oracles.git.git_status import Move, Status
from oracles.git.repo import Git
from oracles.leaks import secrets
from oracles.session.shell_command import Command
from oracles.state import shell_snapshots
from oracles.state.cache import digest
from oracles.state.session_state import SessionState
from oracles.state.shell_snapshots import Snapshot
from oracles.system import files

_TICK_SECONDS = 0.02
"""File timestamps can lag behind `time.time()` by this much."""


def agent_changes(
    before: Snapshot, now: Status, command: Command, git: Git, state: SessionState
) -> tuple[list[Change], list[Unread]]:
    moves = _git_moves(before, now, command, git)
    paths = _candidate_paths(before, now, moves, command, git)
    if not paths:
        return [], []

    # A file that was clean before is as HEAD had it then, or as git has since staged it.
    committed = {path: entry.committed for path, entry in now.dirty.items()}
    if now.head and now.head != before.head:
        for old, new in diffs.between(git, before.head, now.head):
            committed[_path((old, new))] = old.blob if old else None
    elif command.is_checkout_without_staging:
        committed = {path: entry.staged for path, entry in now.dirty.items()}
    clean = [path for path in paths if path not in before.dirty and path in committed]
    pairs = []
    for path in clean:
        blob = committed[path]
        pairs.append((Version(path, blob) if blob else None, Version(path)))
    changes, unread = diffs.read(git.root, git, pairs)

    for path in paths & before.dirty.keys():
        try:
            after = files.source(git.root, path)
            changes.append(Change.between(state.snapshots.source(before, path), after))
        except files.UnreadableError as error:
            if os.path.lexists(git.root / path):
                unread.append(error.for_path(path))

    changes = [change for change in changes if change.before != change.after]
    for move in moves:
        if not move.own:
            changes = _without_move(move, changes, git)
    changes = diffs.follow_moves(_own_changes(changes, before, state))
    if any(change.path.endswith(".gitignore") for change in changes):
        changes = [change for change in changes if not _was_only_unignored(change, before)]
    return changes, unread


def _own_changes(changes: list[Change], before: Snapshot, state: SessionState) -> list[Change]:
    """Drop the changes that another agent made in the same work tree during the command."""
    claimed = state.ledger.written_since(before.root, before.at)
    running = state.snapshots.of_other_agents(before.root)
    theirs = {name for snapshot in running for name in snapshot.names}
    kept = []
    for change in sorted(changes, key=lambda change: change.path):
        name = digest(os.path.basename(change.path))
        is_claimed = name in theirs or (change.path, text_of(change.after)) in claimed
        is_announced = change.after and state.ledger.announced_by_other(before.root, change.after)
        if name in before.names or not (is_claimed or is_announced):
            kept.append(change)
    return kept


def _was_only_unignored(change: Change, before: Snapshot) -> bool:
    """Detect an old file that git no longer ignores. It counts as new only if it has a secret."""
    if change.before or not change.after or secrets.find(change.after.text, change.path):
        return False
    return (before.root / change.path).stat().st_ctime < before.at - _TICK_SECONDS


def _git_moves(before: Snapshot, now: Status, command: Command, git: Git) -> list[Move]:
    """List what git did during the command: the stash that it applied, and each move of HEAD."""
    moves = []
    if before.stash:
        moves.append(Move(f"{before.stash}^1", before.stash, own=False))
        if untracked := git.commit(f"{before.stash}^3"):
            moves.append(Move(None, untracked, own=False))
    if now.head and now.head != before.head:
        guess = Move(before.head, now.head, own=not command.is_checkout_without_staging)
        moves += git_status.moves(git, before.head, now.head) or [guess]
    return moves


def _candidate_paths(
    before: Snapshot, now: Status, moves: list[Move], command: Command, git: Git
) -> set[str]:
    """Return the paths that the agent may have changed."""
    # A file that was already in conflict is the agent's to resolve.
    in_conflict = {path for path, entry in now.dirty.items() if entry.in_conflict}
    in_conflict -= before.dirty.keys()
    paths = {*before.dirty, *now.dirty}
    # A merge that stops at a conflict has staged the rest of what it brings.
    if command.is_checkout_without_staging or in_conflict:
        paths = {path for path, entry in now.dirty.items() if not entry.as_staged}
    for move in moves:
        if move.own:
            paths.update(map(_path, diffs.between(git, move.old, move.new)))
    return {
        path
        for path in paths
        if path not in in_conflict
        and before.dirty.get(path) != shell_snapshots.version(git.root, path)
        and not os.path.islink(git.root / path)
    }


def _without_move(move: Move, changes: list[Change], git: Git) -> list[Change]:
    """Treat what `move` brought in as if it had been there before the command."""
    paths = {change.path for change in changes}
    pairs = [pair for pair in diffs.between(git, move.old, move.new) if _path(pair) in paths]
    brought = {change.path: change for change in diffs.read(git.root, git, pairs)[0]}
    remaining = []
    for change in changes:
        # The commit that ends a merge holds the agent's own resolution.
        resolved = change.before and conflict_markers.has_markers(change.before.text)
        if not resolved and (theirs := brought.get(change.path)):
            text = rebase(text_of(change.before), text_of(theirs.before), text_of(theirs.after))
            baseline = None if text is None else Source(change.path, text)
            change = Change.between(baseline, change.after)
        if change.before != change.after:
            remaining.append(change)
    return remaining


def _path(pair: Pair) -> str:
    return next(side.path for side in pair if side)
