"""The `edit` tempo for shell commands: snapshots the work tree, and checks what changed."""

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
from oracles.session.events import AfterShell, BeforeShell, Response
from oracles.session.hook_call import Call, notices
from oracles.session.shell_command import Command, parse
from oracles.state import shell_snapshots
from oracles.state.cache import digest
from oracles.state.session_state import SessionState
from oracles.state.shell_snapshots import Snapshot
from oracles.system import dirs

_MAX_PATHS = 50
_MAX_ROOTS = 3
_OUTSIDE_GIT = "outside a git repository, edits made through the shell are not checked"
_STATUS_SECONDS = 5
_MAX_FILES = 5000


class TooLargeError(OraclesError):
    """The work tree is over a limit, and will be at the next command too."""


def before(event: BeforeShell, call: Call) -> Response:
    command = parse(event.command)
    if command.is_read_only_or_checkout:
        return Response()
    for_user: dict[str, str] = {}
    roots = _roots(command, call)
    if not roots and not command.makes_a_work_tree:
        return Response(notices={_OUTSIDE_GIT: _OUTSIDE_GIT})
    for root in roots:
        context = call.open(root)
        if context.git and not call.state.store.has_notice(_too_large_cause(root)):
            try:
                _take_snapshot(event.call_id, command, context, call.state)
            except OraclesError as error:
                for_user |= _unchecked_notice(root, error)
    return Response(notices=for_user)


def after(event: AfterShell, call: Call) -> Response:
    command = parse(event.command)
    snapshots = [] if command.is_read_only_or_checkout else call.state.snapshots.get(event.call_id)
    if command.makes_a_work_tree:
        known = {repo.work_tree(event.cwd), *(snapshot.root for snapshot in snapshots)}
        for root in _roots(command, call):
            # The command created this work tree, so it started clean.
            if root not in known and (git := call.open(root).git):
                head = git.commit("HEAD")
                snapshots.append(Snapshot(git.root, head, None, {}, time.time(), _names(command)))
    combined = Verdict()
    for_user: dict[str, str] = {}
    guides = []
    for snapshot in snapshots:
        root = snapshot.root
        context = call.on_budget(call.open(root))
        try:
            verdict = _check_files(snapshot, command, context, call.state)
            verdict += watched_files.check_command(snapshot, context, call.state)
        except OraclesError as error:
            call.tally.failed = True
            for_user |= _unchecked_notice(root, error)
            continue
        tamper_notices.notify_now(verdict.findings, call.state)
        if verdict.outcomes:
            for_user |= notices(context, verdict)
        metrics.note_edit(verdict, context, call)
        combined += replace(verdict, findings=call.with_agent_paths(verdict.findings, root))
        changed = call.state.ledger.paths(root, snapshot.at)
        guides.append(doc_context.for_edits(changed, context, call))
    if snapshots:
        call.state.snapshots.drop(event.call_id)
    to_agent, guidance = agent.after_command(combined.findings), "\n\n".join(filter(None, guides))
    return Response(to_agent, combined.blocks, for_user, context=guidance)


def _roots(command: Command, call: Call) -> list[Path]:
    """Return the work tree that the command starts in, and the others that it names."""
    cwd = call.event.cwd
    named = (dirs.expand(word, call.request.env, cwd) for word in command.paths[:_MAX_PATHS])
    resolved = (Path(os.path.realpath(path)) for path in named if "\0" not in str(path))
    roots = filter(None, map(repo.work_tree, [cwd, *resolved]))
    return list(dict.fromkeys(roots))[:_MAX_ROOTS]


def _too_large_cause(root: Path) -> str:
    return f"too large: {root}"


def _unchecked_notice(root: Path, error: OraclesError) -> dict[str, str]:
    line = f"edits made through the shell in {root} are not checked: {error}"
    if isinstance(error, TooLargeError):
        hint = "have git ignore what is not source, and start a new session"
        return {_too_large_cause(root): f"{line}; {hint}"}
    return {line: line}


def _take_snapshot(
    call_id: str, command: Command, context: RunContext, state: SessionState
) -> None:
    git = context.git
    assert git
    status = _status(git)
    stash = git.commit(command.applied_stash) if command.applied_stash else None
    dirty = {path: shell_snapshots.version(git.root, path) for path in status.dirty}
    snapshot = Snapshot(git.root, status.head, stash, dirty, time.time(), _names(command))
    state.snapshots.put(call_id, snapshot)
    watched_files.save_baseline(snapshot, context, state)


def _names(command: Command) -> list[str]:
    return sorted(map(digest, command.names))


def _check_files(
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
    enabled = enabled_oracles(context, Tempo.EDIT)
    oracles = [oracle for oracle in enabled if not isinstance(oracle, Formatter)]
    return run_oracles(changes, context, Tempo.EDIT, oracles, unread)


def _status(git: Git) -> Status:
    try:
        status = git_status.status(replace(git, deadline=git.deadline.within(_STATUS_SECONDS)))
    except OutOfTimeError as error:
        raise TooLargeError(f"`git status` takes over {_STATUS_SECONDS} s") from error
    if len(status.dirty) > _MAX_FILES:
        raise TooLargeError(f"over {_MAX_FILES} files are changed or untracked")
    return status
