"""Turn text into index terms: word stems, and unsplit identifiers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from oracles.documents import doc_types
from oracles.documents.markdown import folded
from oracles.memory.index import cjk

Language = doc_types.Language | cjk.Language

_NAMES = {"en": "English", "fr": "French", "zh": "Chinese", "ja": "Japanese", "ko": "Korean"}

_ENGLISH = """
a about also am an and any are as at be because been being both but by can could did do does doing
don each for from had has have having he her here him his how i if in into is isn it its itself just
ll me might my of on or our re s shall she should so some such t than that the their them then there
these they this those to too us ve very was we were what when where whether which while who whom
whose why will with would you your
"""
_FRENCH = """
a afin ai ainsi alors au aussi aux avait avec avez avoir avons c ca car ce ceci cela celle celles
celui ces cet cette ceux chez comme comment d dans de des doit donc dont du elle elles en est et
etaient etait ete etre eux faut il ils j je l la le les leur leurs lors lorsqu lorsque lui m ma mais
me mes moi mon n ne ni nos notre nous on ont ou par pas peut peuvent peux pour pourquoi puis qu
quand que quel quelle quelles quels qui quoi s sa se sera ses si soit son sont suis sur t ta te tes
toi tres tu un une vos votre vous y
"""
_STOP_WORDS: dict[Language, frozenset[str]] = {
    "en": frozenset(_ENGLISH.split()),
    "fr": frozenset(_FRENCH.split()),
}

_WORD = rf"[^\W_{cjk.LETTERS}]++"
_TOKEN = rf"{_WORD}(?:[-_.]{_WORD}|[#!]\d++)*+|{cjk.RUN}"
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CODE = r"(?<![^\W_])[A-Z][A-Z0-9]*+(?:[-_][A-Z][A-Z0-9]*+)*+[-_]\d++(?:[-.]\d++)*[a-z]?(?![^\W_])"
_CODES = (re.compile(_CODE), re.compile(_CODE, re.IGNORECASE))
_FORGE_KEY = re.compile(r".+[#!]\d+")
_CONSTANT = re.compile(r"[A-Z]+\d{3,}|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")
_MAX_TOKEN_CHARS = 200
_SAMPLE = 20_000


def tokens(text: str) -> list[str]:
    """Split text into words as written. `RG-ACH-01`, `cart.total` and `api#12` stay whole."""
    found = re.findall(_TOKEN, unicodedata.normalize("NFKC", text).replace("\u2010", "-"))
    return [token for token in found if len(token) <= _MAX_TOKEN_CHARS]


def language_of(text: str, default: Language = "en") -> Language:
    if language := cjk.language_of(text[:_SAMPLE]):
        return language
    counts = Counter(text[:_SAMPLE].lower().split())
    votes = {name: sum(counts[word] for word in words) for name, words in _STOP_WORDS.items()}
    votes["fr"] += sum(count for word, count in counts.items() if "é" in word or "è" in word)
    return max(votes, key=lambda name: (votes[name], name == default))


def language_names(languages: Iterable[Language]) -> str:
    names = [_NAMES[language] for language in languages]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def terms(text: str, language: Language) -> list[str]:
    return [term for token in tokens(text) for term in terms_of(token, language)]


@lru_cache(maxsize=200_000)
def terms_of(token: str, language: Language) -> tuple[str, ...]:
    """Return a token's terms. A compound gives its parts, itself and any codes in it."""
    if cjk.is_run(token):
        return cjk.text_terms(token)
    parts = folded(_HUMP.sub(" ", token)).split()
    stems = [_stem(part, language) for part in parts if part not in _stop_words(language)]
    if len(parts) < 2:
        return tuple(stems)
    return tuple(dict.fromkeys([*stems, _stem(as_term(token), language), *codes_in(token)]))


def is_stop_word(token: str, language: Language) -> bool:
    return folded(token) in _stop_words(language) or cjk.is_stop_word(token)


def as_term(token: str) -> str:
    """Join a token into one term. `UTF-8` becomes `utf8`, but `REQ-1.2` differs from `REQ-12`."""
    return re.sub(r"(?<=\d) (?=\d)", "_", folded(token)).replace(" ", "")


def codes_in(token: str) -> list[str]:
    """Find codes, such as `DEC-0054` in the name `dec-0054-use-postgres.md`."""
    return [as_term(code) for pattern in _CODES for code in pattern.findall(token)]


def is_code(token: str) -> bool:
    """Return whether the token can only be an identifier, even in a sentence."""
    is_numbered = _CODES[1].fullmatch(token) and (token[0].isupper() or token[-2:].isdigit())
    return bool(is_numbered or _CONSTANT.fullmatch(token) or _FORGE_KEY.fullmatch(token))


def is_compound(token: str) -> bool:
    return not token.isdigit() and (not token.isalpha() or _HUMP.search(token) is not None)


def _stop_words(language: Language) -> frozenset[str]:
    """Take the Latin words of a Chinese, Japanese or Korean text for English, as `_stem` does."""
    return _STOP_WORDS.get(language, _STOP_WORDS["en"])


def _stem(word: str, language: Language) -> str:
    import Stemmer

    if not word.isalpha():
        return word
    if language == "fr":
        # People type without accents, so we strip them. Snowball needs these two back.
        word = re.sub("ieres?$", "ière", re.sub("(?<=...)ees?$", "é", word))
    # A stemmer is cheap to make, and cannot be shared between threads.
    return folded(Stemmer.Stemmer("french" if language == "fr" else "english", 0).stemWord(word))
