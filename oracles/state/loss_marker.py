"""Proves that a session had a record in the ledger, so that a loss cannot look clean."""

import os
import sqlite3
import time
from collections.abc import Mapping
from contextlib import closing, suppress

from oracles.state.cache import digest
from oracles.system import dirs

FOLDER = "sessions"
EARLIER_LEDGER = "ledger-3.sqlite"
"""That of release 0.1.0, which a session that spans an upgrade began in."""


class LossMarker:
    """An empty file in the cache folder, which outlives the state folder and a damaged ledger."""

    def __init__(self, session: str, env: Mapping[str, str]) -> None:
        self._session, self._env = session, env

    def set(self) -> None:
        file = dirs.cache(self._env) / FOLDER / digest(self._session)
        with suppress(OSError):
            if not file.exists():
                dirs.private(file.parent.parent, FOLDER)
                file.touch()
                # The file system's clock may lag behind the one that dates the record.
                os.utime(file, (time.time(),) * 2)

    def take_if_before(self, oldest_record: float | None) -> float | None:
        """If the marker is older than all that the ledger has, remove it and return its time."""
        file = dirs.cache(self._env) / FOLDER / digest(self._session)
        with suppress(OSError):
            marked = file.stat().st_mtime
            if oldest_record is None or marked < oldest_record:
                file.unlink()
                return marked
        return self._last_edit_before_upgrade()

    def _last_edit_before_upgrade(self) -> float | None:
        address = f"{(dirs.state(self._env) / EARLIER_LEDGER).as_uri()}?mode=ro"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, 0, uri=True)) as db:
            query = "SELECT max(at) FROM files WHERE session = ?"
            moment: float | None = db.execute(query, (self._session,)).fetchone()[0]
            return moment
        return None
