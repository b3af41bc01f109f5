"""Runs jest."""

from collections.abc import Sequence

from oracles.checks import argv
from oracles.checks.testing import jest_report, script_reach
from oracles.checks.testing.runner import Failure, Job, Report, Units

SOURCES = script_reach.SOURCES

_FLAGS = (
    "--ci --coverage --collectCoverage --watch --watchAll --updateSnapshot -u --bail -b --json "
    "--onlyChanged -o --passWithNoTests --watchman --no-watchman --no-coverage"
)
_BOOLEANS = f"-- {_FLAGS} --runInBand -i --verbose --silent --forceExit --detectOpenHandles"
_VALUED = "--outputFile --shard --cacheDirectory --changedSince"
_OWN = (
    *("--ci", "--json", "--testLocationInResults", "--coverage=false", "--watchAll=false"),
    *("--watchman=false", "--bail=0", "--passWithNoTests", "--forceExit"),
)


def select(job: Job, changed: Sequence[str]) -> Units:
    _, filters = argv.split_filters(job.suite.args, _BOOLEANS)
    # `--findRelatedTests` overrides any pattern.
    has_pattern = filters or argv.values(job.suite.args, "--testPathPattern --testPathPatterns")
    return None if has_pattern else script_reach.select(job, changed)


def run(job: Job, units: Units) -> Report:
    args, targets = argv.split_filters(job.suite.args, _BOOLEANS)
    args = argv.without(args, _FLAGS, _VALUED)
    if units is not None:
        args = argv.without(args, valued="--testPathPattern --testPathPatterns")
        targets = ["--findRelatedTests", *(str(job.tree.root / unit) for unit in sorted(units))]
    program = job.tool("jest", "install the project's packages")
    own = (*_OWN, f"--outputFile={job.report_file}", f"--cacheDirectory={job.tree.cache / 'jest'}")
    completed, text = job.run_for_report(program, [*args, *own, *targets], {"CI": "true"})
    return job.report(jest_report.read(text, job), completed)


def command(job: Job, failure: Failure) -> list[str]:
    return ["npx", "jest", *job.arguments_for(failure.unit)]
