"""The cheap look that spares nearly every edit a parse."""

import re
from collections import Counter

_CONTEXT = 300
"""A code can be added to a list that opened some lines above the edit."""


def differences(before: str, after: str, hints: str) -> tuple[bool, bool]:
    """Whether lines with one of `hints` were gained, and whether any were lost."""
    head = _shared(before, after, from_end=False)
    tail = _shared(before[head:], after[head:], from_end=True)
    start = before.rfind("\n", 0, max(0, head - _CONTEXT)) + 1
    old, new = (
        _hinted(text[start : _line_end(text, len(text) - tail + _CONTEXT)], hints)
        for text in (before, after)
    )
    return bool(new - old), bool(old - new)


def _shared(left: str, right: str, *, from_end: bool) -> int:
    """How many characters they start or end with alike. Comparing slices beats a loop by far."""
    low, high = 0, min(len(left), len(right))
    while low < high:
        middle = (low + high + 1) // 2
        part = slice(-middle, -low or None) if from_end else slice(low, middle)
        low, high = (middle, high) if left[part] == right[part] else (low, middle - 1)
    return low


def _line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


def _hinted(text: str, hints: str) -> Counter[str]:
    text = text.lower()
    pattern = re.compile(hints)
    lines: Counter[str] = Counter()
    end = 0
    while match := pattern.search(text, end):
        start, end = text.rfind("\n", 0, match.start()) + 1, _line_end(text, match.end())
        lines[text[start:end]] += 1
    return lines
