"""Describes how to run the program that an oracle wraps."""

from dataclasses import dataclass
from pathlib import Path

REINSTALL = "reinstall oracles, which includes it"
"""The hint for a missing tool that we depend on."""


@dataclass(frozen=True)
class Plan:
    """How to run an oracle on a file. With the file's path and text, it forms the cache key."""

    program: Path | None = None
    args: tuple[str, ...] = ()
    env: tuple[tuple[str, str], ...] = ()
    folder: Path | None = None
    """The working directory. The default is the project root."""
    configs: tuple[Path, ...] = ()
    """The other files that it reads, whether or not they exist."""
