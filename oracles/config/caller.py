"""Describes who started a run, for the layers that must not import `hosts`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from oracles.config.compare import Loss
from oracles.core.tables import Table


@dataclass(frozen=True)
class HostSettings:
    """The JSON files in which a host can switch our hooks off."""

    host: str
    project_files: tuple[str, ...]
    """Relative to a project's folder."""
    user_file: Path
    losses: Callable[[Table, Table], Iterable[Loss]]
    is_watched: bool = True
    """They are read around each command, since git may not see them change."""


@dataclass(frozen=True)
class Caller:
    """The default is a user at a terminal."""

    is_agent: bool = False
    """The project's config then needs trust, and programs that an agent wrote are not run."""
    is_attended: bool = False
    """A user is watching the agent."""
    session: str = ""
    """The agent session in which this process was started."""
    project_folder: str = ""
    """Where the host was started."""
    host_settings: tuple[HostSettings, ...] = ()
    host: str = ""
    """The agent's name in `install --agent`."""
