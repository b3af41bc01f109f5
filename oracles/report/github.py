"""Workflow commands, which GitHub Actions shows as annotations."""

from oracles.core.finding import Finding, Status
from oracles.report.check_report import Report
from oracles.report.lines import message_and_remedy, qualified_rule

_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTY = _IN_MESSAGE | {":": "%3A", ",": "%2C"}


def render(report: Report) -> str:
    troubles = [
        _command(
            "error" if outcome.status is Status.FAILED else "warning",
            {"title": f"{outcome.oracle} {outcome.status}"},
            outcome.reason or "",
        )
        for outcome in report.verdict.outcomes
        if outcome.status is not Status.RAN
    ]
    return "\n".join([*map(_annotation, report.verdict.findings), *troubles])


def _annotation(finding: Finding) -> str:
    place = finding.span
    properties = {"file": finding.path, "line": place.line, "endLine": place.end_line}
    # GitHub rejects columns on an annotation of several lines.
    if place.line == place.end_line:
        properties |= {"col": place.column, "endColumn": place.end_column}
    level = "error" if finding.blocks else "warning"
    return _command(
        level, properties | {"title": qualified_rule(finding)}, message_and_remedy(finding)
    )


def _command(level: str, properties: dict[str, object], message: str) -> str:
    escapes = str.maketrans(_IN_PROPERTY)
    listed = ",".join(f"{key}={str(value).translate(escapes)}" for key, value in properties.items())
    return f"::{level} {listed}::{message.translate(str.maketrans(_IN_MESSAGE))}"
