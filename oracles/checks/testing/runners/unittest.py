"""Runs `python -m unittest`."""

from oracles.checks.testing import python_probe, python_reach
from oracles.checks.testing.runner import Failure, Job, Report, Units

SOURCES = (".py",)
select = python_reach.select

_NO_TESTS = 5


def run(job: Job, units: Units) -> Report:
    args = ["-m", "oracles_unittest", "-m", "unittest", *job.suite.args]
    return python_probe.run(job, args, units, fine=(0, _NO_TESTS))


def command(job: Job, failure: Failure) -> list[str]:
    return ["python", "-m", "unittest", *job.arguments_for(failure.unit)]
