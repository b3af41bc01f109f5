"""Reads the JSON of a notebook as the code in it, and finds the way back."""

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
    """A decoded text, with the offsets at which it and its original fall back into step."""

    text: str
    starts: tuple[int, ...] = (0,)
    original_starts: tuple[int, ...] = (0,)

    def original(self, offset: int) -> int:
        stretch = bisect_right(self.starts, offset) - 1
        return self.original_starts[stretch] + offset - self.starts[stretch]


def decode(raw: str) -> View:
    """Undoes the escapes, joins the lines of each cell, and leaves out the images."""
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
