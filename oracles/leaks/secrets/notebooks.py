"""Decodes a notebook's JSON into its code, keeping a map back to the original offsets."""

import re
from bisect import bisect_right
from dataclasses import dataclass

_STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"'
# A pattern rather than a JSON parser, which gives no offsets and rejects a half-written file.
_ENCODING = re.compile(
    rf"""
      "(?:image/[\w.+-]{{1,20}}|application/pdf)":\s*+(?:{_STRING}|\[(?:\s*+{_STRING},?)*+)
    | \\n",\s*+" | \\["\\/nt] | \\u[0-9a-fA-F]{{4}}
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class View:
    """A decoded text, with the start of each unchanged stretch in it and in the original."""

    text: str
    starts: tuple[int, ...] = (0,)
    original_starts: tuple[int, ...] = (0,)

    def original(self, offset: int) -> int:
        stretch = bisect_right(self.starts, offset) - 1
        return self.original_starts[stretch] + offset - self.starts[stretch]


def decode(raw: str) -> View:
    """Undo the escapes, join the lines of each cell, and drop the images."""
    pieces = []
    starts, original_starts = [0], [0]
    for match in _ENCODING.finditer(raw):
        piece = raw[original_starts[-1] : match.start()] + _character(match[0])
        pieces.append(piece)
        starts.append(starts[-1] + len(piece))
        original_starts.append(match.end())
    pieces.append(raw[original_starts[-1] :])
    return View("".join(pieces), tuple(starts), tuple(original_starts))


def _character(encoded: str) -> str:
    if encoded.startswith(('"', "\\n")):
        return "\n"
    if encoded.startswith("\\u"):
        return chr(int(encoded[2:], 16))
    return "\t" if encoded == "\\t" else encoded[1]
