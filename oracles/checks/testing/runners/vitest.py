"""Runs vitest."""

from collections.abc import Sequence

from oracles.checks import argv
from oracles.checks.testing import jest_report, script_reach
from oracles.checks.testing.runner import Failure, Job, Report, Units

SOURCES = script_reach.SOURCES

_BOOLEANS = "-- --run --coverage --globals --dom --silent --passWithNoTests --typecheck --isolate"
_FLAGS = (
    "--run --watch -w --ui --update -u --changed --coverage --coverage.enabled --passWithNoTests "
    "--cache --no-cache --no-coverage --includeTaskLocation"
)
_VALUED = "--reporter --outputFile --outputFile.json --bail --shard"
_OWN = (
    *("--run", "--reporter=json", "--reporter=dot", "--no-cache"),
    *("--coverage.enabled=false", "--bail=0", "--passWithNoTests"),
)


def select(job: Job, changed: Sequence[str]) -> Units:
    _, filters = argv.split_filters(job.suite.args, _BOOLEANS)
    # `vitest related` takes no filters.
    return None if filters else script_reach.select(job, changed)


def run(job: Job, units: Units) -> Report:
    args, filters = argv.split_filters(job.suite.args, _BOOLEANS)
    args = argv.without(args, _FLAGS, _VALUED)
    targets = ["run", *filters]
    if units is not None:
        mode = "run" if all(map(script_reach.is_test, units)) else "related"
        targets = [mode, *(str(job.tree.root / unit) for unit in sorted(units))]
    program = job.tool("vitest", "install the project's packages")
    own = (*_OWN, f"--outputFile.json={job.report_file}")
    completed, text = job.run_for_report(program, [*targets, *args, *own], {"CI": "true"})
    # The JSON report leaves out an error that was thrown outside any test.
    has_crashed = "Unhandled Errors" in completed.error_text
    return job.report(jest_report.read(text, job), completed, has_crashed=has_crashed)


def command(job: Job, failure: Failure) -> list[str]:
    return ["npx", "vitest", "run", *job.arguments_for(failure.unit)]
