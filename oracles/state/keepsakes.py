"""Short texts that an agent session keeps for a later hook, by subject."""

import time
from collections.abc import Collection

from oracles.state.cache import digest
from oracles.state.database import pack, unpack
from oracles.state.ledger import Ledger


def keep(subject: str, texts: Collection[str], ledger: Ledger) -> None:
    rows = [(ledger.session, subject, digest(text), pack(text), time.time()) for text in texts]
    if rows:
        insert = "INSERT OR IGNORE INTO said VALUES (?, 'kept ' || ?, ?, ?, ?)"
        ledger.database.write(lambda db: db.executemany(insert, rows))


def kept(subject: str, ledger: Ledger) -> list[str]:
    query = "SELECT line FROM said WHERE (session, kind) = (?, 'kept ' || ?) ORDER BY rowid"
    return [unpack(row[0]) or "" for row in ledger.database.read(query, ledger.session, subject)]
