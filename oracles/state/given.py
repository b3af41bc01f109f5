"""Which documents, or questions, each agent of a session has been given."""

import sqlite3
import time
from collections.abc import Collection

from oracles.state.cache import digest
from oracles.state.ledger import Ledger

SESSION = "session"
"""In place of an agent, for a question: that stays asked through a compaction."""

_OF_AGENT = "FROM said WHERE (session, kind) = (?, 'given ' || ?)"


def lacking(agent: str, names: Collection[str], ledger: Ledger) -> set[str]:
    """Those of `names` that `agent` has not been given."""
    rows = ledger.database.read(f"SELECT key {_OF_AGENT}", ledger.session, agent) if names else []
    known = {key for (key,) in rows}
    return {name for name in names if digest(name) not in known}


def claim(agent: str, names: Collection[str], ledger: Ledger) -> set[str]:
    """Like `lacking`, and from now on they count as given."""

    def add(db: sqlite3.Connection) -> set[str]:
        new = lacking(agent, names, ledger)
        rows = [(ledger.session, agent, digest(name), time.time()) for name in new]
        db.executemany("INSERT INTO said VALUES (?, 'given ' || ?, ?, NULL, ?)", rows)
        return new

    return ledger.database.write(add) if lacking(agent, names, ledger) else set()


def forget(agent: str, ledger: Ledger) -> None:
    ledger.database.write(lambda db: db.execute(f"DELETE {_OF_AGENT}", (ledger.session, agent)))
