"""Records what a session has already reported, and what is queued for a later hook."""

import json
import math
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from oracles.core.finding import Finding
from oracles.state.cache import digest
from oracles.state.database import Database, pack, unpack

MAX_WAKES = 3
WHOLE_SESSION = "session"
"""Replaces the agent's id for questions, so that a compaction does not repeat them."""

_ROWS = "FROM said WHERE (session, kind) = (?, ?)"


class _Row(NamedTuple):
    key: str
    text: str | None
    at: float


@dataclass(frozen=True)
class SessionStore:
    _database: Database
    _session: str

    def queue_notices(self, lines_by_cause: Mapping[str, str | None]) -> None:
        """Keep lines until a hook can show them, once per cause. `None` counts as shown."""
        lines = {digest(cause): line for cause, line in lines_by_cause.items()}
        self._put("notice", lines, overwrite=False)

    def take_notices(self) -> list[str]:
        """Return the lines that the user has not seen yet, and count them as shown."""

        def waiting() -> dict[str, str]:
            return {row.key: row.text for row in self._read("notice") if row.text is not None}

        def take(_: object) -> list[str]:
            lines = waiting()
            self._put("notice", dict.fromkeys(lines))
            return list(lines.values())

        return self._database.write(take) if waiting() else []

    def has_notice(self, cause: str) -> bool:
        return digest(cause) in self._keys("notice")

    def can_wake(self, findings: Collection[str]) -> bool:
        """Say whether one of these has not woken the agent yet, and this prompt has a wake left."""
        return len(self._keys("wake")) < MAX_WAKES and not self._keys("woken").issuperset(findings)

    def claim_wake(self, findings: Collection[str]) -> bool:
        """Use up a wake if `can_wake`. Of two gates with the same findings, only one gets it."""

        def claim(_: object) -> bool:
            if not self.can_wake(findings):
                return False
            self._put("wake", {repr(time.time()): None})
            self._put("woken", dict.fromkeys(findings))
            return True

        return bool(findings) and self._database.write(claim)

    def forget_fixed(self, is_fixed: Callable[[str], bool]) -> None:
        """Let a finding that was fixed wake the agent again if it comes back."""
        self._delete("woken", filter(is_fixed, self._keys("woken")))

    def reset_wakes(self) -> None:
        self._delete("wake", self._keys("wake"))

    def not_given(self, agent: str, names: Collection[str]) -> set[str]:
        """Return the documents or questions among `names` that `agent` has not been given."""
        given = self._keys(f"given {agent}") if names else set()
        return {name for name in names if digest(name) not in given}

    def give(self, agent: str, names: Collection[str]) -> set[str]:
        """Return `not_given`, and count those as given from now on."""

        def add(_: object) -> set[str]:
            new = self.not_given(agent, names)
            self._put(f"given {agent}", dict.fromkeys(map(digest, new)))
            return new

        return self._database.write(add) if self.not_given(agent, names) else set()

    def forget_given(self, agent: str) -> None:
        self._delete(f"given {agent}", self._keys(f"given {agent}"))

    def keep(self, subject: str, texts: Iterable[str]) -> None:
        """Keep short texts for a later hook."""
        self._put(f"kept {subject}", {digest(text): text for text in texts})

    def kept(self, subject: str) -> list[str]:
        return [row.text or "" for row in self._read(f"kept {subject}")]

    def last_kept(self, subject: str, before: float = math.inf) -> list[str]:
        """Return the texts of the last call to `keep` up to that time."""
        rows = [row for row in self._read(f"kept {subject}") if row.at <= before]
        return [row.text or "" for row in rows if row.at == rows[-1].at]

    def save_findings(self, key: str, findings: Iterable[Finding]) -> None:
        """Add to the findings under `key`."""
        if new := [asdict(finding) for finding in findings]:
            self._database.write(lambda _: self.swap(key, self.swap(key, []) + new))

    def take_findings(self, key: str) -> list[Finding]:
        """Return the findings under `key`, and forget them."""
        return [Finding.from_fields(fields) for fields in self.swap(key, [])]

    def take_all(self) -> list[Any]:
        """Return the items that `swap` has stored under any key, and forget them."""
        return [item for row in self._read("disclosure") for item in self.swap(row.key, [])]

    def swap(self, key: str, items: list[Any]) -> list[Any]:
        """Store `items` and return what was under `key`, so that of two hooks only one gets it."""

        def exchange(_: object) -> list[Any]:
            earlier = self.peek(key)
            self._delete("disclosure", [key])
            self._put("disclosure", {key: json.dumps(items)} if items else {})
            return earlier

        return self._database.write(exchange) if items or self.peek(key) else []

    def peek(self, key: str) -> list[Any]:
        """Return the items that `swap` has stored under `key`."""
        texts = [row.text for row in self._read("disclosure") if row.key == key]
        return list(json.loads(texts[0] or "[]")) if texts else []

    def adopt(self, session: str, subjects: Iterable[str], since: float) -> None:
        """Take over what another session has swapped, or kept on `subjects`, since a moment."""
        kinds = ["disclosure", *(f"kept {subject}" for subject in subjects)]
        query = "UPDATE OR IGNORE said SET session = ? WHERE (session, kind) = (?, ?) AND at > ?"
        self._database.execute(query, [(self._session, session, kind, since) for kind in kinds])

    def _read(self, kind: str) -> list[_Row]:
        query = f"SELECT key, line, at {_ROWS} ORDER BY rowid"
        rows = self._database.read(query, self._session, kind)
        return [_Row(key, unpack(text), at) for key, text, at in rows]

    def _keys(self, kind: str) -> set[str]:
        return {key for (key,) in self._database.read(f"SELECT key {_ROWS}", self._session, kind)}

    def _put(self, kind: str, texts: Mapping[str, str | None], *, overwrite: bool = True) -> None:
        now = time.time()
        rows = [(self._session, kind, key, pack(text), now) for key, text in texts.items()]
        verb = "REPLACE" if overwrite else "INSERT OR IGNORE"
        self._database.execute(f"{verb} INTO said VALUES (?, ?, ?, ?, ?)", rows)

    def _delete(self, kind: str, keys: Iterable[str]) -> None:
        rows = [(self._session, kind, key) for key in keys]
        self._database.execute(f"DELETE {_ROWS} AND key = ?", rows)
