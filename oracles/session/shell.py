"""The `edit` tempo for a shell command: marks the work tree before, and judges what it changed."""

import time
from dataclasses import replace

from oracles.checks.base import Formatter
from oracles.checks.project import Project
from oracles.config.settings import Settings
from oracles.core.errors import OraclesError, OutOfTimeError
from oracles.core.finding import Tempo, Verdict
from oracles.engine.runner import enabled, judge
from oracles.git import git_status
from oracles.git.git_status import Status
from oracles.git.repo import Git
from oracles.session import shell_changes, tamper_notices, watched_files
from oracles.session.shell_command import Command
from oracles.state import shell_snapshots
from oracles.state.cache import digest
from oracles.state.ledger import Ledger
from oracles.state.shell_snapshots import Mark

_STATUS_SECONDS = 5
_MOST_FILES = 5000


class TooLargeError(OraclesError):
    """The work tree is past a limit, and will be at the next command too."""


def mark(call: str, command: Command, git: Git, ledger: Ledger) -> None:
    status = _status(git)
    stash = git.commit(command.applied_stash) if command.applied_stash else None
    dirty = {path: shell_snapshots.version(git.root, path) for path in status.dirty}
    made = Mark(git.root, status.head, stash, dirty, time.time(), _names(command))
    shell_snapshots.put(call, made, ledger)
    watched_files.mark(made, Project(git.root, git.env, Settings()), ledger)


def mark_of_new(command: Command, git: Git) -> Mark:
    """For a work tree that the command itself has made, and so was clean."""
    return Mark(git.root, git.commit("HEAD"), None, {}, time.time(), _names(command))


def _names(command: Command) -> list[str]:
    return sorted(map(digest, command.names))


def review(before: Mark, command: Command, project: Project, ledger: Ledger) -> Verdict:
    verdict = _review_files(before, command, project, ledger)
    verdict += watched_files.review_command(before, project, ledger)
    tamper_notices.at_once(verdict.findings, ledger)
    return verdict


def _review_files(before: Mark, command: Command, project: Project, ledger: Ledger) -> Verdict:
    git = project.git
    if git is None:
        return Verdict()
    changes, unread = shell_changes.agents_changes(before, _status(git), command, git, ledger)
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
