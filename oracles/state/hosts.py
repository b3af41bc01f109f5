"""Which agent session each running Claude Code is in.

After /clear or /resume, its MCP server goes on with the id that it was started under.
"""

import os
from collections.abc import Mapping
from contextlib import closing

from oracles.state import keepsakes
from oracles.state.ledger import Ledger


def enter(session: str, env: Mapping[str, str]) -> None:
    """Records that the host which gave a hook this `env` is now in `session`."""
    if host := env.get("CLAUDE_PID"):
        with closing(Ledger(f"host {host}", env)) as ledger:
            keepsakes.keep("session", [session], ledger)


def session(env: Mapping[str, str]) -> str:
    """The agent session of the host that started this process. Empty at a person's terminal."""
    given = env.get("CLAUDE_CODE_SESSION_ID", "")
    if not given:
        return ""
    with closing(Ledger(f"host {os.getppid()}", env)) as ledger:
        return next(iter(keepsakes.latest("session", ledger)), given)
