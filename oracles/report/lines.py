"""The wording that the renderers share."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from oracles.core.finding import Finding, Outcome, Status


def one_line(text: str) -> str:
    """One line of text, which cannot pose as a line of ours or steer a terminal."""
    return "".join(
        character if character.isprintable() else ascii(character)[1:-1]
        for character in " ".join(text.split())
    )


def printable_path(path: str) -> str:
    """Unlike `one_line`, it keeps every space, so that the file can be opened by this name."""
    return path if path.isprintable() else ascii(path)


def finding_line(finding: Finding, *, mark_advice: bool = True) -> str:
    place = finding.span
    path = printable_path(finding.path)
    advice = " (advice)" if mark_advice and not finding.blocks else ""
    rule, message = one_line(finding.rule), one_line(finding.message)
    return f"{path}:{place.line}:{place.column} {rule} {message}{advice}"


def qualified_rule(finding: Finding) -> str:
    return f"{finding.oracle}/{finding.rule}"


def message_and_remedy(finding: Finding) -> str:
    return f"{finding.message}\n{finding.remedy}".strip()


def skip_notices(outcomes: Iterable[Outcome]) -> dict[str, str]:
    """For each reason why oracles did not run, a line that says so."""
    names: defaultdict[tuple[Status, str], list[str]] = defaultdict(list)
    for outcome in outcomes:
        if outcome.status is not Status.RAN:
            names[outcome.status, outcome.reason or ""].append(outcome.oracle)
    return {
        reason: f"{', '.join(oracles)} {status}: {one_line(reason)}"
        for (status, reason), oracles in names.items()
    }


def plural(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def list_some(items: Sequence[str], most: int) -> str:
    """As in "a, b and 3 more"."""
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def table(rows: Sequence[Sequence[object]], right: Collection[int] = ()) -> list[str]:
    """No cell is ever cut or wrapped. The columns in `right` are aligned to the right."""
    cells = [[one_line(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell.rjust(widths[n]) if n in right else cell.ljust(widths[n])
            for n, cell in enumerate(row)
        ).rstrip()
        for row in cells
    ]
