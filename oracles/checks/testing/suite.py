"""Describes one test suite, as an entry of `suites` under `[oracle.tests]` does."""

import os
from dataclasses import dataclass

from oracles.config import known_keys, schema
from oracles.core.tables import Table

NAME = "tests"
RUNNERS = ("pytest", "unittest", "django", "vitest", "jest", "node", "go", "cargo")


@dataclass(frozen=True)
class Suite:
    runner: str
    folder: str = "."
    """Where the runner starts, relative to the project's root."""
    args: tuple[str, ...] = ()
    """What follows the words that name the runner, such as `go test`."""
    env: tuple[tuple[str, str], ...] = ()
    script: str = ""
    """Django's `manage.py`, if it has another name or is not in `folder`."""

    @classmethod
    def from_table(cls, table: Table) -> "Suite":
        return cls(
            table["runner"],
            os.path.normpath(table.get("folder", ".")),
            tuple(table.get("args", ())),
            tuple(sorted(table.get("env", {}).items())),
            table.get("script", ""),
        )

    def table(self) -> Table:
        """Return its entry for a config, without the keys that have their default."""
        table = {
            "runner": self.runner,
            "folder": "" if self.folder == "." else self.folder,
            "script": self.script,
            "args": list(self.args),
            "env": dict(self.env),
        }
        return {key: value for key, value in table.items() if value}


_KEYS = {
    "runner": schema.one_of(*RUNNERS),
    "folder": schema.FOLDER,
    "script": schema.TEXT,
    **known_keys.TOOL_KEYS,
}
CONFIG_KEYS = {
    "enabled": schema.CONSENT,
    "suites": schema.list_of_tables(_KEYS, required="runner"),
    **known_keys.TOOL_KEYS,
}
