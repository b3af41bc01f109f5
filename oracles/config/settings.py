"""The merged settings, with their defaults. `known_keys` says how to add a key."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

from oracles.core import globs
from oracles.core.errors import OraclesError
from oracles.core.finding import Severity, Tempo

T = TypeVar("T")


@dataclass(frozen=True)
class OracleSettings:
    """One `[oracle.NAME]` table."""

    enabled: bool = True
    opted_in: bool = False
    """`enabled = true` was written out, as an oracle that is off by default needs."""
    severity: Severity | None = None
    paths: tuple[str, ...] = ()
    requires: str = ""
    exclude: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    timeout_s: float | None = None
    args: tuple[str, ...] = ()
    env: tuple[tuple[str, str], ...] = ()
    command: tuple[str, ...] | None = None
    """Set only for a custom oracle. It is empty until the user trusts it."""
    tempo: Tempo | None = None
    files: tuple[str, ...] = ("**",)
    parser: Literal["sarif", "lines"] | None = None
    own: tuple[tuple[str, Any], ...] = ()
    """The values of the keys that only this oracle declares. Read them with `get`."""

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> "OracleSettings":
        common = {key: value for key, value in table.items() if key in cls.__dataclass_fields__}
        if "files" in common:
            # An edit to a generated file makes it stale, too.
            common["files"] = (*table.get("regenerates", ()), *common["files"])
        own = tuple((key, value) for key, value in table.items() if key not in common)
        return cls(**common, own=own, opted_in=table.get("enabled") is True)

    def covers(self, path: str) -> bool:
        """Return whether the file is within `paths`, whose globs all start at the root."""
        anchored = [
            "**" if glob == "." else re.sub(r"^(!?)(\./)?", r"\1/", glob) for glob in self.paths
        ]
        return not anchored or globs.matches(path, anchored)

    def reports(self, rule: str) -> bool:
        return self.enabled and rule not in self.ignore

    def get(self, key: str, default: T) -> T:
        return cast(T, dict(self.own).get(key, default))


_DEFAULTS = OracleSettings()


@dataclass(frozen=True)
class ServerSettings:
    """One `[lsp.NAME]` table."""

    enabled: bool = True
    diagnostics: bool | None = None
    """Whether it checks each edit. `None` means the default for that server."""
    command: tuple[str, ...] | None = None
    """It is empty until the user trusts it."""
    extensions: tuple[str, ...] = ()
    language: str | None = None
    env: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class DocsSettings:
    rules_before_write: bool = False
    modules: tuple[str, ...] = ()
    drift: Literal["advise", "block"] = "advise"
    refresh: tuple[str, ...] = ()
    agent_lines: int = 70
    claude_md_lines: int = 200
    rule_lines: int = 150
    critical: int = 5


def names_a_folder(model: str) -> bool:
    """Tell a `model` that is a folder from "auto", "off" and a name on the hub."""
    return model.startswith(("/", "~", "."))


@dataclass(frozen=True)
class MemorySettings:
    vault: Path = Path(".oracles/memory")
    sources: tuple[Path, ...] = ()
    model: str | Path = "auto"
    """A name on the model hub, a folder, "auto" or "off"."""
    project: str = ""
    """The project's name in a vault that several share. The default comes from git."""


@dataclass(frozen=True)
class SourceSettings:
    """One `[source.NAME]` table. `memory sync` reports the keys that it lacks."""

    name: str
    service: str = ""
    url: str = ""
    scope: tuple[str, ...] = ()
    token_env: str = ""


@dataclass(frozen=True)
class Settings:
    exclude: tuple[str, ...] = ()
    rule_dirs: tuple[Path, ...] = ()
    path: tuple[str, ...] = ()
    budget_ms: int = 900
    format: Literal["fix", "check", "off"] = "fix"
    before_push: bool = True
    oracles: Mapping[str, OracleSettings] = field(default_factory=dict)
    servers: Mapping[str, ServerSettings] = field(default_factory=dict)
    docs: DocsSettings = field(default_factory=DocsSettings)
    memory: MemorySettings = field(default_factory=MemorySettings)
    sources: tuple[SourceSettings, ...] = ()
    team_database: str = field(default="", repr=False)
    """It may hold a password."""
    slow_oracles: int = 2
    build_cache_gb: float = 30
    server_memory_mb: int | None = None
    """`None` means half of the machine's memory."""
    may_run_project_code: bool = True
    problems: tuple[str, ...] = ()
    """Errors in the config. The bad keys were dropped, and the rest apply."""
    untrusted: tuple[str, ...] = ()
    """The keys that are ignored until the user trusts them."""

    @property
    def trust_notice(self) -> str | None:
        keys, hint = ", ".join(self.untrusted), "run `oracles trust` at a terminal"
        return f"the project's config needs your trust for {keys}; {hint}" if keys else None

    def require_valid(self) -> None:
        """Raise on a bad config. Commands call this; hooks carry on without the bad keys."""
        if self.problems:
            raise OraclesError("\n".join(self.problems))

    def of(self, oracle: str) -> OracleSettings:
        return self.oracles.get(oracle, _DEFAULTS)
