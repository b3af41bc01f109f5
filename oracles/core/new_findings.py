"""Decides which findings are new.

Findings after a change are paired one to one with findings before it, and the rest are new. So an
old finding stays old when it is shifted, touched, moved, re-indented or renamed, while a second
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
"""Messages quote line numbers and sizes, which can change while the finding stays the same."""


@dataclass(frozen=True, eq=False)
class _Entry:
    finding: Finding
    match_key: tuple[str, ...]
    excerpt: str
    region: Hashable
    """The same on both sides for an unchanged line, and for all the lines of one hunk."""
    touched: bool


_PASSES: tuple[Callable[[_Entry], Hashable], ...] = (
    lambda entry: (entry.match_key, entry.excerpt, entry.region, entry.finding.span.column),
    lambda entry: (entry.match_key, entry.excerpt, entry.region),
    lambda entry: (entry.match_key, entry.excerpt),
    lambda entry: (entry.match_key, entry.region),
)
"""What two findings must share to be paired, from the strongest evidence to the weakest."""


def new_findings(changes: Sequence[Change], found: Findings) -> list[Finding]:
    """Return the findings after `changes` that are in neither the previous nor the first texts."""
    # Nearly every edit leaves the same old findings, and that can be seen without a diff.
    before = _tally((change.before for change in changes), found)
    if _tally((change.after for change in changes), found) <= before:
        return []
    _, new = _pair_off(*_entries([(change.before, change.after) for change in changes], found))
    if new and any(change.first != change.before for change in changes):
        new = _without_restored(changes, found, new)
    uncertain: set[Finding] = set()
    for change in changes:
        uncertain.update(_hidden_by_parse_error(change, found))
    return [entry.finding for entry in new if entry.finding not in uncertain]


def new_in_tree(changes: Sequence[Change], before: Findings, after: Findings) -> list[Finding]:
    """Return the new findings of a whole-project tool, which can differ for an unchanged text."""
    files = [(change.before, change.after) for change in changes]
    old, _ = _entries(files, before)
    _, new = _entries(files, after)
    return [entry.finding for entry in _pair_off(old, new)[1]]


def on_touched_lines(changes: Sequence[Change], found: Findings) -> list[Finding]:
    """Guess which findings are new when there is no baseline: those on changed lines."""
    _, after = _entries([(change.before, change.after) for change in changes], found)
    return [entry.finding for entry in after if entry.touched]


def match_key(finding: Finding) -> tuple[str, ...]:
    """Return the parts of a finding that stay the same when it moves."""
    return finding.rule, _squeezed(_NUMBER.sub("#", finding.message)), finding.identity


def _tally(sources: Iterable[Source | None], found: Findings) -> Counter[Hashable]:
    return Counter(
        (match_key(finding), _squeezed(finding.span.excerpt(source.lines)))
        for source in filter(None, sources)
        for finding in found.get(source, ())
    )


def _without_restored(
    changes: Sequence[Change], found: Findings, new: list[_Entry]
) -> list[_Entry]:
    """Drop the findings that the first texts had, and that were absent just before the change.

    Those that were still present have been paired once already, and must not excuse a copy.
    """
    gone, _ = _pair_off(*_entries([(change.first, change.before) for change in changes], found))
    absent = {entry.finding for entry in gone}
    unpaired = {entry.finding for entry in new}
    first, after = _entries([(change.first, change.after) for change in changes], found)
    first = [entry for entry in first if entry.finding in absent]
    after = [entry for entry in after if entry.finding in unpaired]
    return _pair_off(first, after)[1]


def _hidden_by_parse_error(change: Change, found: Findings) -> Iterator[Finding]:
    """Yield the findings on untouched lines if no earlier text parsed: they may well be old."""
    for source in (change.before, change.first):
        if not source or not any(finding.is_parse_error for finding in found.get(source, ())):
            return
    _, after = _entries([(change.first, change.after)], found)
    for entry in after:
        if not entry.touched and not entry.finding.is_parse_error:
            yield entry.finding


def _pair_off(old: list[_Entry], new: list[_Entry]) -> tuple[list[_Entry], list[_Entry]]:
    """Pair old entries with new ones, and return what is left of each side."""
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
        old += _entries_in(before, found, number, old_regions)
        new += _entries_in(after, found, number, new_regions)
    return old, new


_Region = int | diff.Hunk


def _regions(before: Source | None, after: Source | None) -> tuple[list[_Region], list[_Region]]:
    """Give each line of each side its hunk or, if it is unchanged, its index after the change."""
    old = [_squeezed(line) for line in before.lines] if before else []
    new = [_squeezed(line) for line in after.lines] if after else []
    old_regions: list[_Region] = []
    new_regions: list[_Region] = []
    for hunk in [*diff.hunks(old, new), diff.Hunk(range(0), range(len(new), len(new)))]:
        kept = range(len(new_regions), hunk.new.start)
        old_regions += [*kept, *[hunk] * len(hunk.old)]
        new_regions += [*kept, *[hunk] * len(hunk.new)]
    return old_regions, new_regions


def _entries_in(
    source: Source | None, found: Findings, file_number: int, regions: list[_Region]
) -> Iterator[_Entry]:
    if source is None:
        return
    for finding in found.get(source, ()):
        region = regions[max(0, min(finding.span.line, len(regions)) - 1)]
        excerpt = _squeezed(finding.span.excerpt(source.lines))
        touched = isinstance(region, diff.Hunk)
        yield _Entry(finding, match_key(finding), excerpt, (file_number, region), touched)


def _squeezed(text: str) -> str:
    return "".join(text.split())
