"""Reads a work tree's status, and the moves of its HEAD from the reflog."""

import re
from dataclasses import dataclass

from oracles.git.repo import Git

_OWN_COMMIT = re.compile(r"commit( \((amend|initial)\))?:")
_MAX_MOVES = 1000


@dataclass(frozen=True)
class Entry:
    committed: str | None
    """The file's blob at HEAD."""
    staged: str | None
    as_staged: bool
    """The file in the work tree matches the index."""
    in_conflict: bool = False


@dataclass(frozen=True)
class Status:
    head: str | None
    dirty: dict[str, Entry]


@dataclass(frozen=True)
class Move:
    old: str | None
    new: str
    own: bool
    """HEAD moved by a commit of the work tree, rather than by a checkout, a merge or the like."""


def status(git: Git) -> Status:
    options = ("--branch", "--no-ahead-behind", "--no-renames", "-uall", "--ignore-submodules")
    head = None
    dirty: dict[str, Entry] = {}
    for row in git.fields("status", "-z", "--porcelain=v2", *options):
        if row.startswith("# branch.oid ") and not row.endswith("(initial)"):
            head = row.split()[-1]
        elif row.startswith("1 "):
            _, states, _, head_mode, index_mode, _, at_head, in_index, path = row.split(" ", 8)
            committed, staged = _if_file(head_mode, at_head), _if_file(index_mode, in_index)
            dirty[path] = Entry(committed, staged, as_staged=states[1] == ".")
        elif row.startswith("u "):
            *_, mode, _, _, _, ours, _, path = row.split(" ", 10)
            dirty[path] = Entry(_if_file(mode, ours), None, as_staged=False, in_conflict=True)
        elif row.startswith("? ") and not row.endswith("/"):
            dirty.setdefault(row[2:], Entry(None, None, as_staged=False))
    return Status(head, dirty)


def _if_file(mode: str, blob: str) -> str | None:
    return blob if mode.startswith("100") else None


def moves(git: Git, old: str | None, new: str) -> list[Move] | None:
    """List how HEAD went from `old` to `new`, or return `None` if the reflog does not show it.

    Consecutive steps that are all commits, or all something else, count as one move.
    """
    log = git.fields("reflog", "show", "-z", f"-{_MAX_MOVES}", "--format=%H %gs", "HEAD", "--")
    steps = [row.partition(" ")[::2] for row in log]
    commits = [commit for commit, _ in steps]
    if commits[:1] != [new] or (old and old not in commits):
        return None
    merged: list[Move] = []
    for commit, subject in reversed(steps[: commits.index(old) if old else None]):
        is_commit = bool(_OWN_COMMIT.match(subject))
        if merged and merged[-1].own == is_commit:
            merged[-1] = Move(merged[-1].old, commit, is_commit)
        else:
            merged.append(Move(merged[-1].new if merged else old, commit, is_commit))
    return merged
