"""What a host module provides. A host only translates; `session` decides what happens."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Protocol

from oracles.config.caller import Caller
from oracles.daemon.protocol import Reply, Request
from oracles.hosts.payload_fields import Fields
from oracles.report.doctor_report import Row
from oracles.session.events import Capabilities, Event, Response

AGENT_OPTION = "--agent="
"""Names the host in the command that we install. Claude Code's command has none."""
GATE_SECONDS = 1740
LONG_TIMEOUT = 1800
"""For the hooks that may run the gate. A host kills a late hook in silence."""


class Scope(StrEnum):
    USER = "user"
    PROJECT = "project"
    LOCAL = "local"


USER_AND_PROJECT: tuple[Scope, ...] = (Scope.USER, Scope.PROJECT)


@dataclass(frozen=True)
class Installation:
    """The state of our hooks in a host's settings, for `oracles doctor`."""

    host: str
    has_hooks: bool
    hook_env: Mapping[str, str]
    """The environment that a hook would get."""
    host_path: str
    """The PATH of the host itself, which no hook can repair."""
    audit: Callable[[], list[Row]]
    self_test: Callable[[], list[Row]]
    plugin_that_starts: Callable[[str], str | None] = lambda program: None
    """Names the host's own plugin that needs a program on that PATH."""


class Installer(Protocol):
    def install(self, scope: Scope, dry_run: bool, servers: Sequence[str]) -> Iterable[str]:
        """Add our hooks to the host's settings, and yield a line for the user at each step."""

    def uninstall(self, scope: Scope, dry_run: bool) -> Iterable[str]: ...

    def installation(self, root: Path, env: Mapping[str, str]) -> Installation: ...


class Translator(Protocol):
    KEY: str
    """Its name in `--agent` and in the statistics, and its program's."""

    def parse(self, request: Request, fields: Fields) -> Event:
        """Turn a hook's payload into an event."""

    def render(self, event: Event | None, response: Response) -> Reply:
        """Write a response as the host reads it. There is no event if `parse` raised.

        No reply allows a call or changes its input: that would bypass the user's permissions.
        """

    def capabilities(self, env: Mapping[str, str]) -> Capabilities: ...

    def caller(self, env: Mapping[str, str]) -> Caller:
        """Read the host's variables in the environment of a hook, a shell or an MCP server."""


class Borrower(Translator, Protocol):
    """An agent that may run the command in Claude Code's settings, or a copy of it."""

    def recognises(self, fields: Fields, env: Mapping[str, str]) -> bool:
        """Say whether it sent this payload."""


class Host(Translator, Protocol):
    NAME: str
    SCOPES: tuple[Scope, ...]

    def user_folder(self, env: Mapping[str, str]) -> Path: ...

    def installer(self) -> Installer:
        """Import what only `install` and `doctor` need, which a hook must not load."""
