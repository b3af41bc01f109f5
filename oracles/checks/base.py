"""The four types of oracle. To add an oracle, fill one in and list it in `registry`.

`TextOracle` suits a linter that checks one file at a time, `TreeOracle` a tool that needs the whole
project on disk, `Formatter` a formatter, and `ChangeOracle` a check on the diff itself.

An oracle says what it applies to, how it runs, and how its output becomes findings. The engine
handles deadlines, caching, before and after, masking and the user's overrides.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.checks.tools import Plan
from oracles.config import known_keys, schema
from oracles.config.settings import Settings
from oracles.core.change import Change, Source
from oracles.core.finding import Basis, Finding, Severity, Status, Tempo


@dataclass(frozen=True)
class Tree:
    """The files that a `TreeOracle` checks: the work tree, or a copy with some files replaced."""

    root: Path
    live: Path
    """The root of the real work tree. It equals `root` unless this is a copy."""
    cache: Path
    """A persistent folder outside the repository, private to this oracle and this tree."""
    touched: tuple[str, ...]
    """The changed paths that led to this run. Any of them may be absent from this tree."""
    overrides: Mapping[str, Source | None] = field(default_factory=dict)
    """The files that differ from the work tree. `None` means absent."""
    changes: Sequence[Change] = ()
    """The changes being checked. Empty for the tree as it was before them."""
    is_trial: bool = False
    """The run only asks whether the tool works here, so having nothing to check is no success."""
    stale_packages: frozenset[str] = frozenset()
    """The packages that are installed as they are now, which is not as this tree declares them."""
    open_before: "Callable[[], AbstractContextManager[Tree]] | None" = None
    """Opens the tree as it was before, for an oracle that `compares`. `None` if all is new."""
    is_retry: bool = False
    """The plan is the `retry` of some `Uncompiled` code."""

    @property
    def is_copy(self) -> bool:
        return self.root != self.live

    def locate(self, path: Path) -> Path:
        """Map a work tree path into this tree. A path outside the work tree is unchanged."""
        return self.root / path.relative_to(self.live) if path.is_relative_to(self.live) else path

    def relative(self, reported: str, folder: Path) -> str | None:
        """Convert a path that a tool printed in `folder` to a project path. `None` if outside."""
        path = Path(os.path.normpath(folder / reported))
        for root in (self.root, self.live):
            if path.is_relative_to(root):
                return str(path.relative_to(root))
        return None


@dataclass(frozen=True)
class Problem:
    """Yielded by `inspect` when part of an oracle could not run, such as one broken rule."""

    reason: str
    status: Status = Status.FAILED
    agent_can_fix: bool = False
    """The reason names a command that an agent may run."""


@dataclass(frozen=True)
class Uncompiled:
    """Yielded by a `TreeOracle` for code in a touched file that its compiler was not given.

    If a change lies in it, the engine runs `retry`, or else reports a skip with the `cause`.
    """

    path: str
    cause: str
    lines: range | None = None
    """`None` is the whole file. Yield nested ranges from the outside in."""
    retry: Plan | None = None
    """The plan, with the arguments and variables that should take this code in."""
    agent_can_fix: bool = False


@dataclass(frozen=True)
class Sample:
    """How `oracles doctor` tests an oracle."""

    path: str | None = None
    """The file name to test with if the project has no files."""
    text: str = "\n"
    """The content of the file that it is tried on."""
    is_listed_when_off: bool = True
    plan: Callable[[str, RunContext], Plan | None] | None = None
    """Replaces `Oracle.plan`, for an oracle whose usual plan names no program."""
    version_option: str = "--version"
    starts_program: bool = True
    hint: str | None = None
    """What to do if it fails."""


ALWAYS_ON = Sample("any.py")


@dataclass(frozen=True, kw_only=True)
class Oracle:
    name: str
    plan: Callable[[str, RunContext], Plan | None]
    """Return how to run on the file at a path, or `None` if the oracle does not apply to it."""
    tempo: Tempo = Tempo.EDIT
    """The earliest moment at which it runs: before a write, after an edit or at a turn's end."""
    any_file: bool = False
    """It accepts every file type, so skipping a binary file is not worth reporting."""
    reads_others: bool = False
    """Its result depends on files other than the checked one, so it is never cached."""
    is_superseded: Callable[[str, RunContext], bool] = lambda path, context: False
    """Return whether another oracle covers this file at the end of a turn."""
    warm: Callable[[], None] = lambda: None
    """Load slow dependencies ahead of the first run."""
    applies_to_users: bool = True
    """False if it only restrains agents. Its findings are then advice in `oracles check`."""
    severity: Severity | None = None
    """Overrides the severity of all its findings. The user's config overrides this in turn."""
    basis: Basis = Basis.PROJECT
    """The basis of its findings, except those that set `PROOF` or `GUESS` themselves."""
    needs_checkout: bool = False
    """It reads the rest of the work tree, so it cannot check an old commit."""
    needs_file: bool = False
    """It gives wrong results for a text whose file does not exist on disk."""
    config_keys: Mapping[str, schema.Value] = field(
        default_factory=lambda: known_keys.TOOL_KEYS, compare=False
    )
    """The extra keys it accepts under `[oracle.NAME]`. `known_keys` shows how to add one."""
    sample: Sample = field(default_factory=Sample)
    is_certain: Callable[[Finding], bool] = lambda finding: False
    """Return whether every version of the tool reports this. A parse error always counts."""
    applies_settings: bool = False
    """Its `plan` follows the config's `paths` and `args`, so the engine does not."""
    package: str = ""
    """The package that installs its tool, if that is not the oracle's name."""

    def is_enabled(self, settings: Settings) -> bool:
        config = settings.of(self.name)
        return config.opted_in if schema.is_opt_in(self.config_keys) else config.enabled


@dataclass(frozen=True, kw_only=True)
class TextOracle(Oracle):
    """Checks file contents, which need not be on disk."""

    inspect: Callable[[Sequence[Source], Plan, RunContext], Iterable[Finding | Problem]]
    """Check a batch of sources that have the same plan and different paths."""
    confirm: Callable[[Finding, Change], Finding | None] = lambda finding, change: finding
    """Keep, soften or drop a new finding, where that depends on its file's earlier text."""
    review: Callable[[Sequence[Change], RunContext], Iterable[Finding]] | None = None
    """At the end of a turn, return new findings about the changes as a whole, deletions too."""
    respects_excludes: bool = True
    """False if it reads generated, vendored and excluded files too."""
    reads_history: bool = False
    """What it finds does harm in any commit, so each is read. Its findings need an `identity`."""


@dataclass(frozen=True, kw_only=True)
class ChangeOracle(Oracle):
    """Checks both sides of a change at once, without running a program.

    It runs under our config as it was before the changes, so they cannot disable it.
    """

    inspect: Callable[[Sequence[Change], RunContext], Iterable[Finding]]
    """Check all the changes that it has a plan for, deletions too. Return only new findings."""
    applies: Callable[[Sequence[Change], RunContext], bool] = lambda changes, context: True
    """Decide from the contents whether to run, where paths cannot. If not, it has no outcome."""
    notifies_user: bool = False
    """Some of its findings are shown to the user, whatever the agent does about them."""
    watched_files: Callable[[RunContext], Sequence[str]] = lambda _: ()
    """Files that it reads even if they are excluded or git ignores them. Paths may be absolute."""


@dataclass(frozen=True, kw_only=True)
class Formatter(Oracle):
    format: Callable[[Source, Plan, RunContext], str | None]
    """Return the formatted text, or `None` if the source does not parse."""
    command: str
    """The command that a finding suggests for formatting the file."""
    check_args: tuple[str, ...] = ()
    """The options that make it list the unformatted files among many, without writing any."""
    prints_text: bool = True
    """False if it rewrites a copy of the file, so no message can be mistaken for the text."""
    is_quick: bool = False
    """It takes a few milliseconds, so the earlier text is formatted only if that is needed."""


@dataclass(frozen=True, kw_only=True)
class TreeOracle(Oracle):
    """Checks a whole package on disk.

    `plan` is called for every changed path, deleted ones too, and each distinct plan runs once.
    Only if that finds something does it also run on the tree as it was before.
    """

    inspect: Callable[[Tree, Plan, RunContext], Iterable[Finding | Problem | Uncompiled]]
    """Check the tree. The plan's `folder` already points into it."""
    tempo: Tempo = Tempo.STOP
    summarise: Callable[[list[Finding], Tree], list[Finding]] = lambda findings, _: findings
    """Merge new findings that were split more finely than is worth reporting."""
    sources: tuple[str, ...] = ()
    """The suffixes of its code. Deleting its config is a finding while such a file is left."""
    embeds: tuple[str, ...] = ()
    """The suffixes of the files that its sources can name as inputs. "" matches any."""
    reads_packages: bool = True
    """False if its findings do not depend on what the installed packages contain."""
    is_light: bool = False
    """It is quick and small, so it takes turns with its like and holds up no slow tool."""
    runs_project: bool = False
    """It runs the project's code, which may write files or open ports.

    Each tree is then a copy of its own, with a git repository and the built bundles, and only one
    run takes place on the machine at a time.
    """
    compares: bool = False
    """`inspect` yields only new findings, which it tells from old ones with `Tree.open_before`."""
