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
    git_guard,
    memory_hooks,
    metrics,
    path_rules,
    shell,
    start,
    stop,
)
from oracles.session.events import Response
from oracles.session.hook_call import Call
from oracles.state import error_log
from oracles.state.database import CorruptStateError
from oracles.state.session_state import SessionState


def _before_shell(event: events.BeforeShell, call: Call) -> Response:
    guard = git_guard.before(event, call)
    return guard if guard.blocks else guard + shell.before(event, call)


_HANDLERS: dict[type[events.Event], Callable[[Any, Call], Response]] = {
    events.Event: lambda event, call: Response(),
    events.SessionStart: start.on_session_start,
    events.Prompt: start.on_prompt,
    events.RuleLoaded: path_rules.on_loaded,
    events.BeforeWrite: edit.before,
    events.AfterWrite: edit.after,
    events.BeforeShell: _before_shell,
    events.AfterShell: shell.after,
    events.SubagentStart: memory_hooks.at_subagent_start,
    events.TurnEnd: stop.on_turn_end,
}

_LEDGER_LOST = (
    "the record of the agent's edits was damaged and has been recreated, "
    "so its earlier edits are no longer checked at the end of a turn; run `oracles check`"
)


def respond(call: Call) -> Response:
    with closing(call.state):
        try:
            response = _with_notices(_handle(call), call)
        except CorruptStateError:
            call.state.database.recreate()
            response = _with_notices(_handle(call), call)
    return metrics.added_to(response, call)


def _handle(call: Call) -> Response:
    try:
        if isinstance(call.event, events.InvalidEvent):
            raise call.event.error
        return _HANDLERS[type(call.event)](call.event, call)
    except CorruptStateError:
        raise
    except Exception as error:
        call.tally.failed = True
        line = one_line(error_log.describe(error, call.request.env))
        return Response(notices={line: line})


def _with_notices(response: Response, call: Call) -> Response:
    """Queue the response's notices, and replace them with those that the user should see now."""
    state, event = call.state, call.event
    # Before a write or a command there is seldom a notice, so avoid opening the database.
    is_before = isinstance(event, events.BeforeWrite | events.BeforeShell)
    if is_before and not response.notices and not state.storage_error:
        return response
    state.store.queue_notices({cause: mask(line) for cause, line in response.notices.items()})
    _queue_ledger_loss(event, state)

    wakes = isinstance(event, events.TurnEnd) and response.blocks
    if event.can_notify and (call.capabilities.notices_with_wake or not wakes):
        lines = filter(None, [*state.store.take_notices(), state.storage_error])
        return replace(response, notices={line: line for line in lines})
    if error := state.storage_error:
        # Reconnect, since the disk may take the notice by now.
        state.close()
        state.store.queue_notices({error: error})
    return replace(response, notices={})


def _queue_ledger_loss(event: events.Event, state: SessionState) -> None:
    """Warn that the ledger was recreated, so that an unchecked turn does not look clean."""
    is_new = isinstance(event, events.SessionStart) and event.is_new
    if (is_new or isinstance(event, events.TurnEnd)) and (moment := state.database.recreated_at()):
        # A new session has lost nothing, so it only marks the warning as shown.
        state.store.queue_notices({f"loss {moment}": None if is_new else _LEDGER_LOST})
