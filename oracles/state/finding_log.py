"""What became of each finding that an agent was told. No row holds any source text or message."""

import os
import sqlite3
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path

from oracles.core.finding import Finding, Tempo
from oracles.core.new_findings import likeness
from oracles.state import event_log
from oracles.state.cache import digest
from oracles.state.database import Database

_OWN = "(session, root) = (?, ?)"
_COLUMNS = "rowid, oracle, rule, path, kind, blocks, tempo, anchor, version, at, fate, ended"
_LONGEST = 24
_HASH_MASK = 0xFFFF
"""Enough to tell the lines of a file apart, and too little to confirm a guess at a password."""


class Resolution(StrEnum):
    LEFT = "left"
    FIXED = "fixed"
    SUPPRESSED = "suppressed"


@dataclass(frozen=True)
class ReportedFinding:
    number: int
    oracle: str
    rule: str
    path: str
    kind: str
    blocks: bool
    tempo: Tempo
    anchor: str
    """Finds the flagged line again."""
    version: str
    """A hash of the text in which it was found."""
    at: float
    resolution: Resolution
    ended: float | None


def kind_of(finding: Finding) -> str:
    """A hash of what the finding is, which stays the same when its line moves."""
    return digest(finding.oracle, finding.severity, *likeness(finding))


@dataclass(frozen=True)
class FindingLog:
    _database: Database
    _session: str

    def record(
        self, findings: Iterable[Finding], tempo: Tempo, text_at: Callable[[str], str], root: Path
    ) -> None:
        """Records that the agent was told of these. One that is still open is not counted again."""
        # A question or a disclosure asks for no fix.
        wanted = [f for f in findings if not f.is_question and (f.blocks or not f.notify_user)]
        if not wanted:
            return
        own = (self._session, os.fsencode(root), os.fsencode(event_log.project_of(root)))

        @cache
        def read(path: str) -> tuple[list[str], str]:
            text = text_at(path)
            return text.split("\n"), digest(text)

        def add(db: sqlite3.Connection) -> None:
            known = Counter((each.path, each.kind) for each in self.unresolved(root))
            for each in wanted:
                kind = kind_of(each)
                known[each.path, kind] -= 1
                if known[each.path, kind] < 0:
                    lines, version = read(each.path)
                    what = (
                        each.oracle,
                        each.rule,
                        os.fsencode(each.path),
                        kind,
                        each.blocks,
                        tempo,
                    )
                    where = (_line_anchor(lines, each.span.line), version)
                    row = (*own, *what, *where, time.time(), Resolution.LEFT, None)
                    db.execute(f"INSERT INTO findings VALUES ({', '.join('?' * len(row))})", row)

        self._database.write(add)

    def resolve(self, fates: Mapping[ReportedFinding, Resolution], moment: float) -> None:
        """Dates each ending at `moment`, or now for a finding that was only told after it."""
        rows = [
            (fate, moment if moment > told.at else time.time(), told.number)
            for told, fate in fates.items()
        ]
        if rows:
            update = "UPDATE findings SET fate = ?, ended = ? WHERE rowid = ? AND fate = 'left'"
            self._database.execute(update, rows)

    def move(self, told: Iterable[ReportedFinding]) -> None:
        """Keeps the new paths of findings whose file was renamed."""
        if rows := [(os.fsencode(each.path), each.number) for each in told]:
            update = "UPDATE findings SET path = ? WHERE rowid = ?"
            self._database.execute(update, rows)

    def unresolved(self, root: Path) -> list[ReportedFinding]:
        return _select(
            self._database, f"{_OWN} AND fate = 'left'", self._session, os.fsencode(root)
        )

    def only_denied(
        self,
    ) -> list[ReportedFinding]:
        """The open findings in work trees where none of the agent's writes got through."""
        untouched = "root NOT IN (SELECT root FROM files WHERE session = findings.session)"
        condition = f"session = ? AND fate = 'left' AND tempo = ? AND {untouched}"
        return _select(self._database, condition, self._session, Tempo.WRITE)

    def that_blocked(self, root: Path) -> list[ReportedFinding]:
        """In this agent session, whatever became of them, in any work tree that the project had."""
        places = os.fsencode(root), os.fsencode(event_log.project_of(root))
        condition = "session = ? AND (root = ? OR project = ?) AND blocks"
        return _select(self._database, condition, self._session, *places)


def since(moment: float, root: Path | None, database: Database) -> list[ReportedFinding]:
    """Of every agent session. With `root`, only in that project, in any of its work trees."""
    if root is None:
        return _select(database, "at >= ?", moment)
    project = os.fsencode(event_log.project_of(root))
    return _select(database, "at >= ? AND project = ?", moment, project)


def _select(database: Database, condition: str, *values: object) -> list[ReportedFinding]:
    query = f"SELECT {_COLUMNS} FROM findings WHERE {condition} ORDER BY rowid"
    return [_told(row) for row in database.read(query, *values)]


def _told(row: sqlite3.Row) -> ReportedFinding:
    number, oracle, rule, path, kind, blocks, tempo, anchor, version, at, fate, ended = row
    what = (oracle, rule, os.fsdecode(path), kind, bool(blocks), Tempo(tempo))
    return ReportedFinding(number, *what, anchor, version, at, Resolution(fate), ended)


def _line_anchor(lines: Sequence[str], number: int) -> str:
    """It holds when the line is moved, re-indented or added to at its end."""
    return _anchor("".join(lines[number - 1 : number]), _LONGEST)


def find_anchor(anchor: str, lines: Sequence[str]) -> list[int]:
    """The numbers of the lines that it fits."""
    length = int(anchor.partition(":")[0])
    numbered = enumerate(lines, start=1)
    return [number for number, line in numbered if _anchor(line, length or _LONGEST) == anchor]


def _anchor(line: str, length: int) -> str:
    start = "".join(line.split())[:length]
    return f"{len(start)}:{zlib.crc32(start.encode(errors='replace')) & _HASH_MASK}"
