"""Finds checks that were silenced, not fixed: suppressions, skipped tests and weaker configs."""

from collections.abc import Sequence

from oracles.checks.base import ALWAYS_ON, ChangeOracle
from oracles.checks.context import RunContext
from oracles.checks.tamper import configs, hidden_files, suppressions
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core.change import Change
from oracles.core.finding import Basis, Finding


def _plan(path: str, workspace: Workspace) -> Plan | None:
    return Plan() if suppressions.applies(path) or configs.applies(path, workspace) else None


def _inspect(changes: Sequence[Change], context: RunContext) -> list[Finding]:
    return [
        *suppressions.find(changes),
        *configs.find(changes, context),
        *hidden_files.find(changes, context),
    ]


ORACLE = ChangeOracle(
    name="tamper",
    plan=_plan,
    inspect=_inspect,
    watched_files=configs.watched_files,
    notifies_user=True,
    basis=Basis.GUESS,
    any_file=True,
    sample=ALWAYS_ON,
    config_keys={},
    applies_to_users=False,
)
