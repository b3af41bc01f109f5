"""Index Chinese, Japanese and Korean by pairs of characters, which needs no dictionary."""

import re
from typing import Literal

Language = Literal["zh", "ja", "ko"]

_HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_HIRAGANA = "\u3041-\u3096\u309d-\u309f"
_KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff"
_HANGUL = "\uac00-\ud7a3"
_SCRIPTS = (_HAN, _HIRAGANA, _KATAKANA, _HANGUL)

LETTERS = "".join(_SCRIPTS)
"""For a character class."""
RUN = "|".join(f"[{script}]{{1,200}}" for script in _SCRIPTS)
"""A pattern for characters of one script. In Japanese, a change of script mostly ends a word."""
LETTERS_PER_CHARACTER = 3
"""About how many Latin letters say as much as one of these characters."""

_FILLERS = "[为為]?什[么麼]是?|怎[么麼样樣]|如何|哪些|是否|[吗嗎呢]|[でま]すか?|とは"
"""The words that make a sentence a question, and say nothing of its subject."""
_KOREAN_PARTICLES = frozenset("은는이가을를의에도와과로")
# Not compiled here: that takes milliseconds, and hooks load this module.
_LETTER = f"[{LETTERS}]"
_KANA = f"[{_HIRAGANA}{_KATAKANA}]"
_SYLLABLE = f"[{_HANGUL}]"


def is_run(token: str) -> bool:
    return re.match(_LETTER, token) is not None


def is_stop_word(token: str) -> bool:
    is_particle = len(token) == 1 and re.match(_KANA, token)
    return bool(is_particle or re.fullmatch(_FILLERS, token))


def text_terms(run: str) -> tuple[str, ...]:
    """Return the pairs, and each character too, so that a word of one character is found."""
    return (*run, *_pairs(run))


def query_terms(run: str) -> list[str]:
    """Return the pairs alone where there are any, since most texts share some character."""
    terms: list[str] = []
    for word in filter(None, re.split(_FILLERS, run)):
        if len(word) == 1 or (len(word) == 2 and word[1] in _KOREAN_PARTICLES):
            terms.append(word[0])
        terms += _pairs(word)
    return terms


def language_of(text: str) -> Language | None:
    """Name the language if a third of the text is in it. The rest is often code."""
    letters = len(re.findall(_LETTER, text))
    if letters * LETTERS_PER_CHARACTER * 2 <= len(text) - letters:
        return None
    if len(re.findall(_SYLLABLE, text)) * 2 > letters:
        return "ko"
    return "ja" if len(re.findall(_KANA, text)) * 10 > letters else "zh"


def _pairs(run: str) -> tuple[str, ...]:
    return tuple(run[at : at + 2] for at in range(len(run) - 1))
