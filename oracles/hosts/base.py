"""What a host module provides. A host only translates; `session` decides what happens."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Protocol

from oracles.config.caller import Caller
from oracles.daemon.protocol import Reply, Request
from oracles.report.doctor_report import Row
from oracles.session.events import Capabilities, Event, Response


class Scope(StrEnum):
    USER = "user"
    PROJECT = "project"
    LOCAL = "local"


@dataclass(frozen=True)
class Installation:
    """The state of our hooks in a host's settings, for `oracles doctor`."""

    host: str
    hook_env: Mapping[str, str]
    """The environment that a hook would get."""
    host_path: str
    """The PATH of the host itself, which no hook can repair."""
    plugin_that_starts: Callable[[str], str | None]
    """Names the host's own plugin that needs a program on that PATH."""
    audit: Callable[[], list[Row]]
    self_test: Callable[[], list[Row]]


class Host(Protocol):
    def parse(self, request: Request) -> Event:
        """Turn a hook's payload into an event."""

    def render(self, event: Event | None, response: Response) -> Reply:
        """Write a response as the host reads it. There is no event if `parse` raised."""

    def capabilities(self, env: Mapping[str, str]) -> Capabilities: ...

    def caller(self, env: Mapping[str, str]) -> Caller:
        """Read the host's variables in the environment of a hook, a shell or an MCP server."""

    def install(self, scope: Scope, dry_run: bool, servers: Sequence[str]) -> Iterable[str]:
        """Add our hooks to the host's settings, and yield a line for the user at each step."""

    def uninstall(self, scope: Scope, dry_run: bool) -> Iterable[str]: ...

    def installation(self, root: Path, env: Mapping[str, str]) -> Installation: ...
