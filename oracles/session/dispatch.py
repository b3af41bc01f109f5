"""Answers one hook call. Whatever goes wrong here, the agent's work goes on."""

from collections.abc import Callable
from contextlib import closing

from oracles.core.errors import OraclesError
from oracles.daemon.protocol import Reply, Request
from oracles.hosts.claude import path_rules, payload
from oracles.hosts.claude.replies import Answer, reply
from oracles.leaks.mask import mask
from oracles.report.lines import one_line
from oracles.session import edit, memory_hooks, metrics, shell, start, stop
from oracles.session.hook_call import Call
from oracles.state import error_log, session_store
from oracles.state.database import CorruptStateError
from oracles.state.ledger import Ledger

_HANDLERS: dict[str, Callable[[Call], Answer]] = {
    "SessionStart": start.on_session_start,
    "UserPromptSubmit": start.on_prompt,
    "InstructionsLoaded": path_rules.note_loaded,
    "PreToolUse": edit.before,
    "PostToolUse": edit.after,
    "PostToolUseFailure": lambda call: Answer(),
    "SubagentStart": memory_hooks.at_subagent_start,
    "Stop": stop.stop,
}
_BASH_HANDLERS = _HANDLERS | {
    "PreToolUse": shell.before,
    "PostToolUse": shell.after,
    "PostToolUseFailure": shell.after,
}

_LOSS = (
    "the record of the agent's edits was damaged and has been made anew, "
    "so its earlier ones are no longer judged at the end of a turn; run `oracles check`"
)


def handle(request: Request) -> Reply:
    try:
        parsed = payload.parse(request.stdin, request.cwd)
        with closing(Ledger(parsed.session, request.env)) as ledger:
            call = Call(request, parsed, ledger)
            try:
                replied = _reply(call)
            except CorruptStateError:
                ledger.database.renew()
                replied = _reply(call)
        return metrics.added_to(replied, call)
    except Exception as error:
        return reply("", Answer(), [_apology(error, request)])


def _reply(call: Call) -> Reply:
    answer = _answer(call)
    return reply(call.payload.event, answer, _for_the_person(answer, call))


def _answer(call: Call) -> Answer:
    handlers = _BASH_HANDLERS if call.payload.tool == "Bash" else _HANDLERS
    try:
        return handlers.get(call.payload.event, _unknown)(call)
    except CorruptStateError:
        raise
    except Exception as error:
        call.tally.failed = True
        line = _apology(error, call.request)
        return Answer(notices={line: line})


def _for_the_person(answer: Answer, call: Call) -> list[str]:
    """This call's notices and any that are waiting, each once in an agent session."""
    ledger, event = call.ledger, call.payload.event
    # Nearly every PreToolUse has nothing to say, and need not open the ledger at all.
    if event == "PreToolUse" and not answer.notices and not ledger.database.trouble:
        return []
    session_store.hold({cause: mask(line) for cause, line in answer.notices.items()}, ledger)
    _note_loss(call)
    # The host drops what a background hook prints, and the stdout of one that wakes the agent.
    if call.in_background or event == "InstructionsLoaded" or (event == "Stop" and answer.blocks):
        if trouble := ledger.database.trouble:
            # By now the disk may take it.
            ledger.close()
            session_store.hold({trouble: trouble}, ledger)
        return []
    lines = session_store.release(ledger)
    return [*lines, ledger.database.trouble] if ledger.database.trouble else lines


def _note_loss(call: Call) -> None:
    """A Stop that finds nothing in a new ledger must not pass for clean."""
    ledger, event = call.ledger, call.payload.event
    is_new = event == "SessionStart" and call.payload.text("source") in ("startup", "clear")
    if (is_new or event == "Stop") and (moment := ledger.database.lost_at()):
        if is_new:
            session_store.waive(f"loss {moment}", ledger)
        else:
            session_store.hold({f"loss {moment}": _LOSS}, ledger)


def _unknown(call: Call) -> Answer:
    event = call.payload.event[:80]
    raise OraclesError(f"there is nothing to do on the event {event}; run `oracles install` again")


def _apology(error: Exception, request: Request) -> str:
    return one_line(error_log.describe(error, request.env))
