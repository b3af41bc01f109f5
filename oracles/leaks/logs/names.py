"""Infers from a name in the code whether its value is sensitive."""

from dataclasses import dataclass
from functools import lru_cache

from oracles.leaks.logs import vocabulary
from oracles.leaks.logs.vocabulary import CATEGORIES, Category
from oracles.leaks.words import words_of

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
        if vocabulary.DISARMING.intersection(prefix) or vocabulary.MASKED.intersection(
            chain[:split]
        ):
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
