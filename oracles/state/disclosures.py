"""What the person is to see at the end of a turn, and what they have seen."""

import json
import sqlite3
import time
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from oracles.core.finding import Finding
from oracles.state.database import pack, unpack
from oracles.state.ledger import Ledger

_PUT = "REPLACE INTO said VALUES (?, 'disclosure', ?, ?, ?)"
_ROW = "FROM said WHERE (session, kind, key) = (?, 'disclosure', ?)"


def keep(key: str, findings: Iterable[Finding], ledger: Ledger) -> None:
    """Adds to the findings under `key`."""
    if rows := [asdict(finding) for finding in findings]:
        ledger.database.write(lambda db: _put(db, key, _take(db, key, ledger) + rows, ledger))


def take(key: str, ledger: Ledger) -> list[Finding]:
    """The findings under `key`, which are then forgotten."""
    if not ledger.database.read(f"SELECT 1 {_ROW}", ledger.session, key):
        return []
    return list(map(Finding.from_fields, ledger.database.write(lambda db: _take(db, key, ledger))))


def swap(key: str, seen: list[list[str]], ledger: Ledger) -> list[list[str]]:
    """Puts `seen` under `key` and returns what was there, so of two Stops only one has news."""

    def work(db: sqlite3.Connection) -> list[list[str]]:
        earlier = _take(db, key, ledger)
        _put(db, key, seen, ledger)
        return earlier

    return ledger.database.write(work)


def _put(db: sqlite3.Connection, key: str, rows: list[Any], ledger: Ledger) -> None:
    db.execute(_PUT, (ledger.session, key, pack(json.dumps(rows)), time.time()))


def _take(db: sqlite3.Connection, key: str, ledger: Ledger) -> list[Any]:
    row = db.execute(f"SELECT line {_ROW}", (ledger.session, key)).fetchone()
    db.execute(f"DELETE {_ROW}", (ledger.session, key))
    return list(json.loads(unpack(row[0]) or "[]")) if row else []
