"""Finds a line again in a later text, without keeping anything from which it could be read."""

import zlib
from collections.abc import Sequence

_LONGEST = 24
_HASH_MASK = 0xFFFF
"""Enough to tell the lines of a file apart, and too little to confirm a guess at a password."""


def of(lines: Sequence[str], number: int) -> str:
    """It holds when the line is moved, re-indented or added to at its end."""
    return _anchor("".join(lines[number - 1 : number]), _LONGEST)


def find(anchor: str, lines: Sequence[str]) -> list[int]:
    """The numbers of the lines that it fits."""
    length = int(anchor.partition(":")[0])
    numbered = enumerate(lines, start=1)
    return [number for number, line in numbered if _anchor(line, length or _LONGEST) == anchor]


def _anchor(line: str, length: int) -> str:
    start = "".join(line.split())[:length]
    return f"{len(start)}:{zlib.crc32(start.encode(errors='replace')) & _HASH_MASK}"
