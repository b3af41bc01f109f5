"""Decides which findings are new.

Findings after a change are paired one to one with findings before it, and the rest are new. So an
old finding stays old when it is shifted, touched, moved, re-indented, renamed or given a hint. A
second copy of it is new, as is its like in other code, and a break on a line that was not touched.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice

from oracles.core import diff, renames, surroundings
from oracles.core.change import Change, Source
from oracles.core.finding import Finding
from oracles.core.renames import Sides
from oracles.core.span import Span
from oracles.core.surroundings import squeezed

Findings = Mapping[Source, Sequence[Finding]]
"""What one oracle found in each text. A text that is absent has no findings."""

_NUMBER = re.compile(r"\b\d+\b")
"""Messages quote line numbers and sizes, which can change while the finding stays the same."""
_END_OF_CLAUSE = re.compile(r"[.;](?:\s|$)| \(")
"""Hints come after the first clause: `; maybe "x"?`, `. Did you mean 'x'?`, ` (but have X)`."""

_Region = int | diff.Hunk
"""The same on both sides for an unchanged line, and for all the lines of one hunk."""


@dataclass(frozen=True)
class _Side:
    """A file before or after the change."""

    file: int
    lines: list[str]
    regions: list[_Region]

    @cached_property
    def headers(self) -> list[tuple[int, ...]]:
        return surroundings.headers(self.lines)


@dataclass(frozen=True, eq=False)
class _Entry:
    finding: Finding
    side: _Side
    renamed: frozenset[str] = frozenset()
    """The words to overlook."""

    def plain(self, text: str) -> str:
        return squeezed(renames.without(self.renamed, text) if self.renamed else text)

    @property
    def index(self) -> int:
        return max(0, min(self.finding.span.line, len(self.side.lines)) - 1)

    @cached_property
    def kind(self) -> Hashable:
        finding = self.finding
        return finding.rule, self.plain(_NUMBER.sub("#", finding.message)), finding.identity

    @cached_property
    def excerpt(self) -> str:
        return self.plain(self.finding.span.excerpt(self.side.lines))

    @property
    def place(self) -> Hashable:
        return self.side.file, self.side.regions[self.index]

    @property
    def touched(self) -> bool:
        return isinstance(self.side.regions[self.index], diff.Hunk)

    @cached_property
    def words(self) -> set[str]:
        return set(renames.WORD.findall(self.side.lines[self.index])) - self.renamed

    @cached_property
    def scopes(self) -> list[_Region]:
        """The regions of the headers of its class, function and so on."""
        return [self.side.regions[index] for index in self.side.headers[self.index]]


def _place(entry: _Entry) -> Hashable:
    return entry.kind, entry.place


def _text_and_place(entry: _Entry) -> Hashable:
    return entry.kind, entry.excerpt, entry.place


def _column(entry: _Entry) -> Hashable:
    return _text_and_place(entry), entry.finding.span.column


def _claim_and_place(entry: _Entry) -> Hashable:
    # Without the rule, since tsc has another code for an error that comes with a suggestion.
    finding = entry.finding
    claim = entry.plain(_END_OF_CLAUSE.split(finding.message)[0])
    has_place = finding.span != Span.at(1)
    return (claim, finding.identity, entry.excerpt, entry.place) if has_place else None


def _scope(entry: _Entry) -> Hashable:
    return entry.kind, entry.excerpt, entry.side.file, *entry.scopes[-1:]


def _moved_headers(entry: _Entry) -> Hashable:
    headers = (entry.plain(entry.side.lines[index]) for index in entry.side.headers[entry.index])
    return (entry.kind, entry.excerpt, *headers) if entry.touched else None


def _neighbours(step: int, entry: _Entry) -> Hashable:
    lines = surroundings.outwards(entry.side.lines, entry.index, step)
    stretch = surroundings.stretch(map(entry.plain, lines))
    return (entry.kind, entry.excerpt, stretch) if stretch else None


def _identity(entry: _Entry) -> Hashable:
    return (entry.kind, entry.excerpt) if entry.finding.identity else None


def _share_scope(old: _Entry, new: _Entry) -> bool:
    """Say whether both are in one function: a diff may align two functions' `return None`."""
    was, now = old.scopes, new.scopes
    return not (was and now) or was[-1] in now or now[-1] in was


def _share_line(old: _Entry, new: _Entry) -> bool:
    """Say whether it is the same line, though it may have been split, joined or commented on."""
    return old.words <= new.words or new.words <= old.words


@dataclass(frozen=True)
class _Pass:
    key: Callable[[_Entry], Hashable]
    """What two findings must share to be paired. `None` leaves an entry out."""
    confirms: Callable[[_Entry, _Entry], bool] = lambda old, new: True


_PASSES = (
    _Pass(_column, _share_scope),
    _Pass(_text_and_place, _share_scope),
    _Pass(partial(_neighbours, 1)),
    _Pass(partial(_neighbours, -1)),
    _Pass(_scope, _share_line),
    _Pass(_moved_headers, _share_line),
    _Pass(_identity),
    _Pass(_place, _share_scope),
    _Pass(_claim_and_place, _share_scope),
)
"""From the strongest evidence to the weakest."""
_MOST_TWINS = 200
"""Bounds the comparisons for one finding, in a file with thousands of its kind."""


def new_findings(changes: Sequence[Change], found: Findings) -> list[Finding]:
    """Return the findings after `changes` that are in neither the previous nor the first texts."""
    # Nearly every edit leaves the same old findings, and that can be seen without a diff.
    before = _tally((change.before for change in changes), found)
    if _tally((change.after for change in changes), found) <= before:
        return []
    files = [(change.before, change.after) for change in changes]
    _, new = _unpaired(*_entries(files, found), files)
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
    return [entry.finding for entry in _unpaired(old, new, files)[1]]


def on_touched_lines(changes: Sequence[Change], found: Findings) -> list[Finding]:
    """Guess which findings are new when there is no baseline: those on changed lines."""
    _, after = _entries([(change.before, change.after) for change in changes], found)
    return [entry.finding for entry in after if entry.touched]


def match_key(finding: Finding) -> tuple[str, ...]:
    """Return the parts of a finding that stay the same when it moves."""
    return finding.rule, squeezed(_NUMBER.sub("#", finding.message)), finding.identity


def _tally(sources: Iterable[Source | None], found: Findings) -> Counter[Hashable]:
    """Count the findings by their file, their column, their lines and the three above those."""
    tally: Counter[Hashable] = Counter()
    for source in filter(None, sources):
        for finding in found.get(source, ()):
            span = finding.span
            lines = source.lines[max(0, span.line - 4) : span.end_line]
            tally[match_key(finding), source.path, span.column, *lines] += 1
    return tally


def _without_restored(
    changes: Sequence[Change], found: Findings, new: list[_Entry]
) -> list[_Entry]:
    """Drop the findings that the first texts had, and that were absent just before the change.

    Those that were still present have been paired once already, and must not excuse a copy.
    """
    earlier = [(change.first, change.before) for change in changes]
    absent = {entry.finding for entry in _unpaired(*_entries(earlier, found), earlier)[0]}
    unpaired = {entry.finding for entry in new}
    files = [(change.first, change.after) for change in changes]
    first, after = _entries(files, found)
    first = [entry for entry in first if entry.finding in absent]
    after = [entry for entry in after if entry.finding in unpaired]
    return _unpaired(first, after, files)[1]


def _hidden_by_parse_error(change: Change, found: Findings) -> Iterator[Finding]:
    """Yield the findings on untouched lines if no earlier text parsed: they may well be old."""
    for source in (change.before, change.first):
        if not source or not any(finding.is_parse_error for finding in found.get(source, ())):
            return
    _, after = _entries([(change.first, change.after)], found)
    for entry in after:
        if not entry.touched and not entry.finding.is_parse_error:
            yield entry.finding


def _unpaired(
    old: list[_Entry], new: list[_Entry], files: Sides
) -> tuple[list[_Entry], list[_Entry]]:
    """Pair old entries with new ones, and return what is left of each side."""
    old, new = _pair_off(old, new)
    if not (old and new):
        return old, new
    flagged = {entry.side.lines[entry.index].strip() for entry in (*old, *new)}
    if renamed := renames.names(files, flagged):
        old, new = ([replace(entry, renamed=renamed) for entry in side] for side in (old, new))
        return _pair_off(old, new)
    return old, new


def _pair_off(old: list[_Entry], new: list[_Entry]) -> tuple[list[_Entry], list[_Entry]]:
    for evidence in _PASSES:
        if not (old and new):
            break
        waiting: defaultdict[Hashable, deque[_Entry]] = defaultdict(deque)
        for entry in old:
            waiting[evidence.key(entry)].append(entry)
        waiting.pop(None, None)
        paired = set()
        for entry in new:
            twins = waiting.get(evidence.key(entry), deque())
            for twin in islice(twins, _MOST_TWINS):
                if evidence.confirms(twin, entry):
                    twins.remove(twin)
                    paired |= {entry, twin}
                    break
        old = [entry for entry in old if entry not in paired]
        new = [entry for entry in new if entry not in paired]
    return old, new


def _entries(files: Sides, found: Findings) -> tuple[list[_Entry], list[_Entry]]:
    old: list[_Entry] = []
    new: list[_Entry] = []
    for number, sources in enumerate(files):
        if not any(found.get(source) for source in sources if source):
            continue
        for entries, source, regions in zip((old, new), sources, _regions(*sources), strict=True):
            if source:
                side = _Side(number, source.lines, regions)
                entries += [_Entry(finding, side) for finding in found.get(source, ())]
    return old, new


def _regions(before: Source | None, after: Source | None) -> tuple[list[_Region], list[_Region]]:
    """Give each line of each side its hunk or, if it is unchanged, its index after the change."""
    old = [squeezed(line) for line in before.lines] if before else []
    new = [squeezed(line) for line in after.lines] if after else []
    old_regions: list[_Region] = []
    new_regions: list[_Region] = []
    for hunk in [*diff.hunks(old, new), diff.Hunk(range(0), range(len(new), len(new)))]:
        kept = range(len(new_regions), hunk.new.start)
        old_regions += [*kept, *[hunk] * len(hunk.old)]
        new_regions += [*kept, *[hunk] * len(hunk.new)]
    return old_regions, new_regions
