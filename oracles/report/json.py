"""A report for a program. Fields may be added, but never removed or renamed."""

import json
from dataclasses import asdict

from oracles.report.report import Report


def render(report: Report) -> str:
    verdict = report.verdict
    findings = [
        {
            "oracle": finding.oracle,
            "rule": finding.rule,
            "severity": finding.severity,
            "path": finding.path,
            **asdict(finding.place),
            "message": finding.message,
            "remedy": finding.remedy or None,
        }
        for finding in verdict.findings
    ]
    outcomes = [asdict(outcome) for outcome in verdict.outcomes]
    return json.dumps({"findings": findings, "outcomes": outcomes}, indent=2)
