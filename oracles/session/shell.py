"""The `edit` tempo for shell commands and for other tools that may write anywhere."""

import os
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path

from oracles.checks.base import Formatter
from oracles.core.errors import OraclesError
from oracles.core.finding import Tempo, Verdict
from oracles.engine.runner import enabled_oracles, run_oracles
from oracles.git import reflog, repo
from oracles.report import agent
from oracles.session import (
    feedback,
    large_notes,
    moves,
    tamper_notices,
    watched_files,
    windows,
)
from oracles.session.events import AfterShell, BeforeShell, Response, ShellCall
from oracles.session.hook_call import Call
from oracles.session.shell_command import Command, parse
from oracles.state.cache import digest
from oracles.state.shell_snapshots import Snapshot
from oracles.system import dirs, files

_MAX_PATHS = 50
_MAX_ROOTS = 3
_OUTSIDE_GIT = "outside a git repository, edits made through the shell are not checked"


def before(event: BeforeShell, call: Call) -> Response:
    command = _command(event)
    if command.is_read_only:
        return Response()
    roots = _roots(command, call)
    if not roots and event.command and not command.makes_a_work_tree:
        return Response(gaps={_OUTSIDE_GIT: _OUTSIDE_GIT})
    gaps: dict[str, str] = {}
    for root in roots:
        try:
            windows.open_window(event.call_id, map(digest, command.names), call.open(root), call)
        except OraclesError as error:
            gaps |= windows.unchecked_notice(root, error)
    return Response(gaps=gaps)


def after(event: AfterShell, call: Call) -> Response:
    command = _command(event)
    if command.is_read_only:
        return Response()
    snapshots = call.state.snapshots.get(event.call_id)
    if snapshots and (command.makes_a_work_tree or any(map(windows.is_removed, snapshots))):
        was_running = _running_time(event, snapshots[0], call)
        windows.record_removed_trees(snapshots, call, was_running=was_running)
    if command.makes_a_work_tree:
        snapshots += _of_new_work_trees(command, snapshots, call)
    elif not snapshots:
        return Response(gaps=windows.unwatched_notice(_roots(command, call), call))
    combined, response = Verdict(), Response()
    for snapshot in filterfalse(windows.is_removed, snapshots):
        root = snapshot.root
        context = call.on_budget(call.open(root))
        was_running = _running_time(event, snapshot, call)
        goes_on = event.goes_on or command.detaches
        try:
            changes, unread = windows.close_window(
                snapshot, context, call, was_running=was_running, goes_on=goes_on
            )
            # The agent has not seen the whole file, so formatting waits for Stop.
            enabled = enabled_oracles(context, Tempo.EDIT)
            oracles = [oracle for oracle in enabled if not isinstance(oracle, Formatter)]
            verdict = Verdict()
            if changes or unread:
                verdict = run_oracles(changes, context, Tempo.EDIT, oracles, unread)
                verdict = moves.without_moved(verdict, changes, context, call.state.ledger)
            verdict += watched_files.check_command(snapshot, context, call.state)
            verdict += large_notes.check(changes, unread, snapshot, context, call.state)
        except OraclesError as error:
            call.tally.failed = True
            response += Response(gaps=windows.unchecked_notice(root, error))
            continue
        tamper_notices.notify_now(verdict.findings, call.state)
        verdict, more = feedback.on_edit(verdict, [c.path for c in changes], context, call)
        combined += replace(verdict, findings=call.with_agent_paths(verdict.findings, root))
        response += more if verdict.outcomes else replace(more, notices={})
    if snapshots:
        call.state.snapshots.drop(event.call_id)
    return Response(agent.after_command(combined.findings), combined.blocks) + response


def _command(event: ShellCall) -> Command:
    if event.command is None:
        return Command((("", *event.arguments),), opaque=True, detaches=False)
    return parse(event.command)


def _roots(command: Command, call: Call) -> list[Path]:
    """Return the work tree that the command starts in, and the others that it names."""
    cwd = call.event.cwd
    named = (dirs.expand(word, call.request.env, cwd) for word in command.paths[:_MAX_PATHS])
    resolved = (Path(os.path.realpath(path)) for path in named if "\0" not in str(path))
    roots = filter(None, map(repo.work_tree, [cwd, *resolved]))
    return list(dict.fromkeys(roots))[:_MAX_ROOTS]


def _of_new_work_trees(command: Command, known: list[Snapshot], call: Call) -> list[Snapshot]:
    """Return a snapshot of each work tree that the command created, as it began."""
    # By now the host may give the folder that the command went to.
    old = {snapshot.root for snapshot in known} or {call.root}
    created = (call.open(root).git for root in _roots(command, call) if root not in old)
    return [
        Snapshot(git.root, reflog.at_creation(git), {}, [], time.time(), [], call.event.agent)
        for git in filter(None, created)
    ]


def _running_time(event: AfterShell, before: Snapshot, call: Call) -> Callable[[float], bool]:
    """Leave out the time that the call waited for permission, when the user may have edited."""
    if event.seconds is None:
        return lambda moment: True
    # Count from the start of the hook's process: without a daemon, its imports can take seconds.
    ended = time.time() - (time.monotonic() - call.request.started)
    start = ended - event.seconds - files.CLOCK_SECONDS
    return lambda moment: not before.at < moment < start
