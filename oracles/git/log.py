"""Commits and what they changed, read from git's objects without a checkout."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from oracles.core.change import Change, Unread
from oracles.core.errors import OraclesError
from oracles.git import diffs, texts
from oracles.git.repo import Git

_LARGEST_COUNT = 2**31 - 1
"""Git refuses a larger one, or wraps it round."""

UNSHALLOW_HINT = "this clone is shallow, so run `git fetch --unshallow`"


@dataclass(frozen=True)
class Commit:
    id: str
    parent: str | None
    """The first one, so that a merge counts as changing all that it brought in."""
    date: str
    subject: str

    @property
    def short_id(self) -> str:
        return self.id[:10]


@dataclass(frozen=True)
class Patch:
    """The files that a commit changed. For a merge, those that differ from every parent."""

    parents: Sequence[str]
    before: list[diffs.Version] = field(default_factory=list)
    after: list[diffs.Version] = field(default_factory=list)


def commit_ids(git: Git, *selection: str) -> list[str]:
    """List the commits that these arguments of `git rev-list` select, newest first."""
    return git.run("rev-list", *selection, "--").decode().split()


def patches(git: Git, commits: Sequence[str]) -> dict[str, Patch]:
    """Read the patches of any number of commits, by full id, in two calls of git."""
    ids = "".join(f"{commit}\n" for commit in commits).encode()
    rows = git.run("rev-list", "--no-walk", "--parents", "--stdin", stdin=ids).decode().splitlines()
    found = {commit: Patch(parents) for commit, *parents in map(str.split, rows)}
    options = ("-z", "-r", "-c", "--raw", "--root", "--no-renames", "--no-abbrev")
    fields = iter(os.fsdecode(git.run("diff-tree", "--stdin", *options, stdin=ids)).split("\0"))
    commit = ""
    for header in fields:
        if not header.startswith(":"):
            commit = header
            continue
        # A mode for each parent and for the commit, then as many blobs, then a status.
        words, path = header.lstrip(":").split(), next(fields)
        sides = len(words) // 2
        for side in range(sides):
            if diffs.is_file(words[side]):
                versions = found[commit].after if side == sides - 1 else found[commit].before
                versions.append(diffs.Version(path, words[sides + side]))
    return found


def find(git: Git, revision: str) -> Commit:
    found = git.commit(revision)
    if found is None:
        hint = UNSHALLOW_HINT if is_shallow(git) else "`git log` lists those that it does"
        raise OraclesError(f'git does not know the commit "{revision}"; {hint}')
    (commit,) = _log(git, "--max-count=1", found)
    if _is_cut_off(git, commit):
        raise OraclesError(f"git does not have the parent of {commit.short_id}; {UNSHALLOW_HINT}")
    return commit


def recent(git: Git, count: int) -> list[Commit]:
    """List the last commits of HEAD, newest first. Merges repeat the others, and are left out."""
    head = git.commit("HEAD")
    limit = f"--max-count={min(count, _LARGEST_COUNT)}"
    commits = _log(git, limit, "--no-merges", head) if head else []
    return [commit for commit in commits if not _is_cut_off(git, commit)]


def is_shallow(git: Git) -> bool:
    return git.run("rev-parse", "--is-shallow-repository").strip() == b"true"


def changes(git: Git, commit: Commit) -> tuple[list[Change], list[Unread]]:
    """Diff `commit` against its parent, following renames."""
    return texts.load(git.root, git, diffs.between(git, commit.parent, commit.id))


def _log(git: Git, *arguments: str) -> list[Commit]:
    options = ("-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H%x00%P%x00%cs%x00%s")
    fields = git.run("log", *options, *arguments, "--").decode(errors="replace").split("\0")[:-1]
    commits = []
    for start in range(0, len(fields), 4):
        commit_id, parents, date, subject = fields[start : start + 4]
        commits.append(Commit(commit_id, parents.split(" ")[0] or None, date, subject))
    return commits


def _is_cut_off(git: Git, commit: Commit) -> bool:
    """Detect the oldest commit of a shallow clone, which looks like a root that adds every file."""
    if commit.parent:
        return False
    return git.run("cat-file", "commit", commit.id).split(b"\n")[1].startswith(b"parent ")
