"""What the person is told at the end of a turn."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from oracles.core.finding import Finding, Tempo
from oracles.report.lines import finding_line, one_line, plural

_MOST_FINDINGS = 5
_LONGEST_LINE = 200
_SCREENFUL = 20
_MOST_FILES = 60


def unresolved(findings: Sequence[Finding]) -> str:
    return _listing(f"the agent stopped with {plural(len(findings), 'finding')} left:", findings)


def advice(findings: Sequence[Finding]) -> str:
    return _listing("advice on the agent's work:", findings)


def tampering(findings: Sequence[Finding]) -> str:
    """All of them. Past a screenful, only the gravest have a line each, and the rest one a file."""
    in_full = ranked = sorted(
        findings, key=lambda each: (not each.notify_at_once, each.min_tempo, each.blocks)
    )
    if len(ranked) > _SCREENFUL:
        in_full = [each for each in ranked if each.min_tempo < Tempo.STOP][: _SCREENFUL // 2]
    by_file: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for finding in ranked[len(in_full) :]:
        by_file[finding.path][finding.rule] += 1

    lines = [finding_line(finding, mark_advice=False) for finding in in_full]
    for path, rules in list(by_file.items())[:_MOST_FILES]:
        lines.append(f"{one_line(path)}: {', '.join(plural(n, rule) for rule, n in rules.items())}")
    if rest := list(by_file.values())[_MOST_FILES:]:
        lines.append(f"… and {sum(map(Counter.total, rest))} in {plural(len(rest), 'more file')}")
    if by_file:
        lines.append("`oracles check` lists them.")
    opening = f"the agent silenced or weakened a check in {plural(len(findings), 'place')}:"
    return "\n  ".join([opening, *(line[:_LONGEST_LINE] for line in lines)])


def _listing(opening: str, findings: Sequence[Finding]) -> str:
    lines = [finding_line(finding)[:_LONGEST_LINE] for finding in findings[:_MOST_FINDINGS]]
    if len(findings) > len(lines):
        lines.append(f"… and {len(findings) - len(lines)} more; `oracles check` lists them.")
    return "\n  ".join([opening, *lines])
