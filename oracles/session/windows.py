"""Watches a work tree from the start of a call to its end, and records what the agent changed.

This serves whatever writes without saying what: a command, a background task, an MCP tool.
"""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.core.change import Change, Source, Unread
from oracles.core.errors import OraclesError, OutOfTimeError
from oracles.core.undo import is_part_of, undo
from oracles.git import diffs, git_status, reflog, repo, texts
from oracles.git.git_status import Status
from oracles.git.reflog import Position
from oracles.git.repo import Git
from oracles.session import journals, shell_changes, unread_files, watched_files
from oracles.session.hook_call import Call
from oracles.session.shell_changes import Window
from oracles.state import shell_snapshots
from oracles.state.cache import digest
from oracles.state.ledger import Kind
from oracles.state.shell_snapshots import BACKGROUND, COMMAND_SECONDS, Snapshot
from oracles.system import files

_STATUS_SECONDS = 5
_MAX_FILES = 5000
_NO_START = "a command's start was not recorded, so its edits are not checked; run `oracles check`"


class TooLargeError(OraclesError):
    """The work tree is over a limit, and will be at the next command too."""


def open_window(call_id: str, names: Iterable[str], context: RunContext, call: Call) -> None:
    state, git = call.state, context.git
    if git is None or state.store.has_notice(_too_large_cause(context.root)):
        return
    state.ledger.visit(context.root, git)
    status, position = _look(git)
    snapshot = _snapshot(git.root, status, position, names, call)
    # What has changed up to now is a background command's, and not this call's.
    for running in _in_background(git.root, call):
        _record(Window(running, status, position, git, _always), context, call)
        state.snapshots.put(BACKGROUND, replace(snapshot, names=running.names))
    state.snapshots.put(call_id, snapshot)
    watched_files.save_baseline(snapshot, context, state)


def close_window(
    before: Snapshot,
    context: RunContext,
    call: Call,
    *,
    was_running: Callable[[float], bool],
    goes_on: bool = False,
) -> tuple[list[Change], list[Unread]]:
    """Record the call's changes, and return those that it wrote and that are on the disk."""
    git = context.git
    if git is None or is_removed(before):
        return [], []
    status, position = _look(git)
    found = _record(Window(before, status, position, git, was_running), context, call)
    if goes_on or _in_background(git.root, call):
        call.state.snapshots.put(BACKGROUND, _snapshot(git.root, status, position, (), call))
    return found


def is_removed(snapshot: Snapshot) -> bool:
    return repo.work_tree(snapshot.root) != snapshot.root


def record_removed_trees(
    snapshots: Sequence[Snapshot], call: Call, *, was_running: Callable[[float], bool]
) -> None:
    """Record what a call committed in the work trees that it went on to remove."""
    ledger, since = call.state.ledger, min(snapshot.at for snapshot in snapshots)
    for root in {repo.common_folder(root): root for root in ledger.roots()}.values():
        git = call.open(root).git
        if git is None:
            continue
        # What was uncommitted when the call began is not its work.
        uncommitted = {path: old for old in filter(is_removed, snapshots) for path in old.dirty}
        for move in reflog.made_in_removed_trees(git, since, was_running):
            assert move.new
            call.state.store.keep(_commits_subject(root), [move.new])
            edits = []
            for edit in texts.load(root, git, diffs.between(git, move.old, move.new))[0]:
                with suppress(files.UnreadableError):
                    old = uncommitted.pop(edit.path, None)
                    before = call.state.snapshots.source(old, edit.path) if old else edit.before
                    if before != edit.after:
                        edits.append(Change.between(before, edit.after))
            ledger.record(root, ledger.recall(root, edits, git), git)


def settle(call: Call, *, is_over: Callable[[Snapshot], bool]) -> dict[str, str]:
    """Close the calls whose second hook never came, and return notices of what that missed."""
    gaps: dict[str, str] = {}
    for call_id in call.state.snapshots.open_calls():
        snapshots = call.state.snapshots.get(call_id)
        if call_id == BACKGROUND or not all(map(is_over, snapshots)):
            continue
        for before in filterfalse(is_removed, snapshots):
            # It may first have waited for the user's permission.
            end = before.at + 2 * COMMAND_SECONDS
            context = call.open(before.root)
            try:
                close_window(before, context, call, was_running=end.__gt__)
                watched_files.check_command(before, context, call.state)
            except OraclesError as error:
                gaps |= unchecked_notice(before.root, error)
        call.state.snapshots.drop(call_id)
    for root in call.state.ledger.roots():
        if proposed := call.state.ledger.take_proposed(root):
            made = [change for change in proposed if _was_made(change, root)]
            call.state.ledger.record(root, made, call.open(root).git)
    return gaps


def catch_up_with_background(call: Call, *, is_running: bool) -> dict[str, str]:
    """Record what background commands have changed so far. Return notices of what that missed."""
    gaps: dict[str, str] = {}
    for before in call.state.snapshots.get(BACKGROUND):
        try:
            close_window(before, call.open(before.root), call, was_running=_always)
        except OraclesError as error:
            gaps |= unchecked_notice(before.root, error)
    if not is_running:
        call.state.snapshots.drop(BACKGROUND)
    return gaps


def skip_background(call: Call, *, idle_since: float) -> None:
    """Leave to the user what changed between two turns, while a server or a watcher ran on."""
    for before in call.state.snapshots.get(BACKGROUND):
        if before.at <= idle_since:
            close_window(before, call.open(before.root), call, was_running=lambda _: False)


def unchecked_notice(root: Path, error: OraclesError) -> dict[str, str]:
    line = f"edits made through the shell in {root} are not checked: {error}"
    if isinstance(error, TooLargeError):
        hint = "have git ignore what is not source, and start a new session"
        return {_too_large_cause(root): f"{line}; {hint}"}
    return {_failure_cause(root): line}


def unwatched_notice(roots: Iterable[Path], call: Call) -> dict[str, str]:
    """Report a call that has ended without a snapshot, unless the cause is known already."""
    causes = [(_too_large_cause(root), _failure_cause(root)) for root in roots]
    if all(any(map(call.state.store.has_notice, known)) for known in causes):
        return {}
    return {} if call.state.storage_error else {_NO_START: _NO_START}


def commits(root: Path, call: Call) -> list[str]:
    """Return the commits that the session has made in the repository of `root`."""
    return call.state.store.kept(_commits_subject(root))


def subjects(root: Path) -> list[str]:
    """Name what is kept about `root` beside the ledger's edits."""
    return [_commits_subject(root), unread_files.subject(root)]


def _record(window: Window, context: RunContext, call: Call) -> tuple[list[Change], list[Unread]]:
    root, git, ledger = context.root, window.git, call.state.ledger
    effects = shell_changes.effects(window, call.state)
    call.state.store.keep(_commits_subject(root), effects.commits)
    unread_files.keep(effects.unread, context, call.state)
    written = [c for c in effects.written if not journals.is_written_by_hooks(c.path, context)]
    on_disk = ledger.recall(root, undo(written, lambda path: _source(root, path)), git)
    ledger.record(root, ledger.recall(root, written, git), git)
    ledger.record(root, ledger.recall(root, effects.restored, git), git, Kind.RESTORED)
    return on_disk, effects.unread


def _look(git: Git) -> tuple[Status, Position]:
    try:
        status = git_status.status(replace(git, deadline=git.deadline.within(_STATUS_SECONDS)))
    except OutOfTimeError as error:
        raise TooLargeError(f"`git status` takes over {_STATUS_SECONDS} s") from error
    if len(status.dirty) > _MAX_FILES:
        raise TooLargeError(f"over {_MAX_FILES} files are changed or untracked")
    return status, reflog.position(git, status.head)


def _snapshot(
    root: Path, status: Status, position: Position, names: Iterable[str], call: Call
) -> Snapshot:
    dirty = {path: shell_snapshots.version(root, path) for path in status.dirty}
    conflicts = [path for path, entry in status.dirty.items() if entry.in_conflict]
    return Snapshot(root, position, dirty, conflicts, time.time(), sorted(names), call.event.agent)


def _in_background(root: Path, call: Call) -> list[Snapshot]:
    return [snapshot for snapshot in call.state.snapshots.get(BACKGROUND) if snapshot.root == root]


def _was_made(proposed: Change, root: Path) -> bool:
    return is_part_of(proposed, Change.between(proposed.before, _source(root, proposed.path)))


def _source(root: Path, path: str) -> Source | None:
    content = files.read_or_none(root / path)
    return Source(path, content.text) if content else None


def _always(moment: float) -> bool:
    return True


def _too_large_cause(root: Path) -> str:
    return f"too large: {root}"


def _failure_cause(root: Path) -> str:
    return f"cannot watch: {root}"


def _commits_subject(root: Path) -> str:
    return f"commits {digest(str(repo.common_folder(root)))}"
