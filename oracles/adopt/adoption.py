"""Describes one oracle that `oracles init` would set up."""

from dataclasses import dataclass, field

from oracles.adopt.steps import Command
from oracles.core.tables import Table

HOOKS = "pre-commit"
TESTS = "tests"

VARIANT = "it is one more variant of an adopted check"


@dataclass
class Adoption:
    name: str
    table: Table
    commands: list[Command] = field(default_factory=list)
    """What it stands for. There may be none, if the project's files alone call for it."""
    files: list[str] = field(default_factory=list)
    """Files that it checks, to try it on."""
