"""Responds to one event. Whatever goes wrong here, the agent's work goes on."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import Any

from oracles.leaks.mask import mask
from oracles.report.lines import one_line
from oracles.session import (
    edit,
    events,
    gate_log,
    git_guard,
    hand_edits,
    handover,
    journals,
    metrics,
    patches,
    path_rules,
    shell,
    start,
    stop,
    subagents,
    unheard,
    write_guard,
)
from oracles.session.events import Response
from oracles.session.hook_call import Call
from oracles.state import error_log
from oracles.state.cache import digest
from oracles.state.database import CorruptStateError


def _before_write(event: events.BeforeWrite, call: Call) -> Response:
    handle = write_guard.before if call.capabilities.gives_earlier_text else patches.before
    return handle(event, call)


def _after_write(event: events.AfterWrite, call: Call) -> Response:
    handle = edit.after if call.capabilities.gives_earlier_text else patches.after
    return handle(event, call)


def _before_shell(event: events.BeforeShell, call: Call) -> Response:
    response = Response()
    for handle in (git_guard.before, hand_edits.before_command, shell.before):
        response += handle(event, call)
        if response.blocks:
            break
    return response


def _session_end(event: events.SessionEnd, call: Call) -> Response:
    return handover.on_session_end(event, call) + journals.at_end(call)


_HANDLERS: dict[type[events.Event], Callable[[Any, Call], Response]] = {
    events.Event: lambda event, call: Response(),
    events.SessionStart: start.on_session_start,
    events.SessionEnd: _session_end,
    events.Prompt: start.on_prompt,
    events.RuleLoaded: path_rules.on_loaded,
    events.BeforeWrite: _before_write,
    events.AfterWrite: _after_write,
    events.BeforeShell: _before_shell,
    events.AfterShell: shell.after,
    events.SubagentStart: subagents.on_start,
    events.Delegation: subagents.on_delegation,
    events.TurnEnd: stop.on_turn_end,
}


def respond(call: Call) -> Response:
    with closing(call.state):
        try:
            response = _with_notices(_handle(call), call)
        except CorruptStateError:
            call.state.database.recreate()
            response = _with_notices(_handle(call), call)
    return metrics.added_to(response, call)


def _handle(call: Call) -> Response:
    event = call.event
    try:
        if event.may_come_twice and _was_answered(call):
            return Response()
        if isinstance(event, events.InvalidEvent):
            raise event.error
        response = _HANDLERS[type(event)](event, call)
        return response + Response(gaps={event.gap: event.gap}) if event.gap else response
    except CorruptStateError:
        raise
    except Exception as error:
        call.tally.failed = True
        line = one_line(error_log.describe(error, call.request.env))
        return Response(gaps={line: line})


def _was_answered(call: Call) -> bool:
    """Say whether another of our entries, one with other arguments, has had this very payload."""
    payload = digest(call.request.stdin.decode(errors="replace"))
    entry = f"entry {call.request.args}"
    return call.state.store.give(f"payload {payload}", ["any entry", entry]) == {entry}


def _with_notices(response: Response, call: Call) -> Response:
    """Queue the response's notices, and replace them with those that the user should see now."""
    state, event, for_user = call.state, call.event, {**response.notices, **response.gaps}
    # Before a write or a command there is seldom a notice, so avoid opening the database.
    is_before = isinstance(event, events.BeforeWrite | events.BeforeShell)
    if is_before and not for_user and not state.storage_error:
        return response
    state.store.queue_notices({cause: mask(line) for cause, line in for_user.items()})
    gate_log.note_gaps(response.gaps.values(), state)
    if not call.caller.is_attended:
        unheard.keep({cause: mask(line) for cause, line in response.gaps.items()}, call.root, state)

    wakes = isinstance(event, events.TurnEnd) and response.blocks
    if event.can_notify and (call.capabilities.notices_with_wake or not wakes):
        lines = filter(None, [*state.store.take_notices(), state.storage_error])
        return replace(response, notices={line: line for line in lines})
    if error := state.storage_error:
        # Reconnect, since the disk may take the notice by now.
        state.close()
        state.store.queue_notices({error: error})
    return replace(response, notices={})
