"""Passes on what could not be checked, when no user is there to read a notice.

The agent gets each line once, at the end of its turn. It is also kept with the project, for the
next `oracles check` and the next session that a user attends.
"""

from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path

from oracles.state import event_log
from oracles.state.cache import digest
from oracles.state.session_state import SessionState
from oracles.state.session_store import MAX_WAKES, WHOLE_SESSION, SessionStore

_FOR_AGENT = "gaps"
_IN_A_ROW = "reports in a row"


class Reader(StrEnum):
    CHECK = "check"
    SESSION = "session"


def keep(gaps: Mapping[str, str], root: Path, state: SessionState) -> None:
    """Keep lines, by cause, about something that no later check will make up for."""
    state.store.keep(_FOR_AGENT, gaps.values())
    for cause, line in gaps.items():
        for reader in Reader:
            _store(reader, root, state).swap(digest(cause), [line])


def replace_for_turn(lines: list[str], root: Path, state: SessionState) -> None:
    """Keep what the session's last gate left unchecked, in place of what earlier ones did."""
    for reader in Reader:
        _store(reader, root, state).swap(state.ledger.session, lines)


def take_for_agent(of_this_turn: list[str], state: SessionState) -> list[str]:
    """Return the lines that the agent has not had, unless it has been told too often in a row.

    Each report makes it go on, and a tool's error may read differently every time.
    """
    reports = state.store.peek(_IN_A_ROW)
    if len(reports) >= MAX_WAKES:
        return []
    lines = list(dict.fromkeys([*state.store.kept(_FOR_AGENT), *of_this_turn]))
    if new := state.store.give(WHOLE_SESSION, lines):
        state.store.swap(_IN_A_ROW, [*reports, len(new)])
    return [line for line in lines if line in new]


def on_prompt(state: SessionState) -> None:
    state.store.swap(_IN_A_ROW, [])


def take(reader: Reader, root: Path, state: SessionState) -> list[str]:
    lines = dict.fromkeys(_store(reader, root, state).take_all())
    return [f"in an earlier session, {line}" for line in lines]


def _store(reader: Reader, root: Path, state: SessionState) -> SessionStore:
    return state.store_of(f"{reader} {digest(event_log.project_of(root))}")
