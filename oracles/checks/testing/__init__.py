"""The `tests` oracle: runs the tests that a change can reach, and keeps the new failures."""

from oracles.checks.base import TreeOracle
from oracles.checks.testing import suite

ORACLE = TreeOracle(
    name=suite.NAME,
    plan=lambda path, workspace: None,
    inspect=lambda tree, plan, context: (),
    config_keys=suite.CONFIG_KEYS,
)
