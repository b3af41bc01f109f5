"""Describes how to run the program that an oracle wraps."""

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

REINSTALL = "reinstall oracles, which includes it"
"""The hint for a missing tool that we depend on."""


class Origin(Enum):
    """Where a program was found, in the order of the search."""

    PROJECT = auto()
    ACTIVATED = auto()
    HOOK = auto()
    """The store of pre-commit or prek."""
    FETCHED = auto()
    BUNDLED = auto()
    PATH = auto()


@dataclass(frozen=True)
class Tool:
    program: Path
    origin: Origin
    mismatch: str = ""
    """Says how its version differs from the project's pin. Empty if it does not."""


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
    mismatch: str = ""
    """`Tool.mismatch`. If set, only certain bugs block, and a formatter does not run."""
    is_cached: bool = True
    """False if the result depends on other files, and the tool keeps a cache that knows which."""
