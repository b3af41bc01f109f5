"""Workflow commands, which GitHub Actions shows as annotations."""

from oracles.core.finding import Finding, Status
from oracles.report.check_report import Report
from oracles.report.lines import message_and_remedy, qualified_rule

_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTY = _IN_MESSAGE | {":": "%3A", ",": "%2C"}


def render(report: Report) -> str:
    lines = [_annotation(finding) for finding in report.verdict.findings]
    for outcome in report.verdict.gaps:
        level = "error" if outcome.status is Status.FAILED else "warning"
        title = f"{outcome.oracle} {outcome.status}"
        lines.append(_command(level, {"title": title}, outcome.reason or ""))
    return "\n".join(lines)


def _annotation(finding: Finding) -> str:
    span = finding.span
    properties = {"file": finding.path, "line": span.line, "endLine": span.end_line}
    # GitHub rejects columns on an annotation of several lines.
    if span.line == span.end_line:
        properties |= {"col": span.column, "endColumn": span.end_column}
    if not finding.path:
        properties = {}
    level = "error" if finding.blocks else "warning"
    properties["title"] = qualified_rule(finding)
    return _command(level, properties, message_and_remedy(finding))


def _command(level: str, properties: dict[str, object], message: str) -> str:
    escapes = str.maketrans(_IN_PROPERTY)
    listed = ",".join(f"{key}={str(value).translate(escapes)}" for key, value in properties.items())
    return f"::{level} {listed}::{message.translate(str.maketrans(_IN_MESSAGE))}"
