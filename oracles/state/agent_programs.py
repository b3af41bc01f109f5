"""The executable files that agents have written, in any session. Hooks never run those."""

import os
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from oracles.state.cache import digest
from oracles.state.database import Database
from oracles.system import dirs, files


@dataclass(frozen=True)
class AgentPrograms:
    _database: Database

    def record(self, path: Path, text: str) -> None:
        row = (os.fsencode(path), digest(text))
        self._database.execute("REPLACE INTO programs VALUES (?, ?)", [row])

    def contains(self, program: Path) -> bool:
        path = Path(os.path.realpath(program))
        rows = self._database.read("SELECT digest FROM programs WHERE path = ?", os.fsencode(path))
        return any(row[0] == digest(files.text_or_empty(path)) for row in rows)


def is_agents_program(env: Mapping[str, str], program: Path) -> bool:
    """Look one program up, without creating any state."""
    if not os.path.isdir(dirs.state(env)):
        return False
    with closing(Database(env)) as database:
        return AgentPrograms(database).contains(program)
