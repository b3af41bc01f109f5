"""A line diff that stays quick on large files.

`difflib` alone takes minutes on a few thousand repetitive lines. So, as in patience diff, lines
that occur once on each side split the work, and `difflib` only sees the small gaps between them.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import takewhile

_LARGEST_GAP = 250_000
"""Old lines times new lines. A larger gap without any unique line counts as replaced."""
_MAX_PASSES = 20
"""Caps the passes over the text: in the worst case, each pass finds only one more anchor."""


@dataclass(frozen=True)
class Hunk:
    """Lines `old` became lines `new`, as indexes from 0. One of the two may be empty."""

    old: range
    new: range


def unchanged(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Map the index of each surviving line of `old` to its index in `new`, in order."""
    pairs: list[tuple[int, int]] = []
    gaps = [Hunk(range(len(old)), range(len(new)))]
    effort = _MAX_PASSES * (len(old) + len(new))
    while gaps:
        gap = _trim(old, new, gaps.pop(), pairs)
        if not gap.old or not gap.new:
            continue
        effort -= len(gap.old) + len(gap.new)
        if effort > 0 and (anchors := _anchors(old, new, gap)):
            pairs += anchors
            gaps += _between(anchors, gap)
        elif len(gap.old) * len(gap.new) <= _LARGEST_GAP:
            pairs += _matches(old, new, gap)
    return dict(sorted(pairs))


def hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    return _between(list(unchanged(old, new).items()), Hunk(range(len(old)), range(len(new))))


def _trim(old: Sequence[str], new: Sequence[str], gap: Hunk, pairs: list[tuple[int, int]]) -> Hunk:
    """Move the gap's common prefix and suffix to `pairs`, and return the rest of the gap."""

    def is_same(pair: tuple[int, int]) -> bool:
        return old[pair[0]] == new[pair[1]]

    left, right = gap.old, gap.new
    head = list(takewhile(is_same, zip(left, right, strict=False)))
    left, right = left[len(head) :], right[len(head) :]
    tail = list(takewhile(is_same, zip(reversed(left), reversed(right), strict=False)))
    pairs += head + tail
    return Hunk(left[: len(left) - len(tail)], right[: len(right) - len(tail)])


def _anchors(old: Sequence[str], new: Sequence[str], gap: Hunk) -> list[tuple[int, int]]:
    """Find the longest sequence of lines that are unique and in the same order on both sides."""
    in_new = _unique(new, gap.new)
    candidates = [(i, in_new[line]) for line, i in _unique(old, gap.old).items() if line in in_new]

    tails: list[tuple[int, int]] = []
    previous: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in candidates:
        length = bisect_left(tails, pair[1], key=lambda tail: tail[1])
        previous[pair] = tails[length - 1] if length else None
        tails[length : length + 1] = [pair]

    chain = []
    link = tails[-1] if tails else None
    while link:
        chain.append(link)
        link = previous[link]
    return chain[::-1]


def _unique(lines: Sequence[str], within: range) -> dict[str, int]:
    counts = Counter(lines[index] for index in within)
    return {lines[index]: index for index in within if counts[lines[index]] == 1}


def _matches(old: Sequence[str], new: Sequence[str], gap: Hunk) -> list[tuple[int, int]]:
    left, right = [old[i] for i in gap.old], [new[j] for j in gap.new]
    return [
        (gap.old[block.a + step], gap.new[block.b + step])
        for block in SequenceMatcher(None, left, right, autojunk=False).get_matching_blocks()
        for step in range(block.size)
    ]


def _between(pairs: list[tuple[int, int]], within: Hunk) -> list[Hunk]:
    gaps = []
    old_start, new_start = within.old.start, within.new.start
    for i, j in [*pairs, (within.old.stop, within.new.stop)]:
        if i > old_start or j > new_start:
            gaps.append(Hunk(range(old_start, i), range(new_start, j)))
        old_start, new_start = i + 1, j + 1
    return gaps
