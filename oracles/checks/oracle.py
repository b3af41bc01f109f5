"""The shapes that an oracle can have.

An oracle says what it applies to, how it is run, and how its output becomes findings. Deadlines,
caching, before and after, masking and the user's overrides belong to the engine.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from oracles.checks.project import Plan, Project
from oracles.checks.tree import Tree
from oracles.core.change import Source
from oracles.core.finding import Finding, Tempo


@dataclass(frozen=True)
class Problem:
    """A part of an oracle that could not run, such as one broken rule. The rest did."""

    reason: str


@dataclass(frozen=True, kw_only=True)
class Oracle:
    name: str
    plan: Callable[[str, Project], Plan | None]
    """How to run on the file at a path, or `None` if it does not apply there."""
    tempo: Tempo = Tempo.EDIT
    any_file: bool = False
    """It takes every kind of file, so a binary one is no surprise worth telling."""
    warm: Callable[[], None] = lambda: None
    """Loads in advance what a first run would otherwise wait for."""


@dataclass(frozen=True, kw_only=True)
class TextOracle(Oracle):
    """Judges texts, which need not be on the disk."""

    inspect: Callable[[Sequence[Source], Plan, Project], Iterable[Finding | Problem]]
    """Gets a batch of texts that have the same plan and different paths."""
    lints: bool = True
    """False if it reads generated, vendored and excluded files too."""


@dataclass(frozen=True, kw_only=True)
class Formatter(Oracle):
    format: Callable[[Source, Plan, Project], str | None]
    """The text as it should be, or `None` if it does not parse."""
    command: str
    """What to run on a file to format it."""
    screen: tuple[str, ...] = ()
    """The options with which it takes many files, writes none, and names those that it would."""


@dataclass(frozen=True, kw_only=True)
class TreeOracle(Oracle):
    """Judges a whole package on the disk.

    `plan` is asked about every changed path, deleted ones too, and each distinct plan is run once.
    Only if that finds something is it run on the tree as it was before.
    """

    inspect: Callable[[Tree, Plan, Project], Iterable[Finding | Problem]]
    """Gets the plan with its `folder` moved into the tree."""
    tempo: Tempo = Tempo.STOP
    summarise: Callable[[list[Finding], Tree], list[Finding]] = lambda findings, _: findings
    """Applied to the new findings, when they were split more finely than is worth reporting."""
