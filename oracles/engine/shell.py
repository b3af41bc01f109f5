"""The `edit` tempo for a shell command: finds the changes that are the agent's, and judges them."""

import os
from dataclasses import replace

from oracles.checks.oracle import Formatter
from oracles.checks.project import Project
from oracles.config.settings import Settings
from oracles.core.change import Change, Source, Unread, text_of
from oracles.core.errors import OraclesError, OutOfTimeError
from oracles.core.finding import Tempo, Verdict
from oracles.core.rebase import rebase
from oracles.core.shell import Command
from oracles.engine import disclosure, switches
from oracles.engine.judge import enabled, judge
from oracles.state import marks
from oracles.state.ledger import Ledger
from oracles.state.marks import Mark
from oracles.system import files, git_status, snapshots
from oracles.system.git import Git
from oracles.system.git_status import Move, Status
from oracles.system.snapshots import Pair, Version

_STATUS_SECONDS = 5
_MOST_FILES = 5000


class TooLargeError(OraclesError):
    """The work tree is past a limit, and will be at the next command too."""


def mark(call: str, command: Command, git: Git, ledger: Ledger) -> None:
    status = _status(git)
    stash = git.commit(command.applied_stash) if command.applied_stash else None
    marks.put(call, git.root, status.head, stash, status.dirty, ledger)
    for made in marks.get(call, ledger):
        if made.root == git.root:
            switches.mark(made, Project(git.root, git.env, Settings()), ledger)


def review(before: Mark, command: Command, project: Project, ledger: Ledger) -> Verdict:
    verdict = _review_files(before, command, project, ledger)
    verdict += switches.review_command(before, project, ledger)
    disclosure.at_once(verdict.findings, ledger)
    return verdict


def _review_files(before: Mark, command: Command, project: Project, ledger: Ledger) -> Verdict:
    git = project.git
    if git is None:
        return Verdict()
    changes, unread = _agents_changes(before, command, git, ledger)
    if not changes and not unread:
        return Verdict()
    changes = ledger.recall(project.root, changes, git)
    ledger.record(project.root, changes, git)
    # The agent has not seen the whole file, so nothing is rewritten; formatting waits for Stop.
    oracles = [each for each in enabled(project, Tempo.EDIT) if not isinstance(each, Formatter)]
    return judge(changes, project, Tempo.EDIT, oracles, unread)


def _status(git: Git) -> Status:
    try:
        status = git_status.status(replace(git, deadline=git.deadline.within(_STATUS_SECONDS)))
    except OutOfTimeError as error:
        raise TooLargeError(f"`git status` takes over {_STATUS_SECONDS} s") from error
    if len(status.dirty) > _MOST_FILES:
        raise TooLargeError(f"over {_MOST_FILES} files are changed or untracked")
    return status


def _agents_changes(
    before: Mark, command: Command, git: Git, ledger: Ledger
) -> tuple[list[Change], list[Unread]]:
    now = _status(git)
    moves = _moves(before, now, command, git)
    paths = _suspects(before, now, moves, command, git)
    if not paths:
        return [], []

    # A file that was clean before is as HEAD had it then, or as git has since staged it.
    committed = {path: entry.committed for path, entry in now.dirty.items()}
    if now.head and now.head != before.head:
        for old, new in snapshots.between(git, before.head, now.head):
            committed[_path((old, new))] = old.blob if old else None
    elif command.brings_without_staging:
        committed = {path: entry.staged for path, entry in now.dirty.items()}
    clean = [path for path in paths if path not in before.dirty and path in committed]
    pairs = [(Version(p, committed[p]) if committed[p] else None, Version(p)) for p in clean]
    changes, unread = snapshots.read(git.root, git, pairs)

    for path in paths & before.dirty.keys():
        try:
            after = files.source(git.root, path)
            changes.append(Change.between(marks.source(before, path, ledger), after))
        except files.UnreadableError as error:
            if os.path.lexists(git.root / path):
                unread.append(error.about(path))

    changes = [change for change in changes if change.before != change.after]
    for move in moves:
        if not move.own:
            changes = _without(move, changes, git)
    # While the command ran, another agent may have edited the same work tree.
    claimed = ledger.claimed_since(git.root, before.at)
    ours = [each for each in changes if (each.path, text_of(each.after)) not in claimed]
    return snapshots.follow_moves(sorted(ours, key=lambda each: each.path)), unread


def _moves(before: Mark, now: Status, command: Command, git: Git) -> list[Move]:
    moves = []
    if before.stash:
        moves.append(Move(f"{before.stash}^1", before.stash, own=False))
        if untracked := git.commit(f"{before.stash}^3"):
            moves.append(Move(None, untracked, own=False))
    if now.head and now.head != before.head:
        guess = Move(before.head, now.head, own=not command.brings_without_staging)
        moves += git_status.moves(git, before.head, now.head) or [guess]
    return moves


def _suspects(before: Mark, now: Status, moves: list[Move], command: Command, git: Git) -> set[str]:
    """The paths where the agent may have changed something."""
    paths = {*before.dirty, *now.dirty}
    if command.brings_without_staging:
        paths = {path for path, entry in now.dirty.items() if not entry.as_staged}
    for move in moves:
        if move.own:
            paths.update(map(_path, snapshots.between(git, move.old, move.new)))
    return {
        path
        for path in paths
        if before.dirty.get(path) != marks.version(git.root, path)
        and not os.path.islink(git.root / path)
    }


def _without(move: Move, changes: list[Change], git: Git) -> list[Change]:
    """Counts what `move` brought in as having been there before the command."""
    paths = {change.path for change in changes}
    pairs = [pair for pair in snapshots.between(git, move.old, move.new) if _path(pair) in paths]
    brought = {change.path: change for change in snapshots.read(git.root, git, pairs)[0]}
    remaining = []
    for change in changes:
        if theirs := brought.get(change.path):
            text = rebase(text_of(change.before), text_of(theirs.before), text_of(theirs.after))
            change = Change.between(
                None if text is None else Source(change.path, text), change.after
            )
        if change.before != change.after:
            remaining.append(change)
    return remaining


def _path(pair: Pair) -> str:
    return next(side.path for side in pair if side)
