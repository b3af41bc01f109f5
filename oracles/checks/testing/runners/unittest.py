"""Runs `python -m unittest`."""

import os

from oracles.checks.testing import python_probe, python_reach
from oracles.checks.testing.runner import Failure, Job, Report, Units

SOURCES = (".py",)
select = python_reach.select

_NO_TESTS = 5


def run(job: Job, units: Units) -> Report:
    args = ["-m", "oracles_unittest", "-m", "unittest", *job.suite.args]
    return python_probe.run(job, args, units, fine=(0, _NO_TESTS))


def command(job: Job, failure: Failure) -> list[str]:
    file = [os.path.relpath(failure.unit, job.suite.folder)] if failure.unit else []
    return ["python", "-m", "unittest", *file]
