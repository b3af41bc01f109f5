"""Lets a finding of ours give way where the project already does the same.

Its oracle is run on files from before the changes, and its precedents there are counted.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from os.path import relpath
from typing import Any

from oracles.checks.base import ChangeOracle
from oracles.core.change import Change, Source
from oracles.core.errors import CrashError, UnavailableError
from oracles.core.finding import Basis, Finding, Habit, Severity, Tempo
from oracles.engine import diff_checks, exclusions, file_checks
from oracles.engine.oracle_run import Run
from oracles.git import diffs, texts
from oracles.git.repo import Git

_MAX_FILES = 60
_FILES_AT_ONCE = 6

_TESTS = r"(.*/)?_*(tests?|spec)_*/"
_TEST_DATA = re.compile(
    r"(.*/)?_*(fixtures?|test[-_]?(data|cases|files)|corpus|invalid|malformed)_*/"
    rf"|{_TESTS}(.*/)?(data|cases|samples|resources|inputs?)/"
    rf"|{_TESTS}(?=.*\.(json|ya?ml|toml|sql)$)",
    re.IGNORECASE,
)
"""Matches the folder of a file that tests read, as opposed to one that they run."""


def weigh(findings: Sequence[Finding], changes: Sequence[Change], run: Run[Any]) -> list[Finding]:
    """Turn each finding that follows a habit into a remark to the user at the end of the turn."""
    by_path = {change.path: change for change in changes}
    weighed = []
    for finding in findings:
        change = by_path.get(finding.path)
        is_ours = finding.basis is not Basis.PROJECT and run.settings.severity is None
        if not (finding.blocks and is_ours and change):
            weighed.append(finding)
            continue
        finding = _in_test_data(finding, change, run)
        if not (finding.habit and _is_followed(finding.habit, change, run)):
            weighed.append(finding)
        elif run.tempo is Tempo.STOP:
            weighed.append(_as_remark(finding, finding.habit))
    return weighed


def _in_test_data(finding: Finding, change: Change, run: Run[Any]) -> Finding:
    """Allow for a fixture that is broken on purpose. A secret does harm wherever it is."""
    is_broken = finding.is_parse_error or finding.basis is Basis.PROOF
    folder = is_broken and run.oracle.tempo is not Tempo.WRITE and _TEST_DATA.match(finding.path)
    if not folder:
        return finding
    finding = replace(finding, basis=Basis.GUESS)
    # To break a fixture that was whole is not to add one more broken one.
    if finding.habit or change.first:
        return finding
    files = (f"{folder[0]}*{os.path.splitext(finding.path)[1]}",)
    return replace(finding, habit=Habit(finding.rule, "as in other test data there", 2, files))


def _as_remark(finding: Finding, habit: Habit) -> Finding:
    return replace(
        finding,
        message=f"{finding.message} ({habit.reason})",
        remedy="",
        severity=Severity.ADVISE,
        basis=Basis.GUESS,
        min_tempo=Tempo.STOP,
        notify_user=True,
        is_remark=not finding.notify_user,
    )


def _is_followed(habit: Habit, change: Change, run: Run[Any]) -> bool:
    def search() -> bool:
        precedents: set[object] = set()
        # Without git's answer, the finding stands.
        with suppress(CrashError, UnavailableError):
            for sources in _earlier_files(habit, change, run):
                found = (item for item in _inspect(sources, run) if item.habit == habit)
                # A parser may report one broken file many times.
                precedents.update(item.path if item.is_parse_error else item for item in found)
                if len(precedents) >= habit.needed:
                    break
        return len(precedents) >= habit.needed

    key = (habit, run.context.base, run.oracle.name, None if habit.files else change)
    return not habit.needed or run.context.files.memo(key, search)


def _inspect(sources: Sequence[Source], run: Run[Any]) -> Iterator[Finding]:
    # In a run of its own, a failure on these files is not blamed on the changes.
    aside = Run(run.oracle, replace(run.context, tempo=Tempo.EDIT), Tempo.EDIT)
    created = {source.path: Change.between(None, source) for source in sources}
    check = diff_checks.check if isinstance(run.oracle, ChangeOracle) else file_checks.check
    for finding in check(list(created.values()), aside):
        yield _in_test_data(run.as_configured(finding), created[finding.path], run)


def _earlier_files(habit: Habit, change: Change, run: Run[Any]) -> Iterator[list[Source]]:
    """Yield the files that may show the habit in small batches, the likeliest first."""
    context, git = run.context, run.context.git
    if not habit.files:
        yield [change.first] if change.first else []
        return
    base = None if context.from_scratch else context.base()
    if not (git and base):
        return
    lengths = _lengths_after(habit, base, git)
    folder = os.path.dirname(change.path) or "."
    paths = sorted(lengths, key=lambda path: (lengths[path], relpath(path, folder).count("../")))
    excluded = exclusions.unlinted(paths, (), context)
    paths = [path for path in paths if path not in excluded][:_MAX_FILES]
    for start in range(0, len(paths), _FILES_AT_ONCE):
        versions = diffs.versions_at(git, base, paths[start : start + _FILES_AT_ONCE])
        yield texts.sources(git, versions)


def _lengths_after(habit: Habit, base: str, git: Git) -> dict[str, int]:
    """Map each file with the habit's pattern to the least that follows it, such as a reason."""
    # Git puts the commit and a colon before each path.
    if not habit.pattern:
        names = git.files_with(["^"], "-E", base, among=habit.files)
        return dict.fromkeys((name.partition(":")[2] for name in names), 0)
    lengths: dict[str, int] = {}
    for name, line in git.lines_with([habit.pattern], "-iE", base, among=habit.files):
        path = name.partition(":")[2]
        length = len(re.split(habit.pattern, line, flags=re.IGNORECASE)[-1].strip())
        lengths[path] = min(length, lengths.get(path, length))
    return lengths
