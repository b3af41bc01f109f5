"""A verdict for a program. Fields may be added, but never removed or renamed."""

import json
from dataclasses import asdict

from oracles.core.finding import Verdict


def render(verdict: Verdict) -> str:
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
