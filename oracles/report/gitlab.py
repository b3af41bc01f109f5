"""GitLab's Code Quality report. It has no place for an oracle that could not run."""

import json

from oracles.report.check_report import Report
from oracles.report.lines import explained, qualified


def render(report: Report) -> str:
    issues = [
        {
            "check_name": qualified(finding),
            "description": explained(finding),
            "severity": "major" if finding.blocks else "minor",
            "fingerprint": fingerprint,
            "location": {
                "path": finding.path,
                "lines": {"begin": finding.place.line, "end": finding.place.end_line},
            },
        }
        for finding, fingerprint in report.fingerprinted()
    ]
    return json.dumps(issues, indent=2)
