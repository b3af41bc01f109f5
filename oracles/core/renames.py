"""Finds the names that a change has renamed, in any language."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from oracles.core.change import Source

WORD = re.compile(r"\w+")
_QUALIFIED = re.compile(r"(\w+)(?:\.|::|/)?")
_DEFINED = re.compile(
    r"\b(?:def|class|function|fn|func(?: \(.*?\))?|struct|enum|trait|interface|type) +(\w+)"
)
_LONGEST_LINE = 300

Sides = Sequence[tuple[Source | None, Source | None]]
"""Each file's text before and after."""


def names(files: Sides, flagged: Collection[str] = ()) -> frozenset[str]:
    """Return the old and the new names: the words by which alone two lines or two paths differ.

    A `flagged` line counts only for a name that it defines. Otherwise one typo in place of another
    would be a rename.
    """
    changed = [(before, after) for before, after in files if before != after]
    old, new = (
        [side for side in sides if side] for sides in zip(*changed, (None, None), strict=True)
    )
    old_lines, new_lines = _lines(old), _lines(new)
    removed, added = (
        _blanked(old_lines - new_lines, flagged),
        _blanked(new_lines - old_lines, flagged),
    )
    found: set[str] = set()
    for shape in removed.keys() & added.keys():
        found |= removed[shape] | added[shape]
    old_paths, new_paths = {side.path for side in old}, {side.path for side in new}
    if old_paths - new_paths and new_paths - old_paths:
        found |= _words(old_paths - new_paths) ^ _words(new_paths - old_paths)
    return frozenset(found)


def without(renamed: Collection[str], text: str) -> str:
    """Remove the `renamed` words and all qualifiers' dots, so `a.b.C` can equal `a.new.b.C`."""
    return _QUALIFIED.sub(lambda word: "" if word[1] in renamed else word[1], text)


def _lines(sources: Iterable[Source]) -> set[str]:
    return {
        line.strip() for source in sources for line in source.lines if len(line) < _LONGEST_LINE
    }


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in WORD.findall(text)}


def _blanked(lines: Iterable[str], flagged: Collection[str]) -> dict[tuple[str, ...], set[str]]:
    """Map each line with one of its words left blank to the words that fill the blank."""
    fillers: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    for line in lines:
        pieces = re.split(r"(\w+)", line)
        for word in set(_DEFINED.findall(line) if line in flagged else pieces[1::2]):
            fillers[tuple("\0" if piece == word else piece for piece in pieces)].add(word)
    return fillers
