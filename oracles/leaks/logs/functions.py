"""Infers from a function's name whether it shows or hides a sensitive argument."""

from enum import Enum, auto
from functools import lru_cache

from oracles.leaks.logs.vocabulary import MASKED
from oracles.leaks.words import joined, word_set, words_of


class Effect(Enum):
    SHOWS = auto()
    HIDES = auto()
    UNKNOWN = auto()


_MASKING_STEMS = (
    *("mask", "masq", "redact", "hash", "hach", "anonym", "pseudonym", "obfusc", "scrub"),
    *("sanitiz", "sanitis", "censor", "encrypt", "chiffr", "trunc", "tronq", "caviard"),
    *("digest", "fingerprint", "obscur", "conceal", "tokeniz", "abbrev", "shorten"),
)
# These print as stars.
_SECRET_TYPES = word_set("Secret SecretBytes SecretStr SecretString")
_HIDING_WORDS = MASKED | word_set("""
    hide cacher sha md hmac blake bcrypt scrypt argon crc sum checksum uuid elide last tail prefix
    suffix preview domain len length size count type typeof bool boolean isinstance hasattr id any
    all is has exists contains includes equal equals compare match matches test check verify valid
    validate starts ends get find fetch load lookup query search send create delete update login
    authenticate index keys
""")
# Conversions, formatting and containers: what goes in can be read in what comes out.
_SHOWING_WORDS = word_set("""
    str string strings repr ascii format fmt pformat sprint sprintf sprintln errorf stringify dumps
    dump inspect json join concat lower upper lowercase uppercase strip trim normalize normalise
    quote escape encode decode btoa b hex list tuple set dict sorted vec some ok from new error
    exception display debug bytes byte unicode clone
""")
_SHOWING_OWNERS = word_set("""
    zap slog attribute chalk clc colors pc kleur bold dim red green yellow blue cyan magenta gray
""")
# Methods whose result still shows their receiver.
SHOWING_METHODS = word_set("""
    lower upper casefold title capitalize strip lstrip rstrip encode decode format isoformat
    strftime tolowercase touppercase trim trimstart trimend tostring toisostring valueof
    normalize concat join clone cloned toowned asstr asref asderef asbytes into unwrap unwrapor
    unwrapordefault unwraporelse expect display string getsecretvalue exposesecret expose
""")
# These take the name of what they fetch: `form.get("email")`.
LOOKUPS = word_set("""
    get getlist pop getattr getenv var header getheader formvalue postformvalue postform query param
    getstring getitem getorthrow
""")


@lru_cache(maxsize=1024)
def effect_of(function: str, owner: str, maskers: frozenset[str]) -> Effect:
    """Classify a function. `maskers` holds a project's own masking functions, `joined`."""
    if is_masker(function, owner, maskers):
        return Effect.HIDES
    if owner in _SHOWING_OWNERS:
        return Effect.HIDES if function.startswith(("Bool", "Int")) else Effect.SHOWS
    words = words_of(function)
    if not _HIDING_WORDS.isdisjoint(words):
        return Effect.HIDES
    return Effect.UNKNOWN if _SHOWING_WORDS.isdisjoint(words) else Effect.SHOWS


def is_masker(function: str, owner: str, maskers: frozenset[str]) -> bool:
    if function in _SECRET_TYPES:
        return True
    if joined(function) in maskers or joined(owner) + joined(function) in maskers:
        return True
    return any(word.startswith(_MASKING_STEMS) for word in words_of(owner) + words_of(function))
