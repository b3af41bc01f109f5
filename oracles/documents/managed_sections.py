"""Managed sections: the parts of a note that hold the marker, and that tools may rewrite."""

import re
from bisect import bisect_right
from collections import defaultdict, deque
from dataclasses import dataclass

from oracles.documents.document import Document
from oracles.documents.markdown import without_code_spans

MARKER = "<!-- oracles: managed -->"

_MARKER = re.compile(r"<!--\s*oracles\s*:\s*managed\s*-->", re.IGNORECASE)


@dataclass(frozen=True)
class Region:
    heading: str
    lines: range
    """The lines below the heading, subsections included."""


def is_marked(line: str) -> bool:
    return bool(_MARKER.search(line) and _MARKER.search(without_code_spans(line)))


def regions(note: Document) -> list[Region]:
    if not _MARKER.search(note.text):
        return []
    sections = note.outline.sections
    titles = sum(section.level == 1 for section in sections)
    found: list[Region] = []
    for index, line in enumerate(note.prose):
        if not is_marked(line) or (found and index in found[-1].lines):
            continue
        following = bisect_right(sections, index, key=lambda section: section.start)
        parent = sections[following - 1] if following else None
        if parent and (parent.level > 1 or titles > 1):
            end = parent.end
        else:
            # A marker below the title does not make the whole note managed.
            end = sections[following].start if following < len(sections) else len(note.lines)
        start = parent.body if parent else note.front.length
        found.append(Region(parent.heading if parent else "", range(start, end)))
    return found


def _protected_lines(note: Document) -> list[tuple[int, str]]:
    """Return the lines that tools must not change, each with its index."""
    managed = {at for region in regions(note) for at in region.lines}
    protected = [
        (at, MARKER if at in managed else line)
        for at, line in enumerate(note.lines)
        if at not in managed or is_marked(note.prose[at])
    ]
    while protected and not protected[-1][1]:
        protected.pop()
    return protected


def first_unmanaged_change(old: Document, new: Document) -> int | None:
    """Return the first line of `new`, from 1, that changed outside the managed sections."""
    old_lines, new_lines = _protected_lines(old), _protected_lines(new)
    for (_, before), (at, after) in zip(old_lines, new_lines, strict=False):
        if before != after:
            return at + 1
    if len(old_lines) == len(new_lines):
        return None
    return new_lines[len(old_lines)][0] + 1 if len(new_lines) > len(old_lines) else len(new.lines)


def merge(old: Document, new: Document) -> str:
    """Copy each managed section of `new` into `old`, unless that would change protected lines."""
    incoming: defaultdict[str, deque[Region]] = defaultdict(deque)
    for region in regions(new):
        incoming[region.heading].append(region)
    pairs = []
    for region in regions(old):
        if incoming[region.heading]:
            pairs.append((region.lines, incoming[region.heading].popleft().lines))
    pairs.reverse()  # Replace from the bottom up, so that line numbers stay valid.

    def apply(replacements: list[tuple[range, range]]) -> Document:
        lines = list(old.lines)
        for target, source in replacements:
            lines[target.start : target.stop] = new.lines[source.start : source.stop]
        return Document(old.path, "\n".join(lines))

    # Each attempt parses the whole note, and the first one nearly always succeeds.
    merged = apply(pairs)
    if first_unmanaged_change(old, merged) is None:
        return merged.text
    allowed: list[tuple[range, range]] = []
    for pair in pairs:
        if first_unmanaged_change(old, apply([*allowed, pair])) is None:
            allowed.append(pair)
    return apply(allowed).text
