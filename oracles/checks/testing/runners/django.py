"""Runs Django's `manage.py test`."""

import re
from collections.abc import Iterator, Sequence

from oracles.checks.testing import python_probe, python_reach
from oracles.checks.testing.runner import Failure, Job, Report, Units

SOURCES = (".py",)
select = python_reach.select


def run(job: Job, units: Units) -> Report:
    args = [*_program(job), "test", *_serial(job.suite.args), "--noinput"]
    return python_probe.run(job, ["-m", "oracles_unittest", *args], units, fine=(0,))


def command(job: Job, failure: Failure) -> list[str]:
    # The name is `a.Case.test (i=1)` for a subtest, and `setUpClass (a.Case)` for a set-up.
    labels = re.findall(r"[\w.]+", failure.name)
    return ["python", *_program(job), "test", *(labels[-1:] if failure.in_setup else labels[:1])]


def _program(job: Job) -> list[str]:
    script = job.suite.script or "manage.py"
    return [script] if (job.folder / script).is_file() else ["-m", "django"]


def _serial(args: Sequence[str]) -> Iterator[str]:
    """Drop `--parallel`, whose workers cannot report a failure without an extra package."""
    for previous, arg in zip(["", *args], args, strict=False):
        is_count = previous == "--parallel" and (arg.isdecimal() or arg == "auto")
        if not (is_count or arg.partition("=")[0] == "--parallel"):
            yield arg
