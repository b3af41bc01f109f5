"""Finds the documentation inside a source file, where examples show made-up credentials.

A plain comment is not documentation: a line that was commented out often holds a real one.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator

_LINE_SIZE = 120
_TRIPLE_QUOTE = re.compile("\"\"\"|'''")
# A docstring opens a module or follows a signature; any other long string is data.
_BEFORE_DOCSTRING = re.compile(r"(?:\A(?:#.*\n|\n)*|[\w)\]]:(?: +#.*)?\n\s*|@(?:module)?doc )r?\Z")
_DOCUMENTING_LINE = re.compile(
    r"^\s*(?:\*|>>>|///|//!) |(?<![\w./@-])(?:[Ee]xamples?:? |e\.g\.|looks? like)"
)


def is_documentation(text: str, offset: int, edges: list[int]) -> bool:
    """Check whether `offset` is in a docstring, a doc comment or a labelled example."""
    line = text[max(0, offset - _LINE_SIZE) : offset].rpartition("\n")[2]
    return bisect_right(edges, offset) % 2 == 1 or _DOCUMENTING_LINE.search(line) is not None


def docstring_edges(text: str) -> Iterator[int]:
    """Yield the start and then the end of each docstring."""
    position = 0
    while opening := _TRIPLE_QUOTE.search(text, position):
        closing = text.find(opening[0], opening.end())
        if closing < 0:
            return
        start = opening.start()
        if _BEFORE_DOCSTRING.search(text, max(position, start - _LINE_SIZE), start):
            yield from (start, closing)
        position = closing + len(opening[0])
