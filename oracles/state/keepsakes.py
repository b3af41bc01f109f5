"""Short texts that an agent session keeps for a later hook, by subject."""

import math
import time
from collections.abc import Collection

from oracles.state.cache import digest
from oracles.state.database import pack, unpack
from oracles.state.ledger import Ledger


def keep(subject: str, texts: Collection[str], ledger: Ledger) -> None:
    now = time.time()
    rows = [(ledger.session, subject, digest(text), pack(text), now) for text in texts]
    if rows:
        insert = "REPLACE INTO said VALUES (?, 'kept ' || ?, ?, ?, ?)"
        ledger.database.write(lambda db: db.executemany(insert, rows))


def kept(subject: str, ledger: Ledger) -> list[str]:
    return [text for text, _ in _dated(subject, ledger)]


def latest(subject: str, ledger: Ledger, before: float = math.inf) -> list[str]:
    """Those that were last kept together."""
    earlier = [(text, at) for text, at in _dated(subject, ledger) if at <= before]
    return [text for text, at in earlier if at == earlier[-1][1]]


def _dated(subject: str, ledger: Ledger) -> list[tuple[str, float]]:
    query = "SELECT line, at FROM said WHERE (session, kind) = (?, 'kept ' || ?) ORDER BY rowid"
    rows = ledger.database.read(query, ledger.session, subject)
    return [(unpack(line) or "", at) for line, at in rows]
