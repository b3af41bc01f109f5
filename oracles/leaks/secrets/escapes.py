"""Decodes the escapes in a text, keeping a map back to the original offsets."""

import html
import re
from bisect import bisect_right
from dataclasses import dataclass

_STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"'
ESCAPES = re.compile(
    r"""
      \\ (?: / | \\?u[0-9a-fA-F]{4} | u\{[0-9a-fA-F]{1,5}\} | U000[0-9a-fA-F]{5} )
    | &\#?\w{2,8};
    """,
    re.VERBOSE,
)
"""The ways to spell a character in JSON, YAML, TOML, properties, XML and most code."""
# A pattern rather than a JSON parser, which gives no offsets and rejects a half-written file.
NOTEBOOK = re.compile(
    rf"""
      "(?:image/[\w.+-]{{1,20}}|application/pdf)":\s*+(?:{_STRING}|\[(?:\s*+{_STRING},?)*+)
    | \\n",\s*+" | \\["\\/nt] | \\u[0-9a-fA-F]{{4}}
    """,
    re.VERBOSE,
)
"""The escapes of a notebook, the breaks between a cell's lines, and its images."""


@dataclass(frozen=True)
class View:
    """A decoded text, with the start of each unchanged stretch in it and in the original."""

    text: str
    starts: tuple[int, ...] = (0,)
    original_starts: tuple[int, ...] = (0,)

    def original(self, offset: int) -> int:
        stretch = bisect_right(self.starts, offset) - 1
        return self.original_starts[stretch] + offset - self.starts[stretch]


def decode(raw: str, encoding: re.Pattern[str]) -> View:
    pieces = []
    starts, original_starts = [0], [0]
    for match in encoding.finditer(raw):
        piece = raw[original_starts[-1] : match.start()] + _character(match[0])
        pieces.append(piece)
        starts.append(starts[-1] + len(piece))
        original_starts.append(match.end())
    pieces.append(raw[original_starts[-1] :])
    return View("".join(pieces), tuple(starts), tuple(original_starts))


def _character(encoded: str) -> str:
    if encoded.startswith(('"', "\\n")):
        return "\n"
    if encoded.startswith("&"):
        return html.unescape(encoded)
    if "u" in encoded.lower():
        return chr(int(encoded.strip("\\uU{}"), 16))
    return "\t" if encoded == "\\t" else encoded[1]
