"""Chooses which of a project's test commands become suites of the `tests` oracle."""

import posixpath
from collections import defaultdict

from oracles.adopt.adoption import TESTS, VARIANT, Adoption
from oracles.adopt.classify import Check, Left, Tests
from oracles.adopt.project_files import ProjectFiles
from oracles.adopt.steps import Command, Step
from oracles.adopt.survey import Survey
from oracles.checks import argv
from oracles.checks.testing.suite import Suite
from oracles.config.settings import OracleSettings
from oracles.core import globs
from oracles.leaks.file_kinds import is_sample

_PYTHON_TESTS = "{test*,*_test}.py"
_SCRIPT_TESTS = "**/{{*.test,*.spec,test}.{js,jsx,mjs,cjs,ts,tsx},{test,__tests__}/*.{js,mjs,ts}}"
_TEST_FILES = {
    **dict.fromkeys(("pytest", "unittest", "django"), _PYTHON_TESTS),
    **dict.fromkeys(("vitest", "jest", "node"), _SCRIPT_TESTS),
    "go": "*_test.go",
    "cargo": "*.rs",
}
_SELECTORS = "-m -k -t -run -tags --tag --exclude-tag --project --config -c --features -p --package"
_MAX_VARIANTS = 3
_NOT_RUN = (
    "no step that we know runs them, and they may need a secret; if they do not, "
    "set `enabled = true` under [oracle.tests]"
)


def adopt(survey: Survey, paths: list[str], left: list[Left]) -> Adoption | None:
    """Return the settings for the tests, and add to `left` the runs that would repeat others."""
    runs = [item for item in survey.found if isinstance(item, Tests)]
    if not runs:
        has_suite = any(isinstance(item, Check) and item.known.is_suite for item in survey.found)
        return None if has_suite else _detected(survey, paths, left)
    adoption = Adoption(TESTS, {"enabled": True, "suites": []})
    selections: defaultdict[object, list[list[str]]] = defaultdict(list)
    # A plain run, in a job with no servers, is the likeliest to work here.
    for run in sorted(runs, key=lambda run: (bool(run.command.step.services), len(run.suite.args))):
        suite, selection = run.suite, argv.values(run.suite.args, _SELECTORS)
        targets = _targets(suite, survey.project)
        earlier = selections[suite.runner, suite.folder, *targets]
        if selection in earlier or [] in earlier or len(earlier) >= _MAX_VARIANTS:
            left.append(Left(run.command, VARIANT))
            continue
        earlier.append(selection)
        adoption.commands.append(run.command)
        adoption.table["suites"].append(suite.table())
        adoption.files += _test_files(suite, targets, paths)[:1]
    return adoption


def _detected(survey: Survey, paths: list[str], left: list[Left]) -> Adoption | None:
    """Let the oracle find the runners, unless some tests may have a reason not to run."""
    kinds = [_PYTHON_TESTS, _SCRIPT_TESTS, "*_test.go", "Cargo.toml"]
    found = [path for path in paths if globs.matches(path, kinds)]
    if not found or any(item.kind == TESTS for item in survey.left):
        return None
    if survey.project.unread or any(item.command.step.code_refusal for item in survey.left):
        example = Command((max(found, key=is_sample),), Step("the project's tests"))
        left.append(Left(example, _NOT_RUN))
        return None
    return Adoption(TESTS, {"enabled": True}, files=found[:1])


def _targets(suite: Suite, project: ProjectFiles) -> list[str]:
    names = (arg.removesuffix("...") for arg in suite.args if not arg.startswith("-"))
    paths = (posixpath.normpath(f"{suite.folder}/{name}") for name in names)
    return [path for path in paths if project.exists(path) and path != suite.folder]


def _test_files(suite: Suite, targets: list[str], paths: list[str]) -> list[str]:
    found = [path for path in paths if globs.matches(path, [_TEST_FILES[suite.runner]])]
    for places in (targets, [f"{suite.folder}/tests"], [suite.folder]):
        scope = OracleSettings(paths=tuple(places))
        if places and (inside := list(filter(scope.covers, found))):
            return inside
    return []
