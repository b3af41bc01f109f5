"""Reads a work tree's status."""

from dataclasses import dataclass

from oracles.git.diffs import is_file
from oracles.git.repo import Git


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
    ignored: list[str]
    """The topmost ignored files and folders, if they were asked for."""


def status(git: Git, *, with_ignored: bool = False) -> Status:
    options = ("--branch", "--no-ahead-behind", "--no-renames", "-uall", "--ignore-submodules")
    listing = "--ignored=matching" if with_ignored else "--ignored=no"
    head, ignored = None, []
    dirty: dict[str, Entry] = {}
    for row in git.fields("status", "-z", "--porcelain=v2", *options, listing):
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
        elif row.startswith("! "):
            ignored.append(row[2:].rstrip("/"))
    return Status(head, dirty, ignored)


def _if_file(mode: str, blob: str) -> str | None:
    return blob if is_file(mode) else None
