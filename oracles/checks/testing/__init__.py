"""The `tests` oracle: runs the tests that a change can reach, and keeps the new failures."""

from collections.abc import Iterator

from oracles.checks.base import Problem, Tree, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.testing import suite
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core.errors import UnavailableError
from oracles.core.finding import Finding


def _plan(path: str, workspace: Workspace) -> Plan:
    """Return one plan for every file, since any file may be an input of several suites."""
    workspace.require_trust()
    if f"oracle.{suite.NAME}.suites" in workspace.settings.untrusted:
        # Detection would also run the tests that those options leave out.
        raise UnavailableError(workspace.settings.trust_notice)
    return Plan()


def _inspect(tree: Tree, plan: Plan, context: RunContext) -> Iterator[Finding | Problem]:
    # Most projects leave this oracle off, and should not pay for loading the runners.
    from oracles.checks.testing import all_suites

    return all_suites.check(tree, plan, context)


ORACLE = TreeOracle(
    name=suite.NAME,
    plan=_plan,
    inspect=_inspect,
    runs_project=True,
    compares=True,
    config_keys=suite.CONFIG_KEYS,
)
