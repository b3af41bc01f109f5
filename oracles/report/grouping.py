"""Condenses findings for a reader: one line for each mistake, and distinct causes first."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

from oracles.core.finding import Finding
from oracles.core.new_findings import match_key
from oracles.core.span import Span

_QUOTED = re.compile(r"""(?<!\w)[`'"\u2018]([^\s`'"\u2019]{1,200})[`'"\u2019]""")


def condensed(findings: Sequence[Finding]) -> list[Finding]:
    """Merge what several oracles say of one place. Put advice last, and repeats before it."""
    seen: set[Hashable] = set()
    firsts: list[Finding] = []
    repeats: list[Finding] = []
    for group in _by_place(findings):
        cause = (group[0].oracle, match_key(group[0]))
        (repeats if cause in seen else firsts).append(_merged(group))
        seen.add(cause)
    return sorted(firsts + repeats, key=lambda finding: not finding.blocks)


def for_short_list(findings: Sequence[Finding], most: int) -> list[Finding]:
    """Condense findings. If over `most` are left, let no rule take all the first places."""
    lines = condensed(findings)
    if len(lines) <= most:
        return lines
    causes: Counter[Hashable] = Counter()
    rules: Counter[Hashable] = Counter()
    ranks = {}
    for finding in lines:
        cause, rule = match_key(finding), finding.rule
        ranks[finding] = (not finding.blocks, causes[cause], rules[rule])
        causes[cause] += 1
        rules[rule] += 1
    return sorted(lines, key=ranks.__getitem__)


def _by_place(findings: Sequence[Finding]) -> list[list[Finding]]:
    """Group the findings about one place. A group has one from each oracle, the best first."""
    groups: list[list[Finding]] = []
    by_line: defaultdict[Hashable, dict[str, list[list[Finding]]]] = defaultdict(dict)
    for finding in findings:
        on_line = by_line[finding.path, finding.span.line, finding.commit]
        others = [group for name in on_line if name != finding.oracle for group in on_line[name]]
        fitting = [group for group in others if _may_join(finding, group)]
        if fitting:
            max(fitting, key=lambda group: _likeness(group[0], finding)).append(finding)
        else:
            groups.append([finding])
            on_line.setdefault(finding.oracle, []).append(groups[-1])
    return [sorted(group, key=_precedence) for group in groups]


def _may_join(finding: Finding, group: list[Finding]) -> bool:
    if not finding.path or any(member.oracle == finding.oracle for member in group):
        return False
    if any(item.is_question or item.notify_user for item in (finding, group[0])):
        return False
    return any(any(_likeness(member, finding)) for member in group)


def _likeness(one: Finding, other: Finding) -> tuple[bool, bool]:
    return _says_the_same(one, other), _overlap(one.span, other.span)


def _says_the_same(one: Finding, other: Finding) -> bool:
    if one.message == other.message or (one.is_parse_error and other.is_parse_error):
        return True
    return not set(_QUOTED.findall(one.message)).isdisjoint(_QUOTED.findall(other.message))


def _overlap(one: Span, other: Span) -> bool:
    first, second = sorted([one, other])
    if first.column == second.column:
        # A tool that names no column is given the first, which says nothing of the place.
        return first != Span.at(first.line)
    return first.line == first.end_line and second.column < first.end_column


def _precedence(finding: Finding) -> tuple[bool, ...]:
    return not finding.blocks, not finding.identity, not finding.remedy


def _merged(group: list[Finding]) -> Finding:
    lead, *others = group
    if not others:
        return lead
    notes = []
    for other in others:
        note = " ".join(dict.fromkeys([other.oracle, other.rule]))
        notes.append(note if _says_the_same(lead, other) else f"{note}: {other.message}")
    remedies = dict.fromkeys(finding.remedy for finding in group if finding.remedy)
    message = f"{lead.message} (also {'; '.join(notes)})"
    return replace(lead, message=message, remedy=" ".join(remedies))
