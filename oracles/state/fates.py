"""What became of each finding that an agent was told. No row holds any source text."""

import os
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from oracles.core.finding import Finding, Status, Verdict
from oracles.core.newness import likeness
from oracles.state.cache import digest
from oracles.state.ledger import Ledger

_OWN = "(session, root) = (?, ?)"


class Fate(StrEnum):
    LEFT = "left"
    FIXED = "fixed"


@dataclass(frozen=True)
class Told:
    oracle: str
    rule: str
    path: str
    fate: Fate


def tell(findings: Iterable[Finding], root: Path, ledger: Ledger) -> None:
    """One that is still open is not counted again."""
    own = (ledger.session, os.fsencode(root))
    keyed = _keyed(findings)

    def add(db: sqlite3.Connection) -> None:
        query = f"SELECT key FROM findings WHERE {_OWN} AND fate = 'left'"
        known = {key for (key,) in db.execute(query, own)}
        rows = [
            (*own, key, each.oracle, each.rule, os.fsencode(each.path), time.time())
            for key, each in keyed.items()
            if key not in known
        ]
        db.executemany("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, 'left', NULL)", rows)

    if keyed:
        ledger.database.write(add)


def settle(verdict: Verdict, root: Path, ledger: Ledger) -> None:
    """`verdict` is on all the agent's work, so what it lacks has been fixed."""
    tell(verdict.findings, root, ledger)
    unsure = {each.oracle for each in verdict.outcomes if each.status is not Status.RAN}
    still = _keyed(verdict.findings)
    query = f"SELECT rowid, key, oracle FROM findings WHERE {_OWN} AND fate = 'left'"
    rows = ledger.database.read(query, ledger.session, os.fsencode(root))
    if gone := [(time.time(), n) for n, key, who in rows if key not in still and who not in unsure]:
        update = "UPDATE findings SET fate = 'fixed', ended = ? WHERE rowid = ?"
        ledger.database.write(lambda db: db.executemany(update, gone))


def of_session(root: Path, ledger: Ledger) -> list[Told]:
    query = f"SELECT oracle, rule, path, fate FROM findings WHERE {_OWN} ORDER BY rowid"
    rows = ledger.database.read(query, ledger.session, os.fsencode(root))
    return [Told(oracle, rule, os.fsdecode(path), Fate(fate)) for oracle, rule, path, fate in rows]


def _keyed(findings: Iterable[Finding]) -> dict[str, Finding]:
    """A key stays the same when its line moves."""
    seen: Counter[str] = Counter()
    keyed = {}
    for finding in findings:
        if finding.blocks and not finding.is_question:
            kind = digest(finding.oracle, finding.path, *likeness(finding))
            seen[kind] += 1
            keyed[f"{kind} {seen[kind]}"] = finding
    return keyed
