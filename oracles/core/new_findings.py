"""Which findings are new.

Findings after a change are paired off one to one with findings before it, and what is left is new.
So old debt stays old when it is shifted, touched, moved, re-indented or renamed, while a second
copy of it is new, and so is a break on a line that the change did not touch.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from oracles.core import diff
from oracles.core.change import Change, Source
from oracles.core.finding import Finding

Findings = Mapping[Source, Sequence[Finding]]
"""What one oracle found in each text. A text that is absent has no findings."""

_NUMBER = re.compile(r"\b\d+\b")
"""Messages quote line numbers and sizes, which move without making a finding another one."""


@dataclass(frozen=True, eq=False)
class _Entry:
    finding: Finding
    kind: tuple[str, ...]
    flagged: str
    region: Hashable
    """The same on both sides for an unchanged line, and for all the lines of one hunk."""
    touched: bool


_PASSES: tuple[Callable[[_Entry], Hashable], ...] = (
    lambda entry: (entry.kind, entry.flagged, entry.region, entry.finding.span.column),
    lambda entry: (entry.kind, entry.flagged, entry.region),
    lambda entry: (entry.kind, entry.flagged),
    lambda entry: (entry.kind, entry.region),
)
"""What two findings must share to be the same one, from the surest sign to the weakest."""


def new_findings(changes: Sequence[Change], found: Findings) -> list[Finding]:
    """The findings after `changes` that were there neither before them nor at first."""
    # Nearly every edit leaves the same old debt, and that can be seen without a diff.
    before = _tally((change.before for change in changes), found)
    if _tally((change.after for change in changes), found) <= before:
        return []
    _, new = _pair_off(*_entries([(change.before, change.after) for change in changes], found))
    if new and any(change.first != change.before for change in changes):
        _, new = _pair_off(*_against_dormant(changes, found, new))
    unknowable = {
        finding for change in changes for finding in _behind_a_syntax_error(change, found)
    }
    return [entry.finding for entry in new if entry.finding not in unknowable]


def new_in_tree(changes: Sequence[Change], before: Findings, after: Findings) -> list[Finding]:
    """The same for a whole-project tool, which may find other things in an unchanged text."""
    files = [(change.before, change.after) for change in changes]
    old, _ = _entries(files, before)
    _, new = _entries(files, after)
    return [entry.finding for entry in _pair_off(old, new)[1]]


def on_touched_lines(changes: Sequence[Change], found: Findings) -> list[Finding]:
    """The best guess at what is new, when there is nothing to compare the findings with."""
    _, after = _entries([(change.before, change.after) for change in changes], found)
    return [entry.finding for entry in after if entry.touched]


def likeness(finding: Finding) -> tuple[str, ...]:
    """What stays the same about a finding wherever it moves."""
    return finding.rule, _squeezed(_NUMBER.sub("#", finding.message)), finding.identity


def _tally(sources: Iterable[Source | None], found: Findings) -> Counter[Hashable]:
    return Counter(
        (likeness(finding), _flagged(finding, source))
        for source in filter(None, sources)
        for finding in found.get(source, ())
    )


def _against_dormant(
    changes: Sequence[Change], found: Findings, new: list[_Entry]
) -> tuple[list[_Entry], list[_Entry]]:
    """Sets `new` against the first texts' findings that were out of sight just before.

    Those still in sight are left out: they have been paired once, and must not excuse a copy.
    """
    gone, _ = _pair_off(*_entries([(change.first, change.before) for change in changes], found))
    dormant = {entry.finding for entry in gone}
    unpaired = {entry.finding for entry in new}
    first, after = _entries([(change.first, change.after) for change in changes], found)
    return (
        [entry for entry in first if entry.finding in dormant],
        [entry for entry in after if entry.finding in unpaired],
    )


def _behind_a_syntax_error(change: Change, found: Findings) -> Iterator[Finding]:
    """Where no earlier text of a file parsed, nothing shows its untouched lines to be new."""
    earlier = (change.before, change.first)
    if all(text and any(each.is_parse_error for each in found.get(text, ())) for text in earlier):
        _, after = _entries([(change.first, change.after)], found)
        yield from (e.finding for e in after if not e.touched and not e.finding.is_parse_error)


def _pair_off(old: list[_Entry], new: list[_Entry]) -> tuple[list[_Entry], list[_Entry]]:
    """What is left of each side once the pairs are taken out."""
    for key in _PASSES:
        waiting: defaultdict[Hashable, deque[_Entry]] = defaultdict(deque)
        for entry in old:
            waiting[key(entry)].append(entry)
        paired = set()
        for entry in new:
            if twins := waiting.get(key(entry)):
                paired |= {entry, twins.popleft()}
        old = [entry for entry in old if entry not in paired]
        new = [entry for entry in new if entry not in paired]
    return old, new


def _entries(
    files: Sequence[tuple[Source | None, Source | None]], found: Findings
) -> tuple[list[_Entry], list[_Entry]]:
    old: list[_Entry] = []
    new: list[_Entry] = []
    for number, (before, after) in enumerate(files):
        if not any(found.get(source) for source in (before, after) if source):
            continue
        old_regions, new_regions = _regions(before, after)
        if before:
            old += [_entry(f, before, number, old_regions) for f in found.get(before, ())]
        if after:
            new += [_entry(f, after, number, new_regions) for f in found.get(after, ())]
    return old, new


_Region = int | diff.Hunk


def _regions(before: Source | None, after: Source | None) -> tuple[list[_Region], list[_Region]]:
    """For each line of each side: its hunk, or else its index after the change."""
    old = [_squeezed(line) for line in before.lines] if before else []
    new = [_squeezed(line) for line in after.lines] if after else []
    old_regions: list[_Region] = []
    new_regions: list[_Region] = []
    for hunk in [*diff.hunks(old, new), diff.Hunk(range(0), range(len(new), len(new)))]:
        kept = range(len(new_regions), hunk.new.start)
        old_regions += [*kept, *[hunk] * len(hunk.old)]
        new_regions += [*kept, *[hunk] * len(hunk.new)]
    return old_regions, new_regions


def _entry(finding: Finding, source: Source, file: int, regions: list[_Region]) -> _Entry:
    region = regions[max(0, min(finding.span.line, len(regions)) - 1)]
    return _Entry(
        finding,
        kind=likeness(finding),
        flagged=_flagged(finding, source),
        region=(file, region),
        touched=isinstance(region, diff.Hunk),
    )


def _flagged(finding: Finding, source: Source) -> str:
    return _squeezed(finding.span.excerpt(source.lines))


def _squeezed(text: str) -> str:
    return "".join(text.split())
