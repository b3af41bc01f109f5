"""Find the commit that a project publishes, and compare it with the one that is published."""

from dataclasses import dataclass

from oracles.core.errors import OraclesError
from oracles.documents.projects import Project
from oracles.git import log, repo
from oracles.git.repo import Git

_USUAL_NAMES = ("main", "master", "trunk")
_ORIGIN = "refs/remotes/origin/"


@dataclass(frozen=True)
class Tip:
    """The last commit of the main branch, in the order of the columns of `oracles.projects`."""

    commit: str
    pushed_at: int
    """When the remote's last commit was made. This orders clones that lack each other's commits."""
    remote: str | None
    first_commit: str | None
    """With `remote`, this tells apart two repositories of one name. A shallow clone has none."""


def tip(git: Git) -> Tip:
    """Take the local branch if it has all of the remote's, and else the remote's."""
    for name in _names(git):
        local, pushed = git.commit(f"refs/heads/{name}"), git.commit(_ORIGIN + name)
        if base := pushed or local:
            commit = local if local and _descends(git, local, base) else base
            break
    else:
        raise OraclesError("there is no main branch; run `git remote set-head origin --auto`")
    made_at = git.run("log", "-1", "--no-show-signature", "--format=%ct", base, "--")
    firsts = [] if log.is_shallow(git) else log.commit_ids(git, "--max-parents=0", commit)
    return Tip(commit, int(made_at), _remote(git), min(firsts, default=None))


def is_same_repository(git: Git, ours: Tip, published: Tip) -> bool:
    marks = ((ours.remote, published.remote), (ours.first_commit, published.first_commit))
    agreements = [mine == theirs for mine, theirs in marks if mine and theirs]
    return not agreements or any(agreements) or bool(git.commit(published.commit))


def may_replace(git: Git, ours: Tip, published: Tip) -> bool:
    """Refuse an older commit, so that a clone that is behind takes nothing back."""
    if not git.commit(published.commit):
        return ours.pushed_at > published.pushed_at
    if _descends(git, ours.commit, published.commit):
        return True
    is_behind = _descends(git, published.commit, ours.commit)
    return not is_behind and ours.pushed_at >= published.pushed_at


def _names(git: Git) -> list[str]:
    head = git.run("symbolic-ref", "--quiet", f"{_ORIGIN}HEAD", ok={0, 1})
    names = [head.decode(errors="replace").strip().removeprefix(_ORIGIN), *_USUAL_NAMES]
    if not git.run("remote"):
        names.append(repo.branch(repo.main_checkout(git.root)))
    return list(filter(None, names))


def _remote(git: Git) -> str | None:
    fields = Project(git.root, git, configured="").fields
    return None if "checkout" in fields else str(fields.get("repository", "")) or None


def _descends(git: Git, commit: str, ancestor: str) -> bool:
    return not log.commit_ids(git, "--max-count=1", ancestor, f"^{commit}")
