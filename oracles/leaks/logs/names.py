"""What a name in the code says about its value."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from oracles.leaks.logs import vocabulary
from oracles.leaks.logs.vocabulary import CATEGORIES, Category

_LONGEST_NAME = 80
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_ADDED_BY_PROJECT = Category(vocabulary.PERSONAL_DATA, "sensitive value", frozenset())

_STRONG = {name: category for category in CATEGORIES for name in category.names}
_WEAK = {name: category for category in CATEGORIES for name in category.weak_names}
_OWNERS = frozenset(word for category in CATEGORIES for word in category.qualifiers)
_ENGLISH_ENDINGS = ("mail", "token", "secret", "credentials", "key", "password", "mobile", "jwt")


@dataclass(frozen=True)
class Meaning:
    category: Category
    is_certain: bool


@lru_cache(maxsize=8192)
def words_of(name: str) -> tuple[str, ...]:
    """`userEmail`, `USER_EMAIL` and `user-email` all give `("user", "email")`."""
    unaccented = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return tuple(word.lower() for word in _WORD.findall(unaccented))


def joined(name: str) -> str:
    return "".join(words_of(name))


def meaning_of(name: str, owner: str = "", added: frozenset[str] = frozenset()) -> Meaning | None:
    """What `owner.name` holds, if it is sensitive. `added` has a project's names, `joined`."""
    if len(name) > _LONGEST_NAME:
        return None
    return _meaning(words_of(name), words_of(owner[-_LONGEST_NAME:])[-1:], added)


@lru_cache(maxsize=8192)
def _meaning(
    words: tuple[str, ...], owner: tuple[str, ...], added: frozenset[str]
) -> Meaning | None:
    if not words:
        return None
    if meaning := _by_ending(words, owner, added):
        return meaning
    *rest, last = words
    if last in vocabulary.TRAILERS:
        return _meaning(tuple(rest), (last,) if last in _OWNERS else owner, added)
    if last in vocabulary.OWNERS_LAST and (meaning := _meaning(tuple(rest), ("user",), added)):
        ending = "".join(rest)
        if ending.endswith(_ENGLISH_ENDINGS):
            return Meaning(meaning.category, is_certain=False) if ending == "email" else None
        return meaning
    return None


def _by_ending(
    words: tuple[str, ...], owner: tuple[str, ...], added: frozenset[str]
) -> Meaning | None:
    # The owner may be part of the name, as in `card.number`. The longest ending wins.
    chain = owner + words
    for split in range(len(chain)):
        ending = "".join(chain[split:])
        own_prefix = chain[len(owner) : split]
        if not vocabulary.DISARMING.isdisjoint(own_prefix):
            return None
        if not vocabulary.MASKED.isdisjoint(chain[:split]):
            return None
        if ending in added:
            return Meaning(_ADDED_BY_PROJECT, is_certain=True)
        if category := _STRONG.get(ending):
            return Meaning(category, is_certain=True)
        # `tokens` and `secrets` are counts and containers, but `emails` are addresses.
        if (category := _STRONG.get(ending.removesuffix("s"))) and split >= len(owner):
            return Meaning(category, is_certain=ending != "emails" or not own_prefix)
        if category := _WEAK.get(ending):
            if split and chain[split - 1] in category.qualifiers:
                return Meaning(category, is_certain=True)
            if not own_prefix and ending in category.doubtful_names:
                return Meaning(category, is_certain=False)
    return None
