"""Keeps work that no gate has seen from vanishing with its session."""

from pathlib import Path

from oracles.session import unheard, windows
from oracles.session.events import Response, SessionEnd, SessionStart
from oracles.session.hook_call import Call
from oracles.state.session_store import SessionStore

_CHECKED = "checked"
_UNCHECKED = "the agent's last edits were never checked at the end of a turn; run `oracles check`"


def note_checked(moment: float, call: Call) -> None:
    """Note that the gate has seen all of the session's edits up to `moment`."""
    call.state.store.swap(_CHECKED, [moment])


def last_checked(store: SessionStore) -> float:
    return float(max(store.peek(_CHECKED), default=0))


def unchecked_edits(root: Path, call: Call) -> list[str]:
    """Return a notice if no gate has seen the session's last edits in the repository."""
    return [_UNCHECKED] if call.state.ledger.latest(root) > last_checked(call.state.store) else []


def on_session_end(event: SessionEnd, call: Call) -> Response:
    if event.is_cleared:
        _host_store(event.host_pid, call).keep("session", [event.session])
        return Response()
    windows.settle(call, is_over=lambda _: True)
    windows.catch_up_with_background(call, is_running=False)
    for root in call.state.ledger.roots():
        if lines := unchecked_edits(root, call):
            unheard.replace_for_turn(lines, root, call.state)
    return Response()


def take_over(event: SessionStart, call: Call) -> None:
    """Adopt the unchecked edits of the session that the user has just cleared."""
    for earlier in _host_store(event.host_pid, call).last_kept("session"):
        checked = last_checked(call.state.store_of(ascii(earlier)))
        call.state.ledger.adopt(ascii(earlier), since=checked)
        subjects = [name for root in call.state.ledger.roots() for name in windows.subjects(root)]
        call.state.store.adopt(ascii(earlier), subjects, since=checked)


def _host_store(host_pid: str, call: Call) -> SessionStore:
    return call.state.store_of(f"host {host_pid or ascii(call.root)}")
