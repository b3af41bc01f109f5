"""A report for a program. Fields may be added, but never removed or renamed."""

import json
from dataclasses import asdict

from oracles.core.finding import Finding, Outcome
from oracles.report.check_report import Report


def render(report: Report) -> str:
    findings = [fields(finding) for finding in report.verdict.findings]
    outcomes = [outcome_fields(outcome) for outcome in report.verdict.outcomes]
    return json.dumps({"findings": findings, "outcomes": outcomes}, indent=2)


def fields(finding: Finding) -> dict[str, object]:
    return {
        "oracle": finding.oracle,
        "rule": finding.rule,
        "severity": finding.severity,
        "basis": finding.basis,
        "path": finding.path,
        **asdict(finding.span),
        "message": finding.message,
        "remedy": finding.remedy or None,
    }


def outcome_fields(outcome: Outcome) -> dict[str, object]:
    return {name: getattr(outcome, name) for name in ("oracle", "status", "reason", "ms")}
