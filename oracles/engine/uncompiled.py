"""Has the changed lines that a compiler left out checked in another run, or else names them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from oracles.checks.base import Problem, TreeOracle, Uncompiled
from oracles.checks.context import RunContext
from oracles.checks.tools import Plan
from oracles.core import diff
from oracles.core.change import Change
from oracles.core.errors import OraclesError
from oracles.core.finding import Finding, Status
from oracles.core.phrases import list_some
from oracles.engine import exclusions
from oracles.engine.oracle_run import Run

_MAX_RETRIES = 4
"""Each is a build of its own."""
_MAX_NAMED = 5
_NO_CODE = re.compile(r"\s*(//([ /!].*)?)?")
"""A blank line or a comment, but not a directive such as `//go:build`."""

Result = tuple[list[Finding], list[Uncompiled]]
_Lines = dict[tuple[str, int], Uncompiled]


def check(
    left_out: Sequence[Uncompiled],
    retry: Callable[[Plan], Result],
    changes: Sequence[Change],
    run: Run[TreeOracle],
) -> list[Finding]:
    """Return the new findings of the retries, and note what none of them compiled."""
    pending = _changed_lines(left_out, changes, run.context)
    findings: list[Finding] = []
    tried: dict[Plan, str] = {}
    while len(tried) < _MAX_RETRIES:
        plans = (part.retry for part in pending.values() if part.retry not in tried)
        plan = next(filter(None, plans), None)
        if plan is None:
            break
        try:
            found, still_left_out = retry(plan)
        except OraclesError as error:
            tried[plan] = str(error)
            continue
        tried[plan] = ""
        findings += found
        remaining = _changed_lines(still_left_out, changes, run.context)
        pending = {
            line: remaining[line] if part.retry == plan else part
            for line, part in pending.items()
            if line in remaining or part.retry != plan
        }
    for problem in _problems(pending, tried):
        run.note_problem(problem)
    return findings


def _changed_lines(
    left_out: Sequence[Uncompiled], changes: Sequence[Change], context: RunContext
) -> _Lines:
    """Map each changed line that was left out to the last of the parts that hold it."""
    by_path = {change.path: change for change in changes if change.after}
    paths = list({part.path for part in left_out} & by_path.keys())
    excluded = exclusions.unlinted(paths, changes, context)
    changed = {path: _code_lines(by_path[path]) for path in paths if path not in excluded}
    lines = {}
    for part in left_out:
        if part.path not in changed:
            continue
        before = by_path[part.path].before
        if part.lines is None and before and before.path != part.path:
            # The move itself may be what hides the file.
            lines[part.path, 1] = part
        for line in changed[part.path]:
            if part.lines is None or line in part.lines:
                lines[part.path, line] = part
    return lines


def _code_lines(change: Change) -> list[int]:
    """List the new lines of code. Code that was only deleted counts as the line that follows it."""
    old, new = (side.lines if side else [] for side in (change.before, change.after))
    numbers = []
    for hunk in diff.hunks(old, new):
        added = [index + 1 for index in hunk.new if not _NO_CODE.fullmatch(new[index])]
        if added:
            numbers += added
        elif not all(_NO_CODE.fullmatch(old[index]) for index in hunk.old):
            numbers.append(hunk.new.start + 1)
    return numbers


def _problems(pending: _Lines, errors: dict[Plan, str]) -> Iterator[Problem]:
    """Name the files by cause. Line numbers would make it news again after each edit."""
    paths: defaultdict[tuple[str, bool], set[str]] = defaultdict(set)
    for part in pending.values():
        cause = part.cause
        if part.retry and errors.get(part.retry):
            cause += f", and a build for that failed: {errors[part.retry]}"
        paths[cause, part.agent_can_fix].add(part.path)
    for (cause, agent_can_fix), group in paths.items():
        names = list_some(sorted(group), _MAX_NAMED)
        yield Problem(
            f"changed code in {names} was not compiled: {cause}", Status.SKIPPED, agent_can_fix
        )
