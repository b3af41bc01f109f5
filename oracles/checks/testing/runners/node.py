"""Runs `node --test`, with a reporter of ours."""

import glob
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from oracles.checks import argv
from oracles.checks.testing import jest_report, script_reach
from oracles.checks.testing.runner import PROBES, Failure, Job, Report, Units

SOURCES = script_reach.SOURCES

_FLAGS = "--watch --experimental-test-coverage --test-update-snapshots"
_VALUED = (
    "--test-reporter --test-reporter-destination --test-shard --test-coverage-lines "
    "--test-coverage-branches --test-coverage-functions --test-coverage-include "
    "--test-coverage-exclude"
)
_KEPT_VALUED = (
    *("--import", "--require", "-r", "--loader", "--experimental-loader", "--conditions", "-C"),
    *("--env-file", "--test-name-pattern", "--test-skip-pattern", "--test-concurrency"),
    *("--test-timeout", "--test-global-setup", "--test-isolation"),
)
_DEFAULT = re.compile(r"(^|/)(test/.*|test|test-[^/]*|[^/]*[._-]test)\.[cm]?js$")
"""The files that every version of Node takes for tests."""


def select(job: Job, changed: Sequence[str]) -> Units:
    units = script_reach.select(job, changed)
    if units is None:
        return None
    _, patterns = _arguments(job)
    # Whether Node runs TypeScript unasked depends on its version.
    if not patterns and any(unit.endswith("ts") for unit in units):
        return None
    return frozenset(_test_files(job, patterns)) & units or None


def run(job: Job, units: Units) -> Report:
    args, patterns = _arguments(job)
    if units is None:
        # In CI, a shell expands the patterns. Older versions of Node cannot.
        targets = [match for pattern in patterns for match in _expand(pattern, job) or [pattern]]
    else:
        targets = job.arguments_for(*sorted(units))
    program, reporter = job.tool("node", "install Node"), (PROBES / "node_reporter.mjs").as_uri()
    own = (f"--test-reporter={reporter}", f"--test-reporter-destination={job.report_file}")
    completed, text = job.run_for_report(program, ["--test", *own, *args, *targets], {"CI": "true"})
    report = Report()
    for row in map(json.loads, text.split("\n")[:-1]):
        unit, name = job.path_of(row["file"]), row["name"]
        if row["outcome"] == "failed":
            report.failures.append(jest_report.failure(unit, name, row["stack"], row["line"], job))
        else:
            report.count(unit, name, has_passed=row["outcome"] == "passed")
    return job.report(report, completed)


def command(job: Job, failure: Failure) -> list[str]:
    return ["node", "--test", *_arguments(job)[0], *job.arguments_for(failure.unit)]


def _arguments(job: Job) -> tuple[list[str], list[str]]:
    return argv.leading(argv.without(job.suite.args, _FLAGS, _VALUED), _KEPT_VALUED)


def _expand(pattern: str, job: Job) -> list[str]:
    matches = glob.glob(pattern, root_dir=job.folder, recursive=True)
    return sorted(match for match in matches if "node_modules" not in match.split("/"))


def _test_files(job: Job, patterns: list[str]) -> list[str]:
    matches = [match for pattern in patterns for match in _expand(pattern, job)]
    found = []
    for match in matches if patterns else ["."]:
        top = os.path.normpath(os.path.join(job.suite.folder, match))
        inside = (path for path in job.files if Path(path).is_relative_to(top))
        found += [path for path in inside if path == top or _DEFAULT.search(path)]
    return found
