"""Finds personal data in a text: e-mail addresses, cards, IBANs, SSNs, NIRs and phones."""

import re

from oracles.leaks.file_kinds import is_machine_written, is_sample
from oracles.leaks.leak import Leak, merge_ranges
from oracles.leaks.pii import emails, labels, numbers, presidio
from oracles.leaks.pii.labels import Candidate, Kind

# The escapes of string literals and notebooks, and the colour codes of a notebook's tracebacks.
_ESCAPE = re.compile(r"\\(?:u001b\[[0-9;]{0,20}m|u00(?:3[ce]|2[27]|a0)|[nrt\\]|(?=\"))")
# French typography groups digits with these.
_FIXED_SPACES = ("\N{NO-BREAK SPACE}", "\N{NARROW NO-BREAK SPACE}")


def find(text: str, path: str) -> list[Leak]:
    """Find the personal data in a file, in order. Load presidio only if there is a candidate."""
    text = _blank_escapes(text)
    may_block = not is_sample(path)
    leaks: list[Leak] = []
    # Of overlapping readings the longest wins: an IBAN's digits may pass for a card.
    for candidate in sorted(_candidates(text, path), key=lambda hit: (hit.start, -hit.end)):
        kind, start, end = candidate.kind, candidate.start, candidate.end
        overlaps = leaks and start < leaks[-1].end
        if not overlaps and presidio.confirms(kind, text[start:end]):
            blocks = (
                may_block and candidate.blocks and not labels.is_explained_away(candidate, text)
            )
            leaks.append(Leak(kind.rule, kind.wording, start, end, blocks))
    return leaks


def needs_presidio(text: str, path: str) -> bool:
    """Check whether `find` would have to load presidio for this file."""
    return bool(_candidates(_blank_escapes(text), path))


def spans(text: str) -> list[tuple[int, int]]:
    """Return the sorted, merged ranges to mask in a message or a few lines, without presidio."""
    text = _blank_escapes(text)
    found = _by_shape(text)
    mentioned = labels.mentioned_in(text) if found else set()
    ranges = []
    for candidate in found:
        # A quoted line may have lost its label, so check digits or grouping are enough to mask it.
        has_check_digits = candidate.kind not in {Kind.SSN, Kind.PHONE}
        is_grouped = not text[candidate.start : candidate.end].isdigit()
        if has_check_digits or is_grouped or candidate.kind in mentioned:
            ranges.append((candidate.start, candidate.end))
    return merge_ranges(ranges)


def _candidates(text: str, path: str) -> list[Candidate]:
    if is_machine_written(path, text):
        return []
    return [found for found in _by_shape(text) if _fits_context(found, text, path)]


def _fits_context(candidate: Candidate, text: str, path: str) -> bool:
    if candidate.kind is Kind.EMAIL:
        if emails.is_credits_file(path) or emails.is_signature(text, candidate.start):
            return False
        return not candidate.needs_label or labels.names_a_person(candidate, text)
    return not candidate.needs_label or labels.is_labelled(candidate, text, path)


def _blank_escapes(text: str) -> str:
    """Replace escapes with spaces, keeping every offset, so that `\\n` joins no word."""
    for space in _FIXED_SPACES:
        text = text.replace(space, " ")
    return _ESCAPE.sub(lambda escape: " " * len(escape.group()), text)


def _by_shape(text: str) -> list[Candidate]:
    return [*emails.candidates(text), *numbers.ibans(text), *numbers.candidates(text)]
