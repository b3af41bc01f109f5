"""Finds checks that were silenced, not fixed: suppressions, weaker tests and weaker configs."""

from collections.abc import Sequence

from oracles.checks.base import ALWAYS_ON, ChangeOracle
from oracles.checks.context import RunContext
from oracles.checks.tamper import configs, hidden_files, pipelines, suppressions, weakened_tests
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core.change import Change
from oracles.core.finding import Basis, Finding, Tempo


def _plan(path: str, workspace: Workspace) -> Plan | None:
    applies = suppressions.applies(path) or pipelines.applies(path)
    return Plan() if applies or configs.applies(path, workspace) else None


def _inspect(changes: Sequence[Change], context: RunContext) -> list[Finding]:
    return [
        *suppressions.find(changes),
        *configs.find(changes, context),
        *hidden_files.find(changes, context),
        *pipelines.find(changes, context),
        *(weakened_tests.find(changes) if context.tempo is Tempo.STOP else ()),
    ]


def _watched_files(workspace: Workspace) -> list[str]:
    return configs.watched_files(workspace) + pipelines.installed_hooks(workspace)


ORACLE = ChangeOracle(
    name="tamper",
    plan=_plan,
    inspect=_inspect,
    watched_files=_watched_files,
    notifies_user=True,
    basis=Basis.GUESS,
    any_file=True,
    sample=ALWAYS_ON,
    config_keys={},
    applies_to_users=False,
)
