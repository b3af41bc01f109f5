"""Finds everything in a text that is shaped like personal data, without presidio."""

import re

from oracles.leaks.leak import merge_ranges
from oracles.leaks.pii import emails, ibans, labels, numbers
from oracles.leaks.pii.candidate import Candidate, Kind

# The escapes of string literals and notebooks, and the colour codes of a notebook's tracebacks.
_ESCAPE = re.compile(r"\\(?:u001b\[[0-9;]{0,20}m|u00(?:3[ce]|2[27]|a0)|[nrt\\]|(?=\"))")
# French typography groups digits with these.
_FIXED_SPACES = ("\N{NO-BREAK SPACE}", "\N{NARROW NO-BREAK SPACE}")


def blank_escapes(text: str) -> str:
    """Replace escapes with spaces, keeping every offset, so that `\\n` joins no word."""
    for space in _FIXED_SPACES:
        text = text.replace(space, " ")
    return _ESCAPE.sub(lambda escape: " " * len(escape.group()), text)


def candidates(plain_text: str) -> list[Candidate]:
    return [
        *emails.candidates(plain_text),
        *ibans.candidates(plain_text),
        *numbers.candidates(plain_text),
    ]


def spans(text: str) -> list[tuple[int, int]]:
    """Return the sorted, merged ranges to mask in a message or a few source lines."""
    text = blank_escapes(text)
    found = candidates(text)
    mentioned = labels.mentioned_in(text) if found else set()
    ranges = []
    for candidate in found:
        # A quoted line may have lost its label, so check digits or grouping are enough to mask it.
        has_check_digits = candidate.kind not in {Kind.SSN, Kind.PHONE}
        is_grouped = not text[candidate.start : candidate.end].isdigit()
        if has_check_digits or is_grouped or candidate.kind in mentioned:
            ranges.append((candidate.start, candidate.end))
    return merge_ranges(ranges)
