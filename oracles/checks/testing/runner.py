"""What a test runner's module provides, and what it is given."""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from oracles.checks import project_env
from oracles.checks.base import Tree
from oracles.checks.context import RunContext
from oracles.checks.testing.suite import Suite
from oracles.checks.tools import Plan
from oracles.core.errors import CrashError
from oracles.system.process import Completed

Units = frozenset[str] | None
"""The project's files or folders whose tests are to run. `None` is the whole suite."""

PROBES = Path(__file__).parent / "probes"
"""The code that runs inside a runner, to report each test."""

_FRAME = re.compile(r'File "([^"]+)", line (\d+)|^\s*(\S[^:\n]*):(\d+):', re.MULTILINE)
_LAST_WORDS = 40
_TESTS_FAILED = (1, 101)


@dataclass(frozen=True)
class Failure:
    unit: str
    """What to run to see it again. Empty if that takes all the tests that were selected."""
    name: str
    """The test's name within its unit. Empty if the unit could not be loaded."""
    message: str
    path: str = ""
    line: int = 1
    in_setup: bool = False

    @property
    def test(self) -> tuple[str, str]:
        return self.unit, self.name

    @property
    def did_not_start(self) -> bool:
        return self.in_setup or not self.name


@dataclass
class Report:
    failures: list[Failure] = field(default_factory=list)
    passed: set[tuple[str, str]] = field(default_factory=set)
    """The unit and name of each test that passed."""
    skipped: int = 0

    def count(self, unit: str, name: str, *, has_passed: bool) -> None:
        """Record a test that passed, or else was skipped."""
        if has_passed:
            self.passed.add((unit, name))
        else:
            self.skipped += 1


@dataclass(frozen=True)
class Job:
    """One suite in one tree."""

    suite: Suite
    tree: Tree
    context: RunContext
    files: Sequence[str] = field(repr=False)
    """The project's files, some of which this tree may lack."""

    @property
    def folder(self) -> Path:
        return self.tree.root / self.suite.folder

    @property
    def report_file(self) -> Path:
        """Where a runner that is started by `run_for_report` is to write."""
        return self.tree.cache / "results.json"

    def text(self, path: str) -> str:
        return self.context.files.text(self.tree.root / path)

    def tool(self, name: str, hint: str) -> Path:
        beside = os.path.normpath(f"{self.suite.folder}/{name}")
        return self.context.find_tool(name, beside, hint=hint, allow_bundled=False)

    def variable(self, name: str) -> str:
        return dict(self.suite.env).get(name, self.context.env.get(name, ""))

    def run(self, program: Path, args: Iterable[str], env: Mapping[str, str]) -> Completed:
        """Run a program in the suite's folder, so that it finds the code of this tree."""
        variables = {"PWD": str(self.folder), **dict(self.suite.env), **env}
        plan = Plan(program, tuple(args), tuple(variables.items()), self.folder)
        return self.context.for_copy().run(project_env.isolated(plan, self.tree, self.context))

    def run_for_report(
        self, program: Path, args: Iterable[str], env: Mapping[str, str]
    ) -> tuple[Completed, str]:
        """Run a program, then read and delete `report_file`, whose messages may quote secrets."""
        file = self.report_file
        file.unlink(missing_ok=True)
        try:
            completed = self.run(program, args, env)
            return completed, file.read_text(errors="replace") if file.exists() else ""
        finally:
            file.unlink(missing_ok=True)

    def arguments_for(self, *units: str) -> list[str]:
        """Spell units as a command in the suite's folder takes them. "" is the whole suite."""
        return [os.path.relpath(unit, self.suite.folder) for unit in units if unit]

    def path_of(self, reported: str) -> str:
        """Convert a path that a runner printed to a project path. Empty if it is not one."""
        path = self.tree.relative(reported, self.folder) or ""
        is_installed = {"node_modules", "site-packages"}.intersection(path.split("/"))
        return path if not is_installed and os.path.isfile(self.tree.root / path) else ""

    def frames(self, traceback: str) -> list[tuple[str, int]]:
        """List the project's places in a Python traceback or a compiler's output."""
        places = ((a or c, b or d) for a, b, c, d in _FRAME.findall(traceback))
        return [(path, int(line)) for name, line in places if (path := self.path_of(name))]

    def report(
        self,
        report: Report,
        completed: Completed,
        fine: Collection[int] = (0,),
        *,
        has_crashed: bool = False,
    ) -> Report:
        """Return `report`, with a failure of the whole run if no test explains the exit status."""
        is_explained = report.failures and completed.status in _TESTS_FAILED and not has_crashed
        if is_explained or completed.status in fine:
            return report
        error = completed.failure()
        if not isinstance(error, CrashError):
            raise error
        output = completed.error_text.strip() or completed.output_text.strip()
        path, line = [("", 1), *self.frames(output)][-1]
        message = _last_words(output) or str(error)
        return replace(report, failures=[*report.failures, Failure("", "", message, path, line)])


def _last_words(output: str) -> str:
    """Return the end of a crash's output, from its last line that names an error."""
    lines = [line for line in output.splitlines() if not re.match(r"\s+at ", line)]
    errors = [i for i, line in enumerate(lines) if re.search(r"(?i)(error|exception)\S*:", line)]
    if errors:
        return " ".join(" ".join(lines[errors[-1] :]).split()[:_LAST_WORDS]).removeprefix("E ")
    return " ".join(" ".join(lines).split()[-_LAST_WORDS:])


class Runner(Protocol):
    """A module of `runners`."""

    @property
    def SOURCES(self) -> tuple[str, ...]:  # noqa: N802 - a module's constant
        """The suffixes of the files that `select` can follow."""

    def select(self, job: Job, changed: Sequence[str]) -> Units:
        """Return the units that the changed sources can reach."""

    def run(self, job: Job, units: Units) -> Report: ...

    def command(self, job: Job, failure: Failure) -> list[str]:
        """Return the words with which the agent can run the test in the suite's folder."""
