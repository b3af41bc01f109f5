"""Runs pytest, with a plugin that leaves out the tests out of reach and reports the others."""

import re
from collections.abc import Iterator, Sequence

from oracles.checks import argv
from oracles.checks.testing import python_probe, python_reach
from oracles.checks.testing.runner import Failure, Job, Report, Units

SOURCES = (".py",)
select = python_reach.select

_NO_TESTS = 5
_FLAGS = "--snapshot-update --force-regen --regen-all --pdb --sw --stepwise --lf --last-failed"
_VALUED = (
    "--junitxml --junit-xml --html --basetemp --inline-snapshot --splits --group --shard-id "
    "--num-shards"
)
_COVERAGE = re.compile(r"--(?:no-)?cov(?:-[a-z-]+)?(?:=.*)?")
_COVERAGE_VALUED = ("--cov", "--cov-report", "--cov-config", "--cov-fail-under", "--cov-context")


def run(job: Job, units: Units) -> Report:
    args = _without_coverage(argv.without(job.suite.args, _FLAGS, _VALUED))
    own = ("-p", "oracles_pytest", "--continue-on-collection-errors")
    return python_probe.run(job, ["-m", "pytest", *own, *args], units, fine=(0, _NO_TESTS))


def command(job: Job, failure: Failure) -> list[str]:
    test = f"::{failure.name}" if failure.name else ""
    return ["pytest", *(file + test for file in job.arguments_for(failure.unit))]


def _without_coverage(args: Sequence[str]) -> Iterator[str]:
    """Drop pytest-cov's options, as CI may have that plugin where this machine does not."""
    for previous, arg in zip(["", *args], args, strict=False):
        is_value = previous in _COVERAGE_VALUED and not arg.startswith("-")
        if not (is_value or _COVERAGE.fullmatch(arg)):
            yield arg
