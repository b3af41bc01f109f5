"""A report for a user at a terminal."""

import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from oracles.core.finding import Finding, Verdict
from oracles.core.phrases import plural
from oracles.report import grouping
from oracles.report.check_report import Report
from oracles.report.lines import finding_line, one_line, skip_notices

_RED, _YELLOW, _GREEN, _DIM = "1;31", "1;33", "1;32", "2"
_WIDTH = 120
_LEAD = 40
"""How many characters of a very long line are shown before the finding."""


def render(report: Report) -> str:
    def paint(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if report.colour else text

    lines = []
    verdict = replace(report.verdict, findings=tuple(grouping.condensed(report.verdict.findings)))
    for finding in verdict.findings:
        style = _RED if finding.blocks else _YELLOW
        lines.append(paint(finding_line(finding), style))
        for gutter, text in _excerpt(finding, report):
            margin = paint(f"{gutter:>5} |", _DIM)
            lines.append(f"{margin} {text if gutter else paint(text, style)}")
        if finding.remedy:
            lines.append(f"  {one_line(finding.remedy)}")
    lines += [paint(line, _YELLOW) for line in skip_notices(verdict.outcomes).values()]
    style = _RED if verdict.blocks or verdict.failed else _GREEN
    return "\n".join([*lines, paint(_summary(verdict), style)])


def _excerpt(finding: Finding, report: Report) -> Iterator[tuple[str, str]]:
    line, has_columns = report.line(finding)
    if not line.strip():
        return
    span = finding.span
    column = span.column - 1
    start = max(0, column - _LEAD) if has_columns and len(line) > _WIDTH else 0
    shown = "".join(char if char.isprintable() else " " for char in line[start : start + _WIDTH])
    yield str(span.line), shown
    if has_columns:
        end = span.end_column - 1 - start if span.end_line == span.line else len(shown)
        lead, flagged = shown[: column - start], shown[column - start : end]
        yield "", " " * _display_width(lead) + "^" * max(1, _display_width(flagged))


def _display_width(text: str) -> int:
    visible = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in visible)


def _summary(verdict: Verdict) -> str:
    if not verdict.outcomes:
        return "Nothing to check."
    blocking = sum(finding.blocks for finding in verdict.findings)
    summary = plural(blocking, "blocking finding") if blocking else "No blocking findings"
    if advice := len(verdict.findings) - blocking:
        summary += f", {advice} as advice"
    if verdict.incomplete_oracles:
        summary += ", but not everything was checked"
    return f"{summary}."
