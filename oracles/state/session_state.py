"""Opens all the state of one agent session, over one connection."""

import os
from collections.abc import Mapping
from contextlib import closing

from oracles.state import prune
from oracles.state.agent_programs import AgentPrograms
from oracles.state.database import Database
from oracles.state.finding_log import FindingLog
from oracles.state.ledger import Ledger
from oracles.state.loss_marker import LossMarker
from oracles.state.session_store import SessionStore
from oracles.state.shell_snapshots import ShellSnapshots


class SessionState:
    """The connection is made on first use, and again after `close`."""

    def __init__(self, session: str, env: Mapping[str, str]) -> None:
        self._env = env
        self.database = Database(env)
        self.ledger = Ledger(self.database, session, LossMarker(session, env))
        self.store = SessionStore(self.database, session)
        self.findings = FindingLog(self.database, session)
        self.snapshots = ShellSnapshots(self.database, session)
        self.programs = AgentPrograms(self.database)

    @property
    def storage_error(self) -> str | None:
        """Why the state is only kept in memory, if it is."""
        return self.database.storage_error

    def store_of(self, owner: str) -> SessionStore:
        """Open the store of another session, or of anything else with a name."""
        return SessionStore(self.database, owner)

    def close(self) -> None:
        self.database.close()

    def prune(self) -> None:
        prune.prune(self.database, self._env)


def record_host_session(host_pid: str, session: str, env: Mapping[str, str]) -> None:
    with closing(SessionState(f"host {host_pid}", env)) as state:
        state.store.keep("session", [session])


def current_session(started_in: str, env: Mapping[str, str]) -> str:
    """Return the session that the host which started this process is in now.

    An MCP server outlives the session that it was started in, as when the user clears the chat.
    """
    if not started_in:
        return ""
    with closing(SessionState(f"host {os.getppid()}", env)) as state:
        return next(iter(state.store.last_kept("session")), started_in)
