"""Separates the agent's changes during a call from those of git, the user or another agent."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from oracles.core.change import Change, Source, Unread, paths_of, undone
from oracles.core.moves import follow_moves
from oracles.core.undo import is_part_of, undo
from oracles.git import diffs, reflog, texts
from oracles.git.git_status import Status
from oracles.git.reflog import History, Move, Position
from oracles.git.repo import Git
from oracles.leaks import secrets
from oracles.state import shell_snapshots
from oracles.state.cache import digest
from oracles.state.ledger import Kind
from oracles.state.session_state import SessionState
from oracles.state.shell_snapshots import Snapshot
from oracles.system import files

GIT_NAME = digest("git")
"""Among a snapshot's names if the command runs git."""
_TICK_SECONDS = 0.02
"""File timestamps can lag behind `time.time()` by this much."""
_MAX_UNMERGED_COMMITS = 200
_MAX_PAST_COMMITS = 3000
_MAX_PATHS = 1000
_MAX_PATCHES_PER_FILE = 30

_Tree = dict[str, Source | None]


@dataclass(frozen=True)
class Effects:
    written: list[Change] = field(default_factory=list)
    restored: list[Change] = field(default_factory=list)
    """Content that git held, which the agent put into single files."""
    unread: list[Unread] = field(default_factory=list)
    commits: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Window:
    """A work tree before and after a call."""

    before: Snapshot
    status: Status
    position: Position
    git: Git
    was_running: Callable[[float], bool]
    """Says whether the call may have been running at a moment."""


def effects(window: Window, state: SessionState) -> Effects:
    """Undo all that others did during the call. What still differs is the agent's."""
    before, git = window.before, window.git
    history = reflog.between(git, before.position, window.position, before.at)
    made = [commit for commit, moment in history.created.items() if window.was_running(moment)]
    unfinished = _left_by_a_stopped_merge(window)
    paths = _candidates(window, history, unfinished, state)
    if not paths:
        return Effects(commits=made)
    old, new, unread = _read(paths, unfinished, window, state)

    steps = state.ledger.of_anybody_since(before.root, before.at)
    certain = [edit for move in history.moves for edit in _edits(move, new, git)]
    certain += [step.change for step in steps if step.kind is not Kind.PROPOSED]
    new = _without([edit for edit in certain if new.keys() >= set(paths_of([edit]))], new)

    # Nothing says whether these happened, so each counts only if all its lines have arrived.
    stashed = [move for stash in before.position.stashes for move in reflog.applying(stash)]
    possible = [step.change for step in steps if step.kind is Kind.PROPOSED]
    old, unstashed = _after_renames(_edits_of_each(stashed, old, new, git), old, new)
    new = _without_arrivals([*possible, *unstashed], old, new)
    typed = _without_history(window, history, old, new)

    written = follow_moves(_differences(old, typed))
    if any(change.path.endswith(".gitignore") for change in written):
        written = [change for change in written if not _was_only_unignored(change, before)]
    has_merged = window.position.merge_traces != before.position.merge_traces
    return Effects(written, [] if has_merged else _differences(typed, new), unread, made)


def _left_by_a_stopped_merge(window: Window) -> set[str]:
    """Return the files of a merge that stopped at a conflict. It has staged all but those."""
    before, dirty = window.before, window.status.dirty
    conflicts = {path for path, entry in dirty.items() if entry.in_conflict}
    if window.position.entries == before.position.entries:
        # A file that was already in conflict is the agent's to resolve.
        conflicts -= set(before.conflicts)
    return conflicts and conflicts | {path for path, entry in dirty.items() if entry.as_staged}


def _candidates(
    window: Window, history: History, unfinished: set[str], state: SessionState
) -> set[str]:
    """Return the paths that the agent may have changed. Not those that git only checked out."""
    before, git = window.before, window.git
    stashes = [stash for stash in window.position.stashes if stash not in before.position.stashes]
    paths = {*before.dirty, *window.status.dirty} - unfinished
    for move in [*history.commits, *(move for stash in stashes for move in reflog.applying(stash))]:
        paths.update(map(diffs.path_of, diffs.between(git, move.old, move.new)))
    running = state.snapshots.of_other_agents(before.root)
    claimed = {name for snapshot in running for name in snapshot.names} - set(before.names)

    def is_candidate(path: str) -> bool:
        file = git.root / path
        if before.dirty.get(path) == shell_snapshots.version(git.root, path) or file.is_symlink():
            return False
        if not window.was_running(file.stat().st_ctime if file.exists() else before.at):
            return False
        return digest(file.name) not in claimed

    return set(filter(is_candidate, paths))


def _read(
    paths: set[str], unfinished: set[str], window: Window, state: SessionState
) -> tuple[_Tree, _Tree, list[Unread]]:
    """Read the files before and after the call. An unfinished merge is left out of them."""
    before, git = window.before, window.git
    old, unread = _committed(before.position.head, paths - before.dirty.keys(), git)
    new, _ = _committed(window.position.head, paths & unfinished, git)
    for path in sorted(paths):
        try:
            if path not in unfinished:
                new[path] = files.source(git.root, path)
            if path in before.dirty:
                old[path] = state.snapshots.source(before, path)
        except files.UnreadableError as error:
            unread.append(error.for_path(path))
    # Deleting a file that has no text for us is still a change.
    deleted = {file.path for file in unread if file.path in new and new[file.path] is None}
    old |= {path: Source(path, "") for path in deleted}
    # A binary file has no earlier text, so any that it has now is new.
    unread = [f for f in unread if not (f.path in deleted or (f.binary and f.path in new))]
    readable = new.keys() - {file.path for file in unread}
    return (
        {path: old.get(path) for path in readable},
        {path: new[path] for path in readable},
        [file for file in dict.fromkeys(unread) if os.path.lexists(git.root / file.path)],
    )


def _committed(commit: str | None, paths: set[str], git: Git) -> tuple[_Tree, list[Unread]]:
    versions = diffs.versions_at(git, commit, paths) if commit and paths else []
    changes, unread = texts.read(git.root, git, [(None, version) for version in versions])
    return dict.fromkeys(paths) | {change.path: change.after for change in changes}, unread


def _edits(move: Move, paths: Collection[str], git: Git) -> list[Change]:
    pairs = diffs.between(git, move.old, move.new)
    return texts.load(git.root, git, [pair for pair in pairs if diffs.path_of(pair) in paths])[0]


def _edits_of_each(moves: Sequence[Move], old: _Tree, new: _Tree, git: Git) -> list[Change]:
    """Return what each of `moves` did to the files that differ, in that order."""
    paths = paths_of(_differences(old, new))[:_MAX_PATHS]
    commits = [(move.old, move.new) for move in moves if move.new]
    counts: Counter[str] = Counter()
    pairs = []
    for pair in diffs.of_each(git, commits, paths) if commits and paths else ():
        counts[diffs.path_of(pair)] += 1
        if counts[diffs.path_of(pair)] <= _MAX_PATCHES_PER_FILE:
            pairs.append(pair)
    return texts.read(git.root, git, pairs)[0]


def _after_renames(edits: list[Change], old: _Tree, new: _Tree) -> tuple[_Tree, list[Change]]:
    """Make in `old` those renames among `edits` that have happened, and leave their lines to undo.

    Git renames the file as it is now, which may have gained lines since the edit was made.
    """
    for move in follow_moves(edits):
        source = old.get(move.before.path) if move.before else None
        if source and move.before and not (new[source.path] or old[move.path]) and new[move.path]:
            old = old | {source.path: None, move.path: Source(move.path, source.text)}
            in_place = Change.between(Source(move.path, move.before.text), move.after)
            edits = [in_place, *(edit for edit in edits if edit.path not in paths_of([move]))]
    return old, edits


def _without(edits: Sequence[Change], tree: _Tree) -> _Tree:
    return tree | undone(undo(edits, tree.get))


def _without_arrivals(edits: Sequence[Change], old: _Tree, new: _Tree) -> _Tree:
    """Undo each of `edits`, newest first, whose lines all arrived between `old` and `new`."""
    for edit in edits:
        if edit.path in new and is_part_of(edit, Change.between(old[edit.path], new[edit.path])):
            new = _without([edit], new)
    return new


def _without_history(window: Window, history: History, old: _Tree, new: _Tree) -> _Tree:
    """Undo the lines that came from other branches, and the files that came from past commits."""
    before, git = window.before, window.git
    if old == new:
        return new
    unmerged = reflog.elsewhere(git, before.position.head, _MAX_UNMERGED_COMMITS, history.created)
    typed = _without([edit for move in history.reverts for edit in _edits(move, new, git)], new)
    typed = _without_arrivals(_edits_of_each(unmerged, old, typed, git), old, typed)
    # Without git's help, an old text is no restore. The agent has made an old mistake again.
    staged = {path for path, entry in window.status.dirty.items() if entry.as_staged}
    suspects = [
        path
        for path, source in new.items()
        if source and typed[path] != old[path] and "\n" not in path
        if GIT_NAME in before.names or path in staged or path not in window.status.dirty
    ]
    return typed | {path: old[path] for path in _in_history(suspects, new, history, git)}


def _in_history(
    paths: Sequence[str], tree: Mapping[str, Source | None], history: History, git: Git
) -> list[str]:
    """Return the files that are exactly as some earlier commit has them."""
    on_disk = [path for path in paths[:_MAX_PATHS] if files.source(git.root, path) == tree[path]]
    if not on_disk:
        return []
    ids = git.run("hash-object", "--", *on_disk).decode().split()
    stored = git.sizes(ids)
    blobs = {path: blob for path, blob in zip(on_disk, ids, strict=True) if blob in stored}
    if not blobs:
        return []
    moves = reflog.elsewhere(git, None, _MAX_PAST_COMMITS, history.created)
    pairs = diffs.of_each(git, [(move.old, move.new) for move in moves if move.new], blobs)
    known = {side for pair in pairs for side in pair}
    for move in history.commits[:1] or [Move(git.commit("HEAD"), None)]:
        known.update(diffs.versions_at(git, move.old, blobs) if move.old else ())
    return [path for path, blob in blobs.items() if diffs.Version(path, blob) in known]


def _differences(old: _Tree, new: _Tree) -> list[Change]:
    return [Change.between(old[path], new[path]) for path in sorted(new) if old[path] != new[path]]


def _was_only_unignored(change: Change, before: Snapshot) -> bool:
    """Detect an old file that git no longer ignores. It counts as new only if it has a secret."""
    if change.before or not change.after or secrets.find(change.after.text, change.path):
        return False
    file = before.root / change.path
    return file.exists() and file.stat().st_ctime < before.at - _TICK_SECONDS
