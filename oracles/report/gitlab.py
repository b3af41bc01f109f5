"""GitLab's Code Quality report. It has no place for an oracle that could not run."""

import json

from oracles.report.check_report import Report
from oracles.report.lines import message_and_remedy, qualified_rule


def render(report: Report) -> str:
    issues = [
        {
            "check_name": qualified_rule(finding),
            "description": message_and_remedy(finding),
            "severity": "major" if finding.blocks else "minor",
            "fingerprint": fingerprint,
            "location": {
                "path": finding.path or ".",
                "lines": {"begin": finding.span.line, "end": finding.span.end_line},
            },
        }
        for finding, fingerprint in report.fingerprinted()
    ]
    return json.dumps(issues, indent=2)
