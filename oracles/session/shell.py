"""The `edit` tempo for a shell command: marks the work tree before, and judges what it changed."""

import os
import time
from dataclasses import replace
from pathlib import Path

from oracles.checks.base import Formatter
from oracles.checks.context import RunContext
from oracles.core.errors import OraclesError, OutOfTimeError
from oracles.core.finding import Tempo, Verdict
from oracles.engine.runner import enabled_oracles, run_oracles
from oracles.git import git_status, repo
from oracles.git.git_status import Status
from oracles.git.repo import Git
from oracles.report import agent
from oracles.session import doc_context, metrics, shell_changes, tamper_notices, watched_files
from oracles.session import shell_command as syntax
from oracles.session.events import AfterShell, BeforeShell, Response
from oracles.session.hook_call import Call, notices
from oracles.session.shell_command import Command
from oracles.state import shell_snapshots
from oracles.state.cache import digest
from oracles.state.session_state import SessionState
from oracles.state.shell_snapshots import Snapshot
from oracles.system import dirs

_MOST_PATHS = 50
_MOST_ROOTS = 3
_OUTSIDE_GIT = "outside a git repository, edits made through the shell are not checked"
_STATUS_SECONDS = 5
_MOST_FILES = 5000


def before(event: BeforeShell, call: Call) -> Response:
    command = syntax.parse(event.command)
    if command.is_read_only_or_checkout:
        return Response()
    told: dict[str, str] = {}
    roots = _roots(command, call)
    if not roots and not command.makes_a_work_tree:
        return Response(notices={_OUTSIDE_GIT: _OUTSIDE_GIT})
    for root in roots:
        context = call.open(root)
        if context.git and not call.state.store.has_notice(_too_large(root)):
            try:
                take_snapshot(event.call_id, command, context, call.state)
            except OraclesError as error:
                told |= _unseen(root, error)
    return Response(notices=told)


def after(event: AfterShell, call: Call) -> Response:
    command = syntax.parse(event.command)
    before = [] if command.is_read_only_or_checkout else call.state.snapshots.get(event.call_id)
    if command.makes_a_work_tree:
        known = {repo.work_tree(call.event.cwd), *(mark.root for mark in before)}
        made = (call.open(root).git for root in _roots(command, call) if root not in known)
        before += [snapshot_of_new_tree(command, each) for each in made if each]
    verdict = Verdict()
    told: dict[str, str] = {}
    guides = []
    for mark in before:
        context = call.on_budget(call.open(mark.root))
        try:
            found = check_command(mark, command, context, call.state)
        except OraclesError as error:
            call.tally.failed = True
            told |= _unseen(mark.root, error)
        else:
            told |= notices(context, found) if found.outcomes else {}
            metrics.note_edit(found, context, call)
            verdict += replace(found, findings=call.as_seen(found.findings, mark.root))
            guides.append(
                doc_context.for_edits(call.state.ledger.paths(mark.root, mark.at), context, call)
            )
    if before:
        call.state.snapshots.drop(event.call_id)
    guidance = "\n\n".join(filter(None, guides))
    return Response(agent.after_command(verdict.findings), verdict.blocks, told, context=guidance)


def _roots(command: syntax.Command, call: Call) -> list[Path]:
    """The work tree that the command starts in, and the others that it names."""
    cwd = call.event.cwd
    named = (dirs.expand(word, call.request.env, cwd) for word in command.paths[:_MOST_PATHS])
    places = (Path(os.path.realpath(path)) for path in named if "\0" not in str(path))
    roots = filter(None, map(repo.work_tree, [cwd, *places]))
    return list(dict.fromkeys(roots))[:_MOST_ROOTS]


def _too_large(root: Path) -> str:
    return f"too large: {root}"


def _unseen(root: Path, error: OraclesError) -> dict[str, str]:
    line = f"edits made through the shell in {root} are not checked: {error}"
    if isinstance(error, TooLargeError):
        return {
            _too_large(root): f"{line}; have git ignore what is not source, and start a new session"
        }
    return {line: line}


class TooLargeError(OraclesError):
    """The work tree is past a limit, and will be at the next command too."""


def take_snapshot(call: str, command: Command, context: RunContext, state: SessionState) -> None:
    git = context.git
    assert git
    status = _status(git)
    stash = git.commit(command.applied_stash) if command.applied_stash else None
    dirty = {path: shell_snapshots.version(git.root, path) for path in status.dirty}
    made = Snapshot(git.root, status.head, stash, dirty, time.time(), _names(command))
    state.snapshots.put(call, made)
    watched_files.mark(made, context, state)


def snapshot_of_new_tree(command: Command, git: Git) -> Snapshot:
    """For a work tree that the command itself has made, and so was clean."""
    return Snapshot(git.root, git.commit("HEAD"), None, {}, time.time(), _names(command))


def _names(command: Command) -> list[str]:
    return sorted(map(digest, command.names))


def check_command(
    before: Snapshot, command: Command, context: RunContext, state: SessionState
) -> Verdict:
    verdict = _review_files(before, command, context, state)
    verdict += watched_files.review_command(before, context, state)
    tamper_notices.at_once(verdict.findings, state)
    return verdict


def _review_files(
    before: Snapshot, command: Command, context: RunContext, state: SessionState
) -> Verdict:
    git = context.git
    if git is None:
        return Verdict()
    changes, unread = shell_changes.agent_changes(before, _status(git), command, git, state)
    if not changes and not unread:
        return Verdict()
    changes = state.ledger.recall(context.root, changes, git)
    state.ledger.record(context.root, changes, git)
    # The agent has not seen the whole file, so nothing is rewritten; formatting waits for Stop.
    oracles = [
        each for each in enabled_oracles(context, Tempo.EDIT) if not isinstance(each, Formatter)
    ]
    return run_oracles(changes, context, Tempo.EDIT, oracles, unread)


def _status(git: Git) -> Status:
    try:
        status = git_status.status(replace(git, deadline=git.deadline.within(_STATUS_SECONDS)))
    except OutOfTimeError as error:
        raise TooLargeError(f"`git status` takes over {_STATUS_SECONDS} s") from error
    if len(status.dirty) > _MOST_FILES:
        raise TooLargeError(f"over {_MOST_FILES} files are changed or untracked")
    return status
