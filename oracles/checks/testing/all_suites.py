"""Runs each suite that the changes bear on, and words its findings."""

import os
import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from oracles.checks.base import Problem, Tree
from oracles.checks.context import RunContext
from oracles.checks.output_parsers import COLOUR
from oracles.checks.testing import detect, inputs, triage
from oracles.checks.testing.runner import Failure, Job
from oracles.checks.testing.runners import RUNNERS
from oracles.checks.testing.suite import NAME, Suite
from oracles.checks.tools import Plan
from oracles.core.errors import OraclesError, OutOfTimeError, UnsupportedError
from oracles.core.finding import Finding, Severity, Status
from oracles.core.span import Span
from oracles.leaks.mask import MASK

_MAX_WORDS = 50
_MIN_SECRET_LENGTH = 8


def check(tree: Tree, plan: Plan, context: RunContext) -> Iterator[Finding | Problem]:
    files = _list_files(tree, context)
    tables = context.settings.of(NAME).get("suites", ())
    suites = list(map(Suite.from_table, tables)) or detect.suites(files, context)
    if not suites:
        raise UnsupportedError(
            f"no test suite was found; list yours under [[oracle.{NAME}.suites]]"
        )
    gaps: list[str] = []
    has_run = False
    for suite in suites:
        extended = replace(suite, args=suite.args + plan.args, env=suite.env + plan.env)
        job = Job(extended, tree, context, files)
        try:
            units = inputs.reached(job, suites)
            if units is None or units:
                result = triage.run(job, units)
                has_run |= result.has_run
                gaps += [f"{_label(suite)} {_clean(gap, job)}" for gap in result.gaps]
                yield from _findings(result, job)
        except OutOfTimeError:
            hint = f"`timeout_s` under [oracle.{NAME}] sets the limit"
            gaps.append(f"{_label(suite)} ran out of time; {hint}")
        except OraclesError as error:
            gaps.append(f"{_label(suite)} could not run: {_clean(str(error), job)}")
    gaps = list(dict.fromkeys(gaps))
    if gaps and not has_run:
        raise UnsupportedError("; ".join(gaps))
    yield from (Problem(gap, Status.SKIPPED) for gap in gaps)


def _list_files(tree: Tree, context: RunContext) -> list[str]:
    if context.git:
        return sorted({*context.git.list_files(), *tree.touched})
    walk = os.walk(tree.root)
    paths = (os.path.join(parent, name) for parent, _, names in walk for name in names)
    return sorted(os.path.relpath(path, tree.root) for path in paths)


def _label(suite: Suite) -> str:
    return suite.runner if suite.folder == "." else f"{suite.runner} in {suite.folder}"


def _findings(result: triage.Result, job: Job) -> Iterator[Finding]:
    by_cause: defaultdict[object, list[Failure]] = defaultdict(list)
    for failure in result.broken:
        key = triage.cause(failure, job) if failure.did_not_start else failure.test
        by_cause[key].append(failure)
    for first, *others in by_cause.values():
        subject = first.name or first.unit or _label(job.suite)
        if others:
            subject += f" and {len(others)} more"
        if first.name:
            yield _finding("broken", f"{subject} failed", first, job)
        else:
            verb = "be loaded" if first.unit else "finish"
            yield _finding("error", f"{subject} could not {verb}", first, job)
    for failure in result.flaky:
        subject = failure.name or failure.unit or _label(job.suite)
        finding = _finding("flaky", f"{subject} is flaky; it failed, then passed", failure, job)
        yield replace(finding, severity=Severity.ADVISE, notify_user=True, is_remark=True)


def _finding(rule: str, headline: str, failure: Failure, job: Job) -> Finding:
    command = shlex.join(RUNNERS[job.suite.runner].command(job, failure))
    where = "" if job.suite.folder == "." else f" in {job.suite.folder}"
    return Finding(
        NAME,
        rule,
        failure.path or job.tree.touched[0],
        Span.at(max(1, failure.line)),
        f"{headline}: {_clean(failure.message, job)}",
        f"Run `{command}`{where}.",
        identity=" ".join(failure.test),
    )


def _clean(message: str, job: Job) -> str:
    """Shorten a runner's message, and mask the configured variables that could be secrets."""
    for _, value in job.suite.env:
        if len(value) >= _MIN_SECRET_LENGTH and value[0] not in "./":
            message = message.replace(value, MASK)
    # Cut between words: half a token would no longer be recognised and masked.
    words = COLOUR.sub("", message).replace(f"{job.tree.root}/", "").split()
    return " ".join(words[:_MAX_WORDS])
