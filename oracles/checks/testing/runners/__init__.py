"""One module for each test runner. `runner.Runner` says what a module provides."""

from oracles.checks.testing.runner import Runner
from oracles.checks.testing.runners import cargo, django, go, jest, node, pytest, unittest, vitest

RUNNERS: dict[str, Runner] = {
    "pytest": pytest,
    "unittest": unittest,
    "django": django,
    "vitest": vitest,
    "jest": jest,
    "node": node,
    "go": go,
    "cargo": cargo,
}
