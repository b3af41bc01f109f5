"""The `edit` tempo for a shell command: marks the work tree before, and judges what it changed."""

import os
import time
from dataclasses import replace
from pathlib import Path

from oracles.checks.base import Formatter
from oracles.checks.context import RunContext
from oracles.config.settings import Settings
from oracles.core.errors import OraclesError, OutOfTimeError
from oracles.core.finding import Tempo, Verdict
from oracles.engine.runner import enabled_oracles, run_oracles
from oracles.git import git_status, repo
from oracles.git.git_status import Status
from oracles.git.repo import Git
from oracles.hosts.claude.payload import text
from oracles.hosts.claude.replies import Answer
from oracles.report import agent
from oracles.session import doc_context, metrics, shell_changes, tamper_notices, watched_files
from oracles.session import shell_command as syntax
from oracles.session.hook_call import Call, notices
from oracles.session.shell_command import Command
from oracles.state import session_store, shell_snapshots
from oracles.state.cache import digest
from oracles.state.ledger import Ledger
from oracles.state.shell_snapshots import Snapshot
from oracles.system import dirs

_MOST_PATHS = 50
_MOST_ROOTS = 3
_OUTSIDE_GIT = "outside a git repository, edits made through the shell are not checked"
_STATUS_SECONDS = 5
_MOST_FILES = 5000


def before(call: Call) -> Answer:
    command = _command(call)
    if command.is_read_only_or_checkout:
        return Answer()
    told: dict[str, str] = {}
    roots = _roots(command, call)
    if not roots and not command.makes_a_work_tree:
        return Answer(notices={_OUTSIDE_GIT: _OUTSIDE_GIT})
    for root in roots:
        repository = call.open(root).git
        if repository and not session_store.has_noticed(_too_large(root), call.ledger):
            try:
                take_snapshot(call.payload.call, command, repository, call.ledger)
            except OraclesError as error:
                told |= _unseen(root, error)
    return Answer(notices=told)


def after(call: Call) -> Answer:
    command = _command(call)
    before = (
        []
        if command.is_read_only_or_checkout
        else shell_snapshots.get(call.payload.call, call.ledger)
    )
    if command.makes_a_work_tree:
        known = {repo.work_tree(call.payload.cwd), *(mark.root for mark in before)}
        made = (call.open(root).git for root in _roots(command, call) if root not in known)
        before += [snapshot_of_new_tree(command, each) for each in made if each]
    verdict = Verdict()
    told: dict[str, str] = {}
    guides = []
    for mark in before:
        context = call.on_budget(call.open(mark.root))
        try:
            found = check_command(mark, command, context, call.ledger)
        except OraclesError as error:
            call.tally.failed = True
            told |= _unseen(mark.root, error)
        else:
            told |= notices(context, found) if found.outcomes else {}
            metrics.note_edit(found, context, call)
            verdict += replace(found, findings=call.as_seen(found.findings, mark.root))
            guides.append(
                doc_context.for_edits(call.ledger.paths(mark.root, mark.at), context, call)
            )
    if before:
        shell_snapshots.drop(call.payload.call, call.ledger)
    guidance = "\n\n".join(filter(None, guides))
    return Answer(agent.after_command(verdict.findings), verdict.blocks, told, context=guidance)


def _command(call: Call) -> syntax.Command:
    return syntax.parse(text(call.payload.tool_input, "command"))


def _roots(command: syntax.Command, call: Call) -> list[Path]:
    """The work tree that the command starts in, and the others that it names."""
    cwd = call.payload.cwd
    named = (dirs.expand(word, call.request.env, cwd) for word in command.paths[:_MOST_PATHS])
    places = (Path(os.path.realpath(path)) for path in named if "\0" not in str(path))
    roots = filter(None, map(repo.work_tree, [cwd, *places]))
    return list(dict.fromkeys(roots))[:_MOST_ROOTS]


def _too_large(root: Path) -> str:
    return f"too large: {root}"


def _unseen(root: Path, error: OraclesError) -> dict[str, str]:
    line = f"edits made through the shell in {root} are not checked: {error}"
    if isinstance(error, TooLargeError):
        return {_too_large(root): f"{line}; have git ignore what is not source, and start anew"}
    return {line: line}


class TooLargeError(OraclesError):
    """The work tree is past a limit, and will be at the next command too."""


def take_snapshot(call: str, command: Command, git: Git, ledger: Ledger) -> None:
    status = _status(git)
    stash = git.commit(command.applied_stash) if command.applied_stash else None
    dirty = {path: shell_snapshots.version(git.root, path) for path in status.dirty}
    made = Snapshot(git.root, status.head, stash, dirty, time.time(), _names(command))
    shell_snapshots.put(call, made, ledger)
    watched_files.mark(made, RunContext(git.root, git.env, Settings()), ledger)


def snapshot_of_new_tree(command: Command, git: Git) -> Snapshot:
    """For a work tree that the command itself has made, and so was clean."""
    return Snapshot(git.root, git.commit("HEAD"), None, {}, time.time(), _names(command))


def _names(command: Command) -> list[str]:
    return sorted(map(digest, command.names))


def check_command(
    before: Snapshot, command: Command, context: RunContext, ledger: Ledger
) -> Verdict:
    verdict = _review_files(before, command, context, ledger)
    verdict += watched_files.review_command(before, context, ledger)
    tamper_notices.at_once(verdict.findings, ledger)
    return verdict


def _review_files(
    before: Snapshot, command: Command, context: RunContext, ledger: Ledger
) -> Verdict:
    git = context.git
    if git is None:
        return Verdict()
    changes, unread = shell_changes.agent_changes(before, _status(git), command, git, ledger)
    if not changes and not unread:
        return Verdict()
    changes = ledger.recall(context.root, changes, git)
    ledger.record(context.root, changes, git)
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
