"""What has been said in an agent session, and what is still to be said."""

import sqlite3
import time
from collections.abc import Callable, Collection, Mapping

from oracles.state.cache import digest
from oracles.state.database import pack, unpack
from oracles.state.ledger import Ledger

MOST_WAKES = 3

_ADD = "INSERT OR IGNORE INTO said VALUES (?, ?, ?, ?, ?)"
_OF_KIND = "FROM said WHERE (session, kind) = (?, ?)"


def hold(notices: Mapping[str, str], ledger: Ledger) -> None:
    """Keeps lines for the person until a hook can show them. Each cause is only ever kept once."""
    rows = [
        (ledger.session, "notice", digest(cause), pack(line), time.time())
        for cause, line in notices.items()
    ]
    if rows:
        ledger.database.write(lambda db: db.executemany(_ADD, rows))


def waive(cause: str, ledger: Ledger) -> None:
    """Counts a cause as told."""
    row = (ledger.session, "notice", digest(cause), None, time.time())
    ledger.database.write(lambda db: db.execute(_ADD, row))


def release(ledger: Ledger) -> list[str]:
    """The lines that the person has not been shown yet. From now on they count as shown."""
    key = (ledger.session, "notice")
    query = f"SELECT line {_OF_KIND} AND line NOT NULL ORDER BY rowid"

    def take(db: sqlite3.Connection) -> list[str]:
        lines = [unpack(line) or "" for (line,) in db.execute(query, key).fetchall()]
        db.execute("UPDATE said SET line = NULL WHERE (session, kind) = (?, ?)", key)
        return lines

    return ledger.database.write(take) if ledger.database.read(query, *key) else []


def has_noticed(cause: str, ledger: Ledger) -> bool:
    query = f"SELECT 1 {_OF_KIND} AND key = ?"
    return bool(ledger.database.read(query, ledger.session, "notice", digest(cause)))


def would_wake(findings: Collection[str], ledger: Ledger) -> bool:
    """Whether any of these has not woken the agent yet, and a wake is left for this prompt."""
    woken, wakes = (
        {key for (key,) in ledger.database.read(f"SELECT key {_OF_KIND}", ledger.session, kind)}
        for kind in ("woken", "wake")
    )
    return len(wakes) < MOST_WAKES and not woken.issuperset(findings)


def claim_wake(findings: Collection[str], ledger: Ledger) -> bool:
    """Like `would_wake`, and counts the wake. Of two gates with the same findings, one gets it."""

    def claim(db: sqlite3.Connection) -> bool:
        if not would_wake(findings, ledger):
            return False
        rows = [("wake", repr(time.time())), *(("woken", key) for key in findings)]
        db.executemany(_ADD, [(ledger.session, kind, key, None, time.time()) for kind, key in rows])
        return True

    return bool(findings) and ledger.database.write(claim)


def forget_mended(is_mended: Callable[[str], bool], ledger: Ledger) -> None:
    """A finding that was mended may wake the agent again if it is made anew."""
    key = (ledger.session, "woken")
    woken = ledger.database.read(f"SELECT key {_OF_KIND}", *key)
    if mended := [(*key, finding) for (finding,) in woken if is_mended(finding)]:
        ledger.database.write(lambda db: db.executemany(f"DELETE {_OF_KIND} AND key = ?", mended))


def renew_wakes(ledger: Ledger) -> None:
    ledger.database.write(lambda db: db.execute(f"DELETE {_OF_KIND}", (ledger.session, "wake")))
