"""A cheap text scan that lets nearly every edit skip parsing."""

import re
from collections import Counter

_CONTEXT = 300
"""A code can be added to a list that opened some lines above the edit."""


def differences(before: str, after: str, hints: str) -> tuple[bool, bool]:
    """Return whether lines that match `hints` were added, and whether any were removed."""
    head = _common_length(before, after, from_end=False)
    tail = _common_length(before[head:], after[head:], from_end=True)
    start = before.rfind("\n", 0, max(0, head - _CONTEXT)) + 1
    old, new = (
        _matching_lines(text[start : _line_end(text, len(text) - tail + _CONTEXT)], hints)
        for text in (before, after)
    )
    return bool(new - old), bool(old - new)


def _common_length(left: str, right: str, *, from_end: bool) -> int:
    """Measure the common prefix or suffix. Bisecting with slices is far faster than a loop."""
    low, high = 0, min(len(left), len(right))
    while low < high:
        middle = (low + high + 1) // 2
        part = slice(-middle, -low or None) if from_end else slice(low, middle)
        low, high = (middle, high) if left[part] == right[part] else (low, middle - 1)
    return low


def _line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


def _matching_lines(text: str, hints: str) -> Counter[str]:
    text = text.lower()
    pattern = re.compile(hints)
    lines: Counter[str] = Counter()
    end = 0
    while match := pattern.search(text, end):
        start, end = text.rfind("\n", 0, match.start()) + 1, _line_end(text, match.end())
        lines[text[start:end]] += 1
    return lines
