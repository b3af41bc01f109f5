"""The wording that the renderers share."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from oracles.core.finding import Finding, Outcome, Status
from oracles.core.phrases import capped

_MAX_NOTICES = 10


def one_line(text: str) -> str:
    """Escape text into one line, so that it cannot fake our output or control a terminal."""
    line = " ".join(text.split())
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)


def printable_path(path: str) -> str:
    """Escape a path. Unlike `one_line`, keep every space, so that the name still opens the file."""
    return path if path.isprintable() else ascii(path)


def finding_line(finding: Finding, *, mark_advice: bool = True) -> str:
    span = finding.span
    path = printable_path(finding.path)
    advice = " (advice)" if mark_advice and not finding.blocks else ""
    rule, message = one_line(finding.rule), one_line(finding.message)
    if not os.path.basename(finding.path):
        # It is about no file. In another work tree, its path is that folder.
        name = one_line(finding.oracle) + (f" in {path}" if path else "")
        return f"{name}: {message}{advice}"
    return f"{path}:{span.line}:{span.column} {rule} {message}{advice}"


def qualified_rule(finding: Finding) -> str:
    return f"{finding.oracle}/{finding.rule}"


def message_and_remedy(finding: Finding) -> str:
    return f"{finding.message}\n{finding.remedy}".strip()


def skip_notices(outcomes: Iterable[Outcome]) -> dict[str, str]:
    """Map each reason why oracles did not run to a line that reports it."""
    names: defaultdict[tuple[Status, str], list[str]] = defaultdict(list)
    for outcome in outcomes:
        if outcome.status is not Status.RAN:
            names[outcome.status, outcome.reason or ""].append(outcome.oracle)
    return {
        reason: f"{', '.join(oracles)} {status}: {one_line(reason)}"
        for (status, reason), oracles in names.items()
    }


def replay_notices(outcomes: Iterable[Outcome]) -> list[str]:
    """List the first reasons why oracles did not run. Failures lead: they set the exit status."""
    ranked = sorted(outcomes, key=lambda outcome: outcome.status is not Status.FAILED)
    lines = list(skip_notices(ranked).values())
    return capped(lines, _MAX_NOTICES, "and {} more, which `--format json` lists")


def paragraphs(*parts: Iterable[str]) -> str:
    """Join the lines of each part, with a blank line between the parts that have any."""
    return "\n\n".join(filter(None, map("\n".join, parts)))


def table(rows: Sequence[Sequence[object]], right: Collection[int] = ()) -> list[str]:
    """Lay out rows without cutting or wrapping cells. Right-align the columns in `right`."""
    cells = [[one_line(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        for column, width in enumerate(widths):
            row[column] = row[column].rjust(width) if column in right else row[column].ljust(width)
    return ["  ".join(row).rstrip() for row in cells]
