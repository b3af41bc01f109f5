"""Works out what a session has changed in a work tree as it is now, whatever git did meanwhile."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice

from oracles.checks.context import RunContext
from oracles.core import moves
from oracles.core.change import Change, Source, Unread
from oracles.core.errors import OraclesError
from oracles.core.undo import is_part_of, is_similar, undo
from oracles.git import tree_state
from oracles.git.tree_state import TreeState
from oracles.state.ledger import Kind, Ledger, Step
from oracles.system import files

_MAX_RENAME_CANDIDATES = 500


@dataclass(frozen=True)
class Work:
    changes: list[Change] = field(default_factory=list)
    """From the tree without the lines that the session wrote, to the tree on the disk."""
    unread: list[Unread] = field(default_factory=list)
    restored: dict[str, Change] = field(default_factory=dict)
    """The files that it also restored from git, from their text without that either."""
    shared: dict[str, Change] = field(default_factory=dict)
    """Files that someone else has changed since: from the agent's text to the current one.

    `first` is the original text, without those changes.
    """


def current(context: RunContext, ledger: Ledger) -> Work:
    key = ("work", ledger.latest(context.root))
    return context.files.memo(key, lambda: _compute(context, ledger))


def as_left(context: RunContext, ledger: Ledger) -> list[Change]:
    """Return the changes from each file's first text to the agent's last, ignoring the disk."""
    return moves.follow_moves(_as_left(ledger.steps(context.root)))


def tree(context: RunContext, ledger: Ledger) -> TreeState:
    """Describe everybody's changes since the session came. Without git, none are known."""

    def look() -> TreeState:
        # Better to check without this than to let a broken git stop every check.
        with suppress(OraclesError):
            if git := context.git:
                return tree_state.since(git, ledger.found_commit(context.root))
        return TreeState({}, set(), [])

    return context.files.memo("tree state", look)


def _compute(context: RunContext, ledger: Ledger) -> Work:
    steps = ledger.steps(context.root)
    unread: dict[str, Unread] = {}

    @cache
    def read(path: str) -> Source | None:
        try:
            return files.source(context.root, path)
        except files.UnreadableError as error:
            unread[path] = error.for_path(path)
            return None

    def undone(edits: list[Change]) -> dict[str, Change]:
        changes = undo(edits, read, partial(_find_renamed, steps, read, context, ledger))
        return {change.path: change for change in changes if change.path not in unread}

    written = [step.change for step in steps if step.kind is Kind.WRITTEN]
    changes, restored = undone(written), {}
    if len(written) < len(steps):
        with_restores = undone([step.change for step in steps])
        restored = {path: c for path, c in with_restores.items() if c != changes.get(path)}
    shared = {}
    for left in _as_left(steps):
        change = changes.get(left.path)
        # The text that the agent left can vouch for others' lines only if it has all the agent's.
        if change and change.after != left.after and is_part_of(change, left):
            shared[change.path] = Change(left.after, change.after, left.before)
    touched = {step.change.path for step in steps}
    unreadable = [file for path, file in sorted(unread.items()) if path in touched]
    return Work(moves.follow_moves(list(changes.values())), unreadable, restored, shared)


def _as_left(steps: list[Step]) -> list[Change]:
    written = [step.change for step in steps if step.kind is Kind.WRITTEN]
    left: dict[str, Source | None] = {}
    for edit in written:
        if edit.before:
            left[edit.before.path] = None
        left[edit.path] = edit.after
    return undo(written, left.get)


def _find_renamed(
    steps: list[Step],
    read: Callable[[str], Source | None],
    context: RunContext,
    ledger: Ledger,
    edit: Change,
) -> str | None:
    """Find the file that `edit` went into, after somebody renamed it or on another branch."""
    assert edit.after
    state = tree(context, ledger)
    if edit.before:
        pool = {path for path, version in state.versions.items() if version}
    else:
        pool = state.added - {step.change.path for step in steps if not step.change.before}
    name = os.path.basename(edit.path)
    likely_first = sorted(
        (path for path in pool if path != edit.path and path.endswith(edit.after.suffix)),
        key=lambda path: (os.path.basename(path) != name, path not in state.added, path),
    )
    candidates = islice(likely_first, _MAX_RENAME_CANDIDATES)
    return next((path for path in candidates if is_similar(edit.after, read(path))), None)
