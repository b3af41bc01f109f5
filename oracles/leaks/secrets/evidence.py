"""Rates how likely a value is to be a secret, once its context says that it is a credential."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from oracles.leaks.secrets.entropy import looks_random, wordiness
from oracles.leaks.secrets.placeholders import decode_base64, is_harmless, is_stock_password

_SHORTEST_PASSWORD = 8
_SHORTEST_GENERATED = 12
_CLASSES = tuple(map(re.compile, ("[a-z]", "[A-Z]", "[0-9]", r"[^\w./:-]")))
_PART = re.compile(r"[A-Za-z0-9+]{20,}")
_SEPARATORS = re.compile(r"[_./:,=-]")
_KEYWORD = re.compile(r"[Kk]ey|KEY|[Aa]uth|AUTH|[Tt]oken|TOKEN|[Cc]ert|[Cc]red")
_ALGORITHM = re.compile(r"(?:[A-Z]{1,8}\d{0,4}[A-Z]{0,5}[+-])+[A-Z]{1,6}\d{0,4}[A-Z]{0,5}")
_WEB_TOKEN = re.compile(r"eyJ[\w=-]+\.")


class Evidence(Enum):
    """How sure a detector is. `secrets.find` turns this into a severity."""

    FORMAT = auto()
    """A provider's own format: blocks wherever it is."""
    LIKELY = auto()
    """A heuristic: blocks, except in tests, docs and examples."""
    DOUBTFUL = auto()
    """As often harmless as not: only advice, and not reported in tests, docs and examples."""


@dataclass(frozen=True)
class Candidate:
    rule: str
    kind: str
    start: int
    end: int
    evidence: Evidence


def rate_token(value: str) -> Evidence | None:
    if len(value) < _SHORTEST_GENERATED or not _is_literal(value):
        return None
    return Evidence.LIKELY if _is_generated(value) else None


def rate_password(value: str) -> Evidence | None:
    """Rate a password. One that was typed, but meets the usual complexity rules, is doubtful."""
    if len(value) < _SHORTEST_PASSWORD or not _is_literal(value):
        return None
    if _is_generated(value):
        return Evidence.LIKELY if len(value) >= _SHORTEST_GENERATED else Evidence.DOUBTFUL
    has_digit = any(character.isdigit() for character in value)
    if has_digit and _variety(value) >= 3 and not is_stock_password(value):
        return Evidence.DOUBTFUL
    return None


def may_be_label(candidate: Candidate, text: str) -> bool:
    """Check whether a value under a name such as `password` could be that word's translation."""
    if candidate.rule not in {"password", "generic-secret"}:
        return False
    parts = _PART.findall(text, candidate.start, candidate.end)
    return not any(looks_random(part) and not part.isalpha() for part in parts)


def _is_literal(value: str) -> bool:
    # A web token has a detector of its own, which knows the public ones.
    return value.isascii() and not _WEB_TOKEN.match(value) and not is_harmless(value)


def _is_generated(value: str) -> bool:
    if _is_foreign_word(value) or (len(value) < 20 and _ALGORITHM.fullmatch(value)):
        return False
    # A generated part is enough, whatever words an issuer puts before it.
    if any(looks_random(part) for part in _PART.findall(value[:256])):
        decoded = decode_base64(value)
        return decoded is None or wordiness(decoded) < 0.8
    if is_stock_password(value) or _KEYWORD.search(value) or not looks_random(value):
        return False
    # `x-amz-sse-kms` has no real words, yet is a name. Generated values seldom have separators.
    parts = _SEPARATORS.split(value.rstrip("="))
    is_name = len(parts) > 1 and all(map(_is_plain, parts))
    return not is_name and (_variety(value) > 1 or len(value) >= 16)


def _is_foreign_word(value: str) -> bool:
    """Detect a translation of "password", which has vowels but letter pairs that English lacks."""
    vowels = sum(character in "aeiouy" for character in value)
    return value.isalpha() and (value.istitle() or (value.islower() and vowels > len(value) / 3))


def _is_plain(part: str) -> bool:
    letters = part.rstrip("0123456789")
    is_one_case = letters.islower() or letters.isupper() or letters.istitle()
    return not letters or (letters.isalpha() and is_one_case and len(letters) < 16)


def _variety(value: str) -> int:
    return sum(pattern.search(value) is not None for pattern in _CLASSES)
