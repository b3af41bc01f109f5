"""SARIF 2.1.0, for code scanning."""

import json
import os
import re
from importlib.metadata import version
from urllib.parse import quote

from oracles.core.finding import Finding, Outcome, Status
from oracles.report.check_report import Report
from oracles.report.lines import message_and_remedy, qualified_rule

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def render(report: Report) -> str:
    verdict = report.verdict
    rules = [{"id": rule} for rule in sorted(set(map(qualified_rule, verdict.findings)))]
    invocation = {
        "executionSuccessful": not verdict.failed,
        "toolExecutionNotifications": list(map(_notification, verdict.gaps)),
    }
    run = {
        "tool": {"driver": {"name": "oracles", "version": version("oracles"), "rules": rules}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [_result(*pair) for pair in report.fingerprinted()],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _result(finding: Finding, fingerprint: str) -> dict[str, object]:
    span = finding.span
    # Code scanning refuses a result without a location.
    uri = quote(os.fsencode(finding.path or "."))
    location = {
        "artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"},
        "region": {
            "startLine": span.line,
            "startColumn": span.column,
            "endLine": span.end_line,
            "endColumn": span.end_column,
        },
    }
    return {
        "ruleId": qualified_rule(finding),
        "level": "error" if finding.blocks else "warning",
        "message": _message(message_and_remedy(finding)),
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"oracles/v1": fingerprint},
    }


def _notification(outcome: Outcome) -> dict[str, object]:
    return {
        "level": "error" if outcome.status is Status.FAILED else "warning",
        "message": _message(f"{outcome.oracle} {outcome.status}: {outcome.reason}"),
    }


def _message(text: str) -> dict[str, str]:
    # In SARIF, `[text](target)` is a link and `{0}` is a placeholder.
    text = re.sub(r"\[([^\[\]]*)\](?=\()", r"\\[\1\\]", text)
    return {"text": re.sub(r"\{(\d+)\}", r"{{\1}}", text)}
