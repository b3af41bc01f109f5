"""Everything in a text that is shaped like personal data. Nothing here needs presidio."""

import re
from collections.abc import Iterable

from oracles.leaks.leak import merge_ranges
from oracles.leaks.pii import emails, ibans, labels, numbers
from oracles.leaks.pii.candidate import Candidate, Kind

# The escapes of string literals and notebooks, and the colour codes of a notebook's tracebacks.
_ESCAPE = re.compile(r"\\(?:u001b\[[0-9;]{0,20}m|u00(?:3[ce]|2[27]|a0)|[nrt\\]|(?=\"))")
# French typography groups digits with these.
_FIXED_SPACES = ("\N{NO-BREAK SPACE}", "\N{NARROW NO-BREAK SPACE}")


def plain(text: str) -> str:
    """The text with its escapes blanked and every offset kept, so that `\\n` joins no word."""
    for space in _FIXED_SPACES:
        text = text.replace(space, " ")
    return _ESCAPE.sub(lambda escape: " " * len(escape.group()), text)


def candidates(plain_text: str) -> list[Candidate]:
    return [
        *emails.candidates(plain_text),
        *ibans.candidates(plain_text),
        *numbers.candidates(plain_text),
    ]


def without_overlaps(found: Iterable[Candidate]) -> list[Candidate]:
    """In order of place, keeping the longest reading: an IBAN's digits may pass for a card."""
    kept: list[Candidate] = []
    for candidate in sorted(found, key=lambda candidate: (candidate.start, -candidate.end)):
        if not kept or kept[-1].end <= candidate.start:
            kept.append(candidate)
    return kept


def spans(text: str) -> list[tuple[int, int]]:
    """What to mask in a message or a few source lines: sorted, and never overlapping."""
    text = plain(text)
    found = candidates(text)
    mentioned = labels.mentioned_in(text) if found else set()
    return merge_ranges(
        (candidate.start, candidate.end)
        for candidate in found
        if candidate.kind in mentioned or not _may_be_any_number(candidate, text)
    )


def _may_be_any_number(candidate: Candidate, text: str) -> bool:
    # A quoted line may have lost its label, so check digits or grouping are enough to mask it.
    lacks_check_digits = candidate.kind in {Kind.SSN, Kind.PHONE}
    return lacks_check_digits and text[candidate.start : candidate.end].isdigit()
