"""Runs a suite's tests, and sorts the failures into newly broken, flaky and old."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property

from oracles.checks import dependencies
from oracles.checks.testing.runner import Failure, Job, Report, Units
from oracles.checks.testing.runners import RUNNERS

_RERUNS = 2
_NO_SERVICE = re.compile(
    r"connection ?refused|ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EADDRINUSE|address already in use"
    r"|(could not|cannot|can't|unable to|failed to) connect|connect call failed|no such host"
    r"|connection to server|could not translate host|name or service not known|name resolution"
    r"|nodename nor servname|network is unreachable|can't reach database|ServerSelectionTimeout"
    r"|DockerException|container runtime|Executable doesn't exist at",
    re.IGNORECASE,
)
"""How clients say that a database, a server or a browser is not there."""
_VARYING = re.compile(r"0x[0-9a-f]+|\d+(\.\d+)? ?m?s\b|:\d+|/tmp/\S+")


@dataclass
class Result:
    broken: list[Failure] = field(default_factory=list)
    flaky: list[Failure] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    """What could not be checked. Each continues a sentence that starts with the suite's name."""
    has_run: bool = True


def run(job: Job, units: Units) -> Result:
    first = _run(job, units)
    if not first.failures:
        if units is None and not (first.passed or first.skipped):
            return Result(gaps=["found no tests"], has_run=False)
        return Result()
    with ExitStack() as stack:
        return _Triage(job, units, first, stack).sort()


def cause(failure: Failure, job: Job) -> str:
    """Return the message without what differs between trees and between runs."""
    return _VARYING.sub("", failure.message.replace(str(job.tree.root), ""))


def _worked(report: Report) -> set[tuple[str, str]]:
    """Return the tests that passed, the units that they are in, and the run as a whole."""
    return {key for unit, name in report.passed for key in ((unit, name), (unit, ""), ("", ""))}


def _run(job: Job, units: Units) -> Report:
    if units is not None:
        units = frozenset(unit for unit in units if (job.tree.root / unit).exists())
    if units == frozenset() or not job.folder.is_dir():
        return Report()
    report = RUNNERS[job.suite.runner].run(job, units)

    def portable(name: str) -> str:
        return name.replace(f"{job.tree.root}/", "")

    failures: dict[tuple[str, str], Failure] = {}
    for failure in report.failures:
        failures.setdefault(failure.test, replace(failure, name=portable(failure.name)))
    passed = {(unit, portable(name)) for unit, name in report.passed}
    return Report(list(failures.values()), passed, report.skipped)


@dataclass
class _Triage:
    job: Job
    units: Units
    first: Report
    stack: ExitStack
    result: Result = field(default_factory=Result)

    def sort(self) -> Result:
        failures = self.first.failures
        steady, unsteady = self._rerun(self._new(failures, self._units_of(failures)), narrow=True)
        if unsteady and self._units_of(unsteady) != self.units:
            # A test may fail only after others have run. That is no flake.
            ordered, unsteady = self._rerun(unsteady, narrow=False)
            steady += self._new(ordered, self.units)
        self.result.broken, self.result.flaky = steady, unsteady
        self.result.has_run = bool(self.first.passed or steady or unsteady or not self.result.gaps)
        return self.result

    def _units_of(self, failures: Iterable[Failure]) -> Units:
        units = frozenset(failure.unit for failure in failures)
        return self.units if "" in units else units

    def _rerun(self, failures: list[Failure], *, narrow: bool) -> tuple[list[Failure], ...]:
        """Split the failures into those that recur in every run, and the rest."""
        steady = failures
        for _ in range(_RERUNS):
            if steady:
                report = _run(self.job, self._units_of(steady) if narrow else self.units)
                again = {failure.test for failure in report.failures}
                steady = [failure for failure in steady if failure.test in again]
        return steady, [failure for failure in failures if failure not in steady]

    @cached_property
    def _earlier(self) -> Job | None:
        opener = self.job.tree.open_before
        return replace(self.job, tree=self.stack.enter_context(opener())) if opener else None

    def _new(self, failures: list[Failure], units: Units) -> list[Failure]:
        """Keep the failures that the changes caused, and note what stays unknown."""
        if not failures:
            return []
        before = _run(self._earlier, self._with_old_paths(units)) if self._earlier else Report()
        is_untried = not (self.first.passed or before.passed or before.failures)
        if self._earlier and units and is_untried and any(f.did_not_start for f in failures):
            # New tests that cannot start may share that with all the others.
            before = _run(self._earlier, None)
        old, worked = self._old(failures, before), _worked(before)
        # Only a test that reached its service a moment ago can blame the change for losing it.
        cut_off = [f for f in failures if _NO_SERVICE.search(f.message) and f.test not in worked]
        self._note_gaps(old, cut_off, before)
        return [failure for failure in failures if failure not in old and failure not in cut_off]

    def _with_old_paths(self, units: Units) -> Units:
        """Add the files that the changes removed, since their tests may have moved."""
        if units is None:
            return None
        changes = self.job.tree.changes
        paths = {change.before.path for change in changes if change.before}
        sources = RUNNERS[self.job.suite.runner].SOURCES
        root = self.job.tree.root
        gone = {path for path in paths if path.endswith(sources) and not (root / path).exists()}
        by_folder = any((root / unit).is_dir() for unit in units)
        return units | ({os.path.dirname(path) or "." for path in gone} if by_folder else gone)

    def _old(self, failures: list[Failure], before: Report) -> list[Failure]:
        if self._earlier is None:
            return []
        failed = {failure.test for failure in before.failures}
        present = {failure.test for failure in self.first.failures} | self.first.passed
        renamed = [cause(f, self._earlier) for f in before.failures if f.test not in present]
        setups = {cause(f, self._earlier) for f in before.failures if f.did_not_start}
        had_crashed = ("", "") in failed and not before.passed
        old, worked = [], _worked(before)
        for failure in failures:
            if failure.test in worked and failure.test not in failed:
                continue
            reason = cause(failure, self.job)
            has_failed = not failed.isdisjoint([failure.test, (failure.unit, "")])
            could_not_start = failure.did_not_start and reason in setups
            if has_failed or could_not_start or (had_crashed and self._existed(failure)):
                old.append(failure)
            elif reason in renamed:
                renamed.remove(reason)
                old.append(failure)
        return old

    def _existed(self, failure: Failure) -> bool:
        created = {change.path for change in self.job.tree.changes if not change.before}
        return failure.path not in created

    def _note_gaps(
        self, old: Sequence[Failure], cut_off: Sequence[Failure], before: Report
    ) -> None:
        gaps = self.result.gaps
        unloaded = [f for f in old if not f.unit and not f.name]
        if not self.first.passed:
            unloaded += [f for f in old if f.did_not_start]
        upgrades = dependencies.upgrades(self.job.tree.changes, self.job.context)
        if cut_off:
            gaps.append(f"lacks a service: {cut_off[0].message}")
        elif unloaded:
            gaps.append(f"fails without this change too: {unloaded[0].message}")
        elif old and any(failure.test == ("", "") for failure in before.failures):
            gaps.append("did not run before this change, so its failures may be old or new")
        elif old and (stale := [item for item in upgrades if not item.keeps_versions]):
            gaps.append(f"has failures that the new packages of {stale[0].manifest} may cause")
