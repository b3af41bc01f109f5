"""A report for a person at a terminal."""

import unicodedata
from collections.abc import Iterator

from oracles.core.finding import Finding, Verdict
from oracles.report.check_report import Report
from oracles.report.lines import finding_line, one_line, plural, skip_notices

_RED, _YELLOW, _GREEN, _DIM = "1;31", "1;33", "1;32", "2"
_WIDTH = 120
_LEAD = 40
"""How much of a very long line is shown before the place of the finding."""


def render(report: Report) -> str:
    def paint(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if report.colour else text

    lines = []
    verdict = report.verdict
    for finding in verdict.findings:
        style = _RED if finding.blocks else _YELLOW
        lines.append(paint(finding_line(finding), style))
        for gutter, text in _excerpt(finding, report):
            lines.append(
                paint(f"{gutter:>5} |", _DIM) + " " + (text if gutter else paint(text, style))
            )
        if finding.remedy:
            lines.append(f"  {one_line(finding.remedy)}")
    lines += [paint(line, _YELLOW) for line in skip_notices(verdict.outcomes).values()]
    style = _RED if verdict.blocks or verdict.failed else _GREEN
    return "\n".join([*lines, paint(_summary(verdict), style)])


def _excerpt(finding: Finding, report: Report) -> Iterator[tuple[str, str]]:
    line, columns_hold = report.line(finding)
    if not line.strip():
        return
    place = finding.span
    column = place.column - 1
    start = max(0, column - _LEAD) if columns_hold and len(line) > _WIDTH else 0
    shown = "".join(each if each.isprintable() else " " for each in line[start : start + _WIDTH])
    yield str(place.line), shown
    if columns_hold:
        end = place.end_column - 1 - start if place.end_line == place.line else len(shown)
        lead, flagged = shown[: column - start], shown[column - start : end]
        yield "", " " * _cells(lead) + "^" * max(1, _cells(flagged))


def _cells(text: str) -> int:
    widths = (
        unicodedata.east_asian_width(each) for each in text if not unicodedata.combining(each)
    )
    return sum(2 if width in "WF" else 1 for width in widths)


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
