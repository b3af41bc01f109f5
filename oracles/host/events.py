"""Answers one hook call. Whatever goes wrong here, the agent's work goes on."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from oracles.core.errors import OraclesError
from oracles.daemon.messages import Reply, Request
from oracles.host import payload, session_start, tool_use
from oracles.host.call import Call
from oracles.host.replies import Answer, reply
from oracles.leaks.mask import mask
from oracles.report.lines import plain
from oracles.state import log
from oracles.state.ledger import Ledger

_HANDLERS: dict[str, Callable[[Call], Answer]] = {
    "SessionStart": session_start.start,
    "PreToolUse": tool_use.before,
    "PostToolUse": tool_use.after,
}


def handle(request: Request) -> Reply:
    try:
        parsed = payload.parse(request.stdin, request.cwd)
        with closing(Ledger(parsed.session, request.env)) as ledger:
            return reply(parsed.event, _answer(Call(request, parsed, ledger)))
    except Exception as error:
        return reply("", _apology(error, request))


def _answer(call: Call) -> Answer:
    try:
        answer = _HANDLERS.get(call.payload.event, _unknown)(call)
    except Exception as error:
        answer = _apology(error, call.request)
    notices = dict(answer.notices)
    if trouble := call.ledger.trouble:
        notices[trouble] = trouble
    unsaid = {cause: mask(line) for cause, line in notices.items() if call.ledger.is_unsaid(cause)}
    return replace(answer, notices=unsaid)


def _unknown(call: Call) -> Answer:
    event = call.payload.event[:80]
    raise OraclesError(f"there is nothing to do on the event {event}; run `oracles install` again")


def _apology(error: Exception, request: Request) -> Answer:
    line = str(error) if isinstance(error, OraclesError) else log.fault(error, request.env)
    return Answer(notices={line: plain(line)})
