"""The sections of a note that a machine may write: those that hold the marker."""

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
    """Below the heading, with any subsections."""


def is_marked(line: str) -> bool:
    return bool(_MARKER.search(line) and _MARKER.search(without_code_spans(line)))


def regions(note: Document) -> list[Region]:
    if not _MARKER.search(note.text):
        return []
    sections = note.outline.sections
    titles = sum(section.level == 1 for section in sections)
    found: list[Region] = []
    for at, line in enumerate(note.prose):
        if not is_marked(line) or (found and at in found[-1].lines):
            continue
        following = bisect_right(sections, at, key=lambda each: each.start)
        holder = sections[following - 1] if following else None
        if holder and (holder.level > 1 or titles > 1):
            end = holder.end
        else:
            # A marker below the title does not give away the whole note.
            end = sections[following].start if following < len(sections) else len(note.lines)
        start = holder.body if holder else note.front.length
        found.append(Region(holder.heading if holder else "", range(start, end)))
    return found


def fixed_part(note: Document) -> list[tuple[int, str]]:
    """All that a machine must leave as it is, with each line's index."""
    free = {at for region in regions(note) for at in region.lines}
    fixed = [
        (at, MARKER if at in free else line)
        for at, line in enumerate(note.lines)
        if at not in free or is_marked(note.prose[at])
    ]
    while fixed and not fixed[-1][1]:
        fixed.pop()
    return fixed


def first_unmanaged_change(old: Document, new: Document) -> int | None:
    """The first line of `new`, from 1, where more than a managed section has changed."""
    was, now = fixed_part(old), fixed_part(new)
    for (_, before), (at, after) in zip(was, now, strict=False):
        if before != after:
            return at + 1
    if len(was) == len(now):
        return None
    return now[len(was)][0] + 1 if len(now) > len(was) else len(new.lines)


def merged(old: Document, new: Document) -> str:
    """`old`, with each of its managed sections as `new` has it, where that is allowed."""
    offered: defaultdict[str, deque[Region]] = defaultdict(deque)
    for region in regions(new):
        offered[region.heading].append(region)
    pairs = [(own, offered[own.heading].popleft()) for own in regions(old) if offered[own.heading]]

    def with_each(taken: list[tuple[Region, Region]]) -> Document:
        lines = list(old.lines)
        for own, theirs in taken:
            body = new.lines[theirs.lines.start : theirs.lines.stop]
            lines[own.lines.start : own.lines.stop] = body
        return Document(old.path, "\n".join(lines))

    # Each try parses the whole note, and nearly always the first one does.
    if first_unmanaged_change(old, everything := with_each(pairs[::-1])) is None:
        return everything.text
    allowed: list[tuple[Region, Region]] = []
    for pair in reversed(pairs):
        if first_unmanaged_change(old, with_each([*allowed, pair])) is None:
            allowed.append(pair)
    return with_each(allowed).text
