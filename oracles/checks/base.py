"""The shapes that an oracle can have.

An oracle says what it applies to, how it is run, and how its output becomes findings. Deadlines,
caching, before and after, masking and the user's overrides belong to the engine.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.checks.tools import Plan
from oracles.config import schema
from oracles.core.change import Change, Source
from oracles.core.finding import Finding, Severity, Status, Tempo


@dataclass(frozen=True)
class Tree:
    """The work tree itself, or a copy of it with some files put back as they were."""

    root: Path
    live: Path
    """The root of the work tree itself."""
    cache: Path
    """A lasting folder outside the repository, for this oracle on this tree alone."""
    touched: tuple[str, ...]
    """The changed paths that led to this run. Any of them may be absent from this tree."""
    overrides: Mapping[str, Source | None] = field(default_factory=dict)
    """Where it differs from the work tree."""
    changes: Sequence[Change] = ()
    """What led to this tree. Empty for the tree as it was before."""

    @property
    def is_copy(self) -> bool:
        return self.root != self.live

    def locate(self, path: Path) -> Path:
        """Where a path of the work tree lies in this tree. One from elsewhere stays as it is."""
        return self.root / path.relative_to(self.live) if path.is_relative_to(self.live) else path

    def relative(self, reported: str, folder: Path) -> str | None:
        """The project's path for a file that a tool named from `folder`, if it is inside."""
        path = Path(os.path.normpath(folder / reported))
        roots = (root for root in (self.root, self.live) if path.is_relative_to(root))
        return next((str(path.relative_to(root)) for root in roots), None)


@dataclass(frozen=True)
class Problem:
    """A part of an oracle that could not run, such as one broken rule. The rest did."""

    reason: str
    status: Status = Status.FAILED


@dataclass(frozen=True)
class Sample:
    """How `oracles doctor` tries an oracle. A fast one also reads an empty text."""

    path: str | None = None
    """Stands in for the project's files where it has none."""
    plan: Callable[[str, RunContext], Plan | None] | None = None
    """Replaces the oracle's own, if that names no program."""
    version_option: str = "--version"
    starts_program: bool = True
    hint: str | None = None
    """What to do if it fails."""


ALWAYS_ON = Sample("any.py")


@dataclass(frozen=True, kw_only=True)
class Oracle:
    name: str
    plan: Callable[[str, RunContext], Plan | None]
    """How to run on the file at a path, or `None` if it does not apply there."""
    tempo: Tempo = Tempo.EDIT
    any_file: bool = False
    """It takes every kind of file, so a binary one is no surprise worth telling."""
    reads_others: bool = False
    """Its result depends on other files than the one judged, so it is never reused."""
    is_superseded: Callable[[str, RunContext], bool] = lambda path, context: False
    """Whether, at the end of a turn, another oracle says the same about this file."""
    warm: Callable[[], None] = lambda: None
    """Loads in advance what a first run would otherwise wait for."""
    applies_to_users: bool = True
    """False if it is only there to hold an agent, so that in `oracles check` it advises."""
    severity: Severity | None = None
    """For all its findings, unless the config gives one."""
    needs_checkout: bool = False
    """It reads the rest of the work tree, so it cannot check an old commit."""
    needs_file: bool = False
    """It misreads a text whose file is not on the disk."""
    config_keys: Mapping[str, schema.Value] = field(
        default_factory=lambda: schema.TOOL_KEYS, compare=False
    )
    """Its further keys under `[oracle.NAME]`. Read its own with `settings.of(NAME).get`."""
    sample: Sample = field(default_factory=Sample)


@dataclass(frozen=True, kw_only=True)
class TextOracle(Oracle):
    """Judges texts, which need not be on the disk."""

    inspect: Callable[[Sequence[Source], Plan, RunContext], Iterable[Finding | Problem]]
    """Gets a batch of texts that have the same plan and different paths."""
    respects_excludes: bool = True
    """False if it reads generated, vendored and excluded files too."""


@dataclass(frozen=True, kw_only=True)
class ChangeOracle(Oracle):
    """Judges what was done to some files, from both sides at once. It starts no tool.

    It runs under our config as the changes found it, so none of them can take it off duty.
    """

    inspect: Callable[[Sequence[Change], RunContext], Iterable[Finding]]
    """Gets all the changes that it has a plan for, deletions too, and gives only what is new."""
    applies: Callable[[Sequence[Change], RunContext], bool] = lambda changes, context: True
    """Whether the texts concern it, where paths cannot tell. If not, it has no outcome."""
    notifies_user: bool = False
    """It has findings that the person sees whatever the agent does."""
    watched_files: Callable[[RunContext], Sequence[str]] = lambda _: ()
    """Files that it reads even if they are excluded or git ignores them. Paths may be absolute."""


@dataclass(frozen=True, kw_only=True)
class Formatter(Oracle):
    format: Callable[[Source, Plan, RunContext], str | None]
    """The text as it should be, or `None` if it does not parse."""
    command: str
    """What to run on a file to format it."""
    check_args: tuple[str, ...] = ()
    """The options with which it takes many files, writes none, and names those that it would."""


@dataclass(frozen=True, kw_only=True)
class TreeOracle(Oracle):
    """Judges a whole package on the disk.

    `plan` is asked about every changed path, deleted ones too, and each distinct plan is run once.
    Only if that finds something is it run on the tree as it was before.
    """

    inspect: Callable[[Tree, Plan, RunContext], Iterable[Finding | Problem]]
    """Gets the plan with its `folder` moved into the tree."""
    tempo: Tempo = Tempo.STOP
    summarise: Callable[[list[Finding], Tree], list[Finding]] = lambda findings, _: findings
    """Applied to the new findings, when they were split more finely than is worth reporting."""
