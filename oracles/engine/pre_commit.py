"""Works out which changes pre-commit or prek was asked to check."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from oracles.core.tables import table
from oracles.engine.selections import Selection
from oracles.git import diffs, log, texts
from oracles.git.repo import Git
from oracles.system import files

_BASE_VARIABLES = (
    "GITHUB_BASE_REF",  # GitHub, Gitea and Forgejo
    "GITEA_BASE_REF",
    "FORGEJO_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_SHA",  # GitLab, in a pipeline on the merged result
    "CI_MERGE_REQUEST_DIFF_BASE_SHA",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "BITBUCKET_PR_DESTINATION_COMMIT",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",  # Azure Pipelines
    "SYSTEM_PULLREQUEST_TARGETBRANCHNAME",
    "CHANGE_TARGET",  # Jenkins
    "ghprbTargetBranch",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
)
"""Each names the branch or commit that a pull request is to be merged into."""

_PREVIOUS_TIP_VARIABLES = (
    "CI_COMMIT_BEFORE_SHA",  # GitLab
    "GIT_PREVIOUS_SUCCESSFUL_COMMIT",  # Jenkins
)
"""Each names the commit that a branch was at before a push."""


def widen(staged: Selection, git: Git) -> Selection:
    """Return what `--staged` stands for. It differs only under pre-commit, outside a commit."""
    env = git.env
    if not env.get("PRE_COMMIT"):
        return staged
    tracked = replace(staged, staged=False, untracked=False)
    if (base := env.get("PRE_COMMIT_FROM_REF")) and (tip := env.get("PRE_COMMIT_TO_REF")):
        return replace(tracked, base=base, tip=_known_commit(tip, git))
    if pushed := env.get("PRE_COMMIT_LOCAL_BRANCH"):
        # A push has no range if the remote has none of its history.
        return replace(tracked, parent=None, tip=_known_commit(pushed, git))
    # Git gives this to the hooks of a commit, even an empty one.
    if "GIT_INDEX_FILE" in env:
        return staged
    if base := _pull_request_base(git) or _previous_tip(git):
        return replace(tracked, base=base)
    head = git.commit("HEAD")
    if head and not diffs.since(git, head, staged=True):
        parent = log.find(git, head).parent
        return replace(tracked, base=parent, parent=None)
    # Only with `--all-files` or `--files` are unstaged edits left in place.
    edited = [(old, new) for old, new in diffs.unstaged(git) if old]
    return tracked if texts.read(git.root, git, edited)[0] else staged


def _known_commit(revision: str, git: Git) -> str:
    return git.commit(revision) or log.find(git, revision).id


def _pull_request_base(git: Git) -> str | None:
    """Return the first base that git knows, or else one that it does not, which is an error."""
    remotes = sorted(git.run("remote").decode().split(), key=lambda name: name != "origin")
    candidates = []
    for variable in _BASE_VARIABLES:
        if name := git.env.get(variable, "").removeprefix("refs/heads/"):
            candidates += [*(f"{remote}/{name}" for remote in remotes), name]
    known = (candidate for candidate in candidates if git.commit(candidate))
    return next(known, candidates[-1] if candidates else None)


def _previous_tip(git: Git) -> str | None:
    for commit in _previous_tips(git.env):
        # A new branch has only zeros, and after a forced push no clone has the commit.
        if commit.strip("0") and (git.commit(commit) or log.is_shallow(git)):
            return None if commit == git.commit("HEAD") else commit
    return None


def _previous_tips(env: Mapping[str, str]) -> Iterator[str]:
    yield from (env.get(variable, "") for variable in _PREVIOUS_TIP_VARIABLES)
    with suppress(KeyError, ValueError):
        event = table(json.loads(files.text_or_empty(Path(env["GITHUB_EVENT_PATH"]))))
        yield str(event.get("before") or table(event, "merge_group").get("base_sha") or "")
