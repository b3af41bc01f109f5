"""Infers from names in the code which values are sensitive, and which functions hide them."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from oracles.leaks.logs import vocabulary
from oracles.leaks.logs.vocabulary import CATEGORIES, Category
from oracles.leaks.words import joined, word_set, words_of

_LONGEST_NAME = 80
_ADDED_BY_PROJECT = Category(vocabulary.PERSONAL_DATA, "sensitive value", frozenset())

_STRONG = {name: category for category in CATEGORIES for name in category.names}
_WEAK = {name: category for category in CATEGORIES for name in category.weak_names}
_OWNERS = frozenset(word for category in CATEGORIES for word in category.qualifiers)
_ENGLISH_ENDINGS = ("mail", "token", "secret", "credentials", "key", "password", "mobile", "jwt")


@dataclass(frozen=True)
class Meaning:
    category: Category
    is_certain: bool
    word: str = ""
    """The ambiguous ending of the name, if its meaning is not certain."""
    is_hedged: bool = False
    """The name may be that of a flag or a message, like `invalid_password`."""


def meaning_of(name: str, owner: str, added: frozenset[str]) -> Meaning | None:
    """Return what `owner.name` holds, if sensitive. `added` has a project's names, `joined`."""
    if len(name) > _LONGEST_NAME:
        return None
    return _meaning(words_of(name), words_of(owner[-_LONGEST_NAME:])[-1:], added)


@lru_cache(maxsize=8192)
def _meaning(
    words: tuple[str, ...], owner: tuple[str, ...], added: frozenset[str]
) -> Meaning | None:
    if not words or not vocabulary.ABOUT_FIELDS.isdisjoint(owner):
        return None
    if meaning := _by_ending(words, owner, added):
        return meaning
    if words[0] == "get":
        return _meaning(words[1:], owner, added)
    *rest, last = words
    if last in vocabulary.TRAILERS:
        return _meaning(tuple(rest), (last,) if last in _OWNERS else owner, added)
    if last in vocabulary.OWNERS_LAST and (meaning := _meaning(tuple(rest), ("user",), added)):
        ending = "".join(rest)
        if ending.endswith(_ENGLISH_ENDINGS):
            return Meaning(meaning.category, False, ending + last) if ending == "email" else None
        return meaning
    return None


def _by_ending(
    words: tuple[str, ...], owner: tuple[str, ...], added: frozenset[str]
) -> Meaning | None:
    # The owner may be part of the name, as in `card.number`. The longest ending wins.
    chain = owner + words
    for split in range(len(chain)):
        ending = "".join(chain[split:])
        prefix = chain[len(owner) : split]
        is_masked = vocabulary.MASKED.intersection(chain[:split])
        if is_masked or vocabulary.DISARMING.intersection(prefix):
            return None
        if ending in added:
            return Meaning(_ADDED_BY_PROJECT, is_certain=True)
        if category := _STRONG.get(ending):
            is_hedged = not vocabulary.HEDGING.isdisjoint(prefix[-1:])
            return Meaning(category, is_certain=True, is_hedged=is_hedged)
        # `tokens` and `secrets` are counts and containers, but `emails` are addresses.
        if (category := _STRONG.get(ending.removesuffix("s"))) and split >= len(owner):
            return Meaning(category, is_certain=ending != "emails" or not prefix)
        if category := _WEAK.get(ending):
            if split and chain[split - 1] in category.qualifiers:
                return Meaning(category, is_certain=True)
            # A repository, a class and a file have a full name too.
            names_a_thing = ending == "fullname" and bool(owner)
            if not prefix and ending in category.doubtful_names and not names_a_thing:
                return Meaning(category, is_certain=False, word=ending)
    return None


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
_HIDING_WORDS = vocabulary.MASKED | word_set("""
    hide cacher sha md hmac blake bcrypt scrypt argon crc sum checksum uuid elide last tail prefix
    suffix preview domain len length size count type typeof bool boolean isinstance hasattr id any
    all is has exists contains includes equal equals compare match matches test check verify valid
    validate starts ends get find fetch load lookup query search send create delete update login
    authenticate index keys nameof strlen isset empty gettype
""")
# Conversions, formatting and containers: what goes in can be read in what comes out.
_SHOWING_WORDS = word_set("""
    str string strings repr ascii format fmt pformat sprint sprintf sprintln errorf stringify dumps
    dump inspect json join concat lower upper lowercase uppercase strip trim normalize normalise
    quote escape encode decode btoa b hex list tuple set dict sorted vec some ok from new error
    exception display debug bytes byte unicode clone implode strtolower strtoupper
""")
# These show their arguments, though no word of their names says so.
_SHOWING_FUNCTIONS = word_set("""
    valueof mapof listof aslist printr varexport kv keyvalue serialize serializeobject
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
    downcase upcase tos inspect tojson tolower toupper tolowerinvariant toupperinvariant
    lowercase uppercase formatted orelse orempty
""")
# These take the name of what they fetch: `form.get("email")`.
LOOKUPS = word_set("""
    get getlist pop getattr getenv var header getheader formvalue postformvalue postform query param
    getstring getitem getorthrow getparameter getproperty getenvironmentvariable getstringextra
    input env fetch compact
""")


@lru_cache(maxsize=1024)
def effect_of(function: str, owner: str, maskers: frozenset[str]) -> Effect:
    """Classify a function. `maskers` holds a project's own masking functions, `joined`."""
    if is_masker(function, owner, maskers):
        return Effect.HIDES
    if owner in _SHOWING_OWNERS:
        return Effect.HIDES if function.startswith(("Bool", "Int")) else Effect.SHOWS
    if joined(function) in _SHOWING_FUNCTIONS:
        return Effect.SHOWS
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
