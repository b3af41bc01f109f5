"""Puts a hook call in the event log, and follows up its findings, once the host has its answer."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from oracles.checks.context import RunContext, no_watcher
from oracles.core.finding import Tempo, Verdict
from oracles.session import finding_history
from oracles.session.events import Response
from oracles.session.hook_call import Call
from oracles.state import error_log, event_log

_LONGEST_NAME = 60


def note_edit(verdict: Verdict, context: RunContext, call: Call) -> None:
    def follow_up() -> None:
        untimed = replace(context, watch=no_watcher)
        finding_history.after_edit(verdict, call.tally.began, untimed, call.state)

    call.tally.note(verdict, Tempo.EDIT)
    with _unnoticed(call):
        finding_history.record_reported(verdict.findings, Tempo.EDIT, context, call.state)
    call.tally.chores.append(follow_up)


def note_stop(verdict: Verdict, context: RunContext, call: Call, *, is_fresh: bool) -> None:
    """Not left until after the reply, since the journal of this very call lists the fates."""
    if is_fresh:
        call.tally.note(verdict, Tempo.STOP)
    with _unnoticed(call):
        finding_history.at_stop(verdict, context, call.state)


def added_to(response: Response, call: Call) -> Response:
    """Attach the bookkeeping that is to follow the response."""
    tally, env = call.tally, call.request.env
    ms = round((time.monotonic() - call.request.started) * 1000, 1)

    def record() -> None:
        with _unnoticed(call):
            event = _event(call, None if call.event.in_background else ms)
            troubles = tuple(sorted(tally.troubles))
            event_log.record(replace(event, troubles=troubles, failed=tally.failed), env)
        # Without a daemon, the host would wait for a locked ledger a second time.
        for chore in () if call.state.storage_error else tally.chores:
            with _unnoticed(call), closing(call.state):
                chore()

    def record_prefetch() -> None:
        if tally.runs:
            with _unnoticed(call):
                event_log.record(_event(call, None), env)

    afterwards = (*response.afterwards, record_prefetch) if response.afterwards else ()
    return replace(response, record=record, afterwards=afterwards)


def _event(call: Call, ms: float | None) -> event_log.LogEntry:
    """With the runs that no earlier event has taken."""
    tally = call.tally
    runs, tally.runs = tuple(tally.runs), []
    project = event_log.project_of(tally.root or call.root)
    hook = call.event.name[:_LONGEST_NAME]
    return event_log.LogEntry(round(time.time(), 3), project, hook, ms, runs)


@contextmanager
def _unnoticed(call: Call) -> Iterator[None]:
    """Bookkeeping that fails must cost no answer. A fault of ours is still logged."""
    try:
        yield
    except Exception as error:
        error_log.describe(error, call.request.env)
