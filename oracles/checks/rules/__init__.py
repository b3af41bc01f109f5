"""One ast-grep rule per postmortem."""

from oracles.checks.base import TextOracle
from oracles.checks.rules.scan import inspect, plan

ORACLE = TextOracle(name="rules", plan=plan, inspect=inspect, any_file=True)
