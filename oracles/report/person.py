"""What the person is told at the end of a turn."""

from collections.abc import Sequence

from oracles.core.finding import Finding
from oracles.report.lines import counted, finding_line

_MOST_FINDINGS = 5
_LONGEST_LINE = 200


def left_open(findings: Sequence[Finding]) -> str:
    return _listing(f"the agent stopped with {counted(len(findings), 'finding')} left:", findings)


def advice(findings: Sequence[Finding]) -> str:
    return _listing("advice on the agent's work:", findings)


def _listing(opening: str, findings: Sequence[Finding]) -> str:
    lines = [finding_line(finding)[:_LONGEST_LINE] for finding in findings[:_MOST_FINDINGS]]
    if len(findings) > len(lines):
        lines.append(f"… and {len(findings) - len(lines)} more; `oracles check` lists them.")
    return "\n  ".join([opening, *lines])
