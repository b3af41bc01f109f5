"""Checks past changes as if each were one edit, such as the commits of `check --replay`."""

import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path

from oracles.checks.base import Formatter, Oracle, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core.change import Change, Unread, paths_of
from oracles.core.errors import OraclesError, UnavailableError
from oracles.core.finding import Tempo, Verdict
from oracles.engine.runner import run_oracles
from oracles.engine.selections import Selection, select
from oracles.git import log
from oracles.git.log import Commit
from oracles.system import threads

_NEEDS_TREE = "the whole tree would have to be on the disk, and a replay checks nothing out"
_NEEDS_FILE = "files that have since been moved or deleted, which it needs on the disk"


def replay(
    count: int,
    paths: Sequence[Path],
    context: RunContext,
    oracles: Sequence[Oracle],
    on_progress: Callable[[int, int], None],
) -> list[tuple[Commit, Verdict]]:
    """Check the last `count` commits, newest first, calling `on_progress(done, total)`."""
    git = context.git
    if git is None:
        raise OraclesError(f"{context.root} is not in a git repository, so it has no history")
    oracles = able_to_block(oracles, context)
    if not oracles:
        raise OraclesError('a formatter only blocks an edit with `format = "check"` under [edit]')
    commits = log.recent(git, count)
    if not commits:
        why = log.UNSHALLOW_HINT if log.is_shallow(git) else "the branch has none yet"
        raise OraclesError(f"there is no commit to replay; {why}")
    done: list[Commit] = []

    def check_commit(commit: Commit) -> tuple[Commit, Verdict]:
        changes, unread = select(Selection(paths, parent=commit.parent, tip=commit.id), context)
        verdict = as_edit(changes, replace(context, base=lambda: commit.parent), oracles, unread)
        done.append(commit)
        on_progress(len(done), len(commits))
        return commit, verdict

    return threads.map_parallel(check_commit, commits)


def able_to_block(oracles: Sequence[Oracle], workspace: Workspace) -> list[Oracle]:
    """Leave out the formatters if, at an edit, they would only fix the file."""
    fixes = workspace.settings.format == "fix"
    return [oracle for oracle in oracles if not (fixes and isinstance(oracle, Formatter))]


def as_edit(
    changes: Sequence[Change],
    context: RunContext,
    oracles: Sequence[Oracle],
    unread: Sequence[Unread] = (),
) -> Verdict:
    """Check past changes, which the work tree no longer shows, as one edit."""
    adapted = [_without_checkout(oracle, changes, context) for oracle in oracles]
    return run_oracles(changes, context, Tempo.EDIT, adapted, unread)


def _without_checkout(oracle: Oracle, changes: Sequence[Change], workspace: Workspace) -> Oracle:
    """Make the oracle skip the files for which the current work tree would mislead it."""
    if oracle.reads_others or isinstance(oracle, TreeOracle) or oracle.needs_checkout:
        return _skipping(oracle, set(paths_of(changes)), _NEEDS_TREE)
    if oracle.needs_file:
        gone: set[str] = set()
        for change in changes:
            paths = paths_of([change])
            if change.after and not all(os.path.exists(workspace.root / path) for path in paths):
                gone.update(paths)
        return _skipping(oracle, gone, _NEEDS_FILE)
    return oracle


def _skipping(oracle: Oracle, paths: Collection[str], reason: str) -> Oracle:
    def plan(path: str, context: RunContext) -> Plan | None:
        original = oracle.plan(path, context)
        if original and path in paths:
            raise UnavailableError(reason)
        return original

    return replace(oracle, plan=plan)
