"""Every oracle. A new one is a module, a line here and a test."""

from oracles.checks import black, conflicts, pii, ruff, rules, secrets, syntax
from oracles.checks.oracle import Oracle

ORACLES: tuple[Oracle, ...] = (
    secrets.ORACLE,
    conflicts.ORACLE,
    syntax.ORACLE,
    ruff.LINTER,
    rules.ORACLE,
    pii.ORACLE,
    ruff.FORMATTER,
    black.FORMATTER,
)

NAMES = tuple(oracle.name for oracle in ORACLES)
