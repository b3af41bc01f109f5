"""Puts a hook call in the event log, once the host has its answer."""

import time
from dataclasses import replace

from oracles.daemon.messages import Reply
from oracles.engine import workspace
from oracles.host.call import Call
from oracles.state import events, log

_LONGEST_NAME = 60


def added_to(reply: Reply, call: Call) -> Reply:
    payload, env = call.payload, call.request.env
    ms = round((time.monotonic() - call.request.started) * 1000, 1)

    def record() -> None:
        try:
            project = events.project_of(workspace.root_of(payload.cwd, payload.cwd))
            hook = f"{payload.event} {payload.tool}".strip()[:_LONGEST_NAME]
            waited = None if call.in_background else ms
            events.record(events.Event(time.time(), project, hook, waited), env)
        except Exception as error:
            log.fault(error, env)

    return replace(reply, record=record)
