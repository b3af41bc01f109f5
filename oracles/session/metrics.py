"""Logs each hook call and updates the history of findings, mostly after the reply."""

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

_MAX_NAME_CHARS = 60


def note_edit(verdict: Verdict, context: RunContext, call: Call) -> None:
    def follow_up() -> None:
        untimed = replace(context, watch=no_watcher)
        finding_history.after_edit(verdict, call.tally.began, untimed, call.state)

    call.tally.note(verdict, Tempo.EDIT)
    with _ignoring_errors(call):
        finding_history.record_reported(verdict.findings, Tempo.EDIT, context, call.state)
    call.tally.after_reply.append(follow_up)


def note_stop(verdict: Verdict, context: RunContext, call: Call, *, is_fresh: bool) -> None:
    """Resolve findings before the reply, since this same call lists them in the journal."""
    if is_fresh:
        call.tally.note(verdict, Tempo.STOP)
    with _ignoring_errors(call):
        finding_history.at_stop(verdict, context, call.state)


def added_to(response: Response, call: Call) -> Response:
    """Attach the bookkeeping that is to follow the response."""
    tally, env = call.tally, call.request.env
    ms = round((time.monotonic() - call.request.started) * 1000, 1)

    def record() -> None:
        with _ignoring_errors(call):
            entry = _log_entry(call, None if call.event.in_background else ms)
            troubles = tuple(sorted(tally.troubles))
            entry = replace(entry, troubles=troubles, failed=tally.failed, blocked=response.blocks)
            event_log.record(entry, env)
        # Without a daemon, the host would wait for a locked ledger a second time.
        if call.state.storage_error:
            return
        for task in tally.after_reply:
            with _ignoring_errors(call), closing(call.state):
                task()

    def carry_on() -> None:
        for work in response.afterwards:
            with _ignoring_errors(call):
                work()
        if tally.runs:
            with _ignoring_errors(call):
                event_log.record(_log_entry(call, None), env)

    afterwards = (carry_on,) if response.afterwards else ()
    return replace(response, record=record, afterwards=afterwards)


def _log_entry(call: Call, ms: float | None) -> event_log.LogEntry:
    """Build an entry from the runs that are not logged yet."""
    tally = call.tally
    runs, tally.runs = tuple(tally.runs), []
    project = event_log.project_of(tally.root or call.root)
    host, hook = call.caller.host, call.event.name[:_MAX_NAME_CHARS]
    return event_log.LogEntry(round(time.time(), 3), project, hook, ms, runs, agent=host)


@contextmanager
def _ignoring_errors(call: Call) -> Iterator[None]:
    """Keep failed bookkeeping from losing the reply. An unexpected error is still logged."""
    try:
        yield
    except Exception as error:
        error_log.describe(error, call.request.env)
