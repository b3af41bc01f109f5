"""Records each reported finding and its resolution. No row holds source text or a message."""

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
from oracles.core.new_findings import match_key
from oracles.core.span import line_at
from oracles.core.surroundings import squeezed
from oracles.state import event_log
from oracles.state.cache import digest
from oracles.state.database import Database

_COLUMNS = "rowid, oracle, rule, path, kind, blocks, tempo, anchor, version, at, fate, ended"
_ANCHOR_LENGTH = 24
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
    """A short hash of the flagged line, to find it again."""
    version: str
    """A hash of the text in which it was found."""
    at: float
    """When it was reported. The findings of one incident, such as an edit, have the same time."""
    resolution: Resolution
    ended: float | None


def kind_of(finding: Finding) -> str:
    """Return a hash that identifies the finding, and stays the same when its line moves."""
    return digest(finding.oracle, finding.severity, *match_key(finding))


@dataclass(frozen=True)
class FindingLog:
    _database: Database
    _session: str

    def of_session(self, session: str) -> "FindingLog":
        return FindingLog(self._database, session)

    def record(
        self, findings: Iterable[Finding], tempo: Tempo, text_at: Callable[[str], str], root: Path
    ) -> None:
        """Record findings as reported to the agent, except those that are still unresolved."""
        # A question, or a notice for the user, asks for no fix.
        to_fix = [f for f in findings if not f.is_question and (f.blocks or not f.notify_user)]
        if not to_fix:
            return
        owner = (self._session, os.fsencode(root), os.fsencode(event_log.project_of(root)))

        @cache
        def read(path: str) -> tuple[list[str], str]:
            text = text_at(path)
            return text.split("\n"), digest(text)

        def add(db: sqlite3.Connection) -> None:
            now = time.time()
            known = Counter((earlier.path, earlier.kind) for earlier in self.unresolved(root))
            for finding in to_fix:
                path, kind, line = finding.path, kind_of(finding), finding.span.line
                known[path, kind] -= 1
                if known[path, kind] < 0:
                    lines, version = read(path)
                    anchor = _anchor(line_at(lines, line), _ANCHOR_LENGTH)
                    what = (finding.oracle, finding.rule, os.fsencode(path), kind, finding.blocks)
                    row = (*owner, *what, tempo, anchor, version, now, Resolution.LEFT)
                    db.execute(f"INSERT INTO findings VALUES ({'?, ' * len(row)}NULL)", row)

        self._database.write(add)

    def resolve(self, resolutions: Mapping[ReportedFinding, Resolution], moment: float) -> None:
        """Close findings as of `moment`, or as of now for one that was reported after it."""
        rows = [
            (resolution, moment if moment > finding.at else time.time(), finding.number)
            for finding, resolution in resolutions.items()
        ]
        update = "UPDATE findings SET fate = ?, ended = ? WHERE rowid = ? AND fate = 'left'"
        self._database.execute(update, rows)

    def move(self, findings: Iterable[ReportedFinding]) -> None:
        """Store the new paths of findings whose file was renamed."""
        rows = [(os.fsencode(finding.path), finding.number) for finding in findings]
        self._database.execute("UPDATE findings SET path = ? WHERE rowid = ?", rows)

    def all(self) -> list[ReportedFinding]:
        return _select(self._database, "session = ?", self._session)

    def unresolved(self, root: Path) -> list[ReportedFinding]:
        condition = "session = ? AND root = ? AND fate = 'left'"
        return _select(self._database, condition, self._session, os.fsencode(root))

    def denied_only(self) -> list[ReportedFinding]:
        """Return the unresolved findings in work trees where all the writes were denied."""
        untouched = "root NOT IN (SELECT root FROM steps WHERE session = findings.session)"
        condition = f"session = ? AND fate = 'left' AND tempo = ? AND {untouched}"
        return _select(self._database, condition, self._session, Tempo.WRITE)

    def blocking(self, root: Path) -> list[ReportedFinding]:
        """Return this session's blocking findings, resolved or not, in all the project's trees."""
        folders = os.fsencode(root), os.fsencode(event_log.project_of(root))
        condition = "session = ? AND (root = ? OR project = ?) AND blocks"
        return _select(self._database, condition, self._session, *folders)

    def of_all_sessions(self, since: float, root: Path | None) -> list[ReportedFinding]:
        """Return everybody's findings. With `root`, only those in that project's trees."""
        if root is None:
            return _select(self._database, "at >= ?", since)
        project = os.fsencode(event_log.project_of(root))
        return _select(self._database, "at >= ? AND project = ?", since, project)


def _select(database: Database, condition: str, *values: object) -> list[ReportedFinding]:
    query = f"SELECT {_COLUMNS} FROM findings WHERE {condition} ORDER BY rowid"
    return [_from_row(row) for row in database.read(query, *values)]


def _from_row(row: sqlite3.Row) -> ReportedFinding:
    number, oracle, rule, path, kind, blocks, tempo, anchor, version, at, resolution, ended = row
    what = (oracle, rule, os.fsdecode(path), kind, bool(blocks), Tempo(tempo))
    return ReportedFinding(number, *what, anchor, version, at, Resolution(resolution), ended)


def find_anchor(anchor: str, lines: Sequence[str]) -> list[int]:
    """Return the numbers of the lines that match `anchor`."""
    length = int(anchor.partition(":")[0])
    numbered = enumerate(lines, start=1)
    return [
        number for number, line in numbered if _anchor(line, length or _ANCHOR_LENGTH) == anchor
    ]


def _anchor(line: str, length: int) -> str:
    """Hash the line's start, so that moving, re-indenting or appending to it changes nothing."""
    start = squeezed(line)[:length]
    return f"{len(start)}:{zlib.crc32(start.encode(errors='replace')) & _HASH_MASK}"
