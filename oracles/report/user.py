"""Messages for the user at the end of a turn."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from oracles.core.finding import Finding, Tempo
from oracles.core.phrases import capped, plural
from oracles.report import grouping
from oracles.report.lines import finding_line, one_line

_MAX_FINDINGS = 5
_MAX_LINE_CHARS = 200
_SCREENFUL = 20
_MAX_FILES = 60


def unresolved(findings: Sequence[Finding]) -> str:
    return _listing(f"the agent stopped with {_count(findings)} left:", findings)


def left_in_place(findings: Sequence[Finding]) -> str:
    return _listing(f"the agent was told of {_count(findings)}, and went on:", findings)


def let_through(action: str, findings: Sequence[Finding]) -> str:
    count = _count(findings)
    return _listing(f"the agent was told of {count}, and went on to {action}:", findings)


def unchecked(action: str, reasons: Sequence[str]) -> str:
    lines = capped(reasons, _SCREENFUL)
    return "\n  ".join([f"not everything was checked before the agent's {action}:", *lines])


def now_ignored(findings: Sequence[Finding]) -> str:
    count = _count(findings)
    return _listing(f"files with {count} are now ignored by git, and go unchecked:", findings)


def advice(findings: Sequence[Finding]) -> str:
    return _listing("advice on the agent's work:", findings)


def remarks(findings: Sequence[Finding]) -> str:
    return _listing("not held against the agent:", findings)


def tampering(findings: Sequence[Finding]) -> str:
    """Report every finding. Past a screenful, list the most serious and count the rest by file."""
    ranked = sorted(findings, key=lambda hit: (not hit.notify_at_once, hit.min_tempo, hit.blocks))
    in_full = ranked
    if len(ranked) > _SCREENFUL:
        in_full = [hit for hit in ranked if hit.min_tempo < Tempo.STOP][: _SCREENFUL // 2]
    by_file: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for finding in ranked[len(in_full) :]:
        by_file[finding.path][finding.rule] += 1

    lines = [finding_line(finding, mark_advice=False) for finding in in_full]
    for path, rules in list(by_file.items())[:_MAX_FILES]:
        lines.append(f"{one_line(path)}: {', '.join(plural(n, rule) for rule, n in rules.items())}")
    if rest := list(by_file.values())[_MAX_FILES:]:
        lines.append(f"… and {sum(map(Counter.total, rest))} in {plural(len(rest), 'more file')}")
    if by_file:
        lines.append("`oracles check` lists them.")
    opening = f"the agent silenced or weakened a check in {plural(len(findings), 'place')}:"
    return "\n  ".join([opening, *(line[:_MAX_LINE_CHARS] for line in lines)])


def _count(findings: Sequence[Finding]) -> str:
    return plural(len(grouping.condensed(findings)), "finding")


def _listing(opening: str, findings: Sequence[Finding]) -> str:
    findings = grouping.for_short_list(findings, _MAX_FINDINGS)
    lines = [finding_line(finding)[:_MAX_LINE_CHARS] for finding in findings]
    lines = capped(lines, _MAX_FINDINGS, "… and {} more; `oracles check` lists them.")
    return "\n  ".join([opening, *lines])
