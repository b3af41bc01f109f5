"""Runs ast-grep rules, each of which records a past mistake."""

from oracles.checks.base import Sample, TextOracle
from oracles.checks.rules import dead_rules
from oracles.checks.rules.scan import inspect, plan

_SAMPLE = Sample("any.py", hint="fix it until `oracles rule test` passes")
ORACLE = TextOracle(
    name="rules", plan=plan, inspect=inspect, any_file=True, sample=_SAMPLE, review=dead_rules.find
)
