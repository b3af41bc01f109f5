"""Pick the passage of a chunk that a hit shows."""

import re
from collections.abc import Collection

from oracles.memory.index import tokenize
from oracles.memory.index.tokenize import Language

_LENGTH = 240

_LINK_TARGET = re.compile(r"(?<=\])\([^()\s]{1,500}\)")
_SENTENCE_END = re.compile(r"(?<=[.!?;] )|(?<=[\u3002\uff01\uff1f\uff1b])")
_WORD_CHARACTER = re.compile(r"[^\W_]")
_PIECE = re.compile(r".{1,160}(?: |$)|.{1,160}")


def plain_text(text: str) -> str:
    return " ".join(_LINK_TARGET.sub("", text).split())


def best(text: str, terms: Collection[str], language: Language, at: int | None) -> tuple[int, str]:
    """Return the passage on line `at`, or else with the most terms, and its line (from 0)."""
    pieces = [
        (number, piece)
        for number, line in enumerate(text.split("\n"))
        for sentence in _SENTENCE_END.split(f"{plain_text(line)} ")
        for piece in _PIECE.findall(sentence)
        if _WORD_CHARACTER.search(piece)
    ]
    if not pieces:
        return 0, ""
    matched = [set(tokenize.terms(piece, language)).intersection(terms) for _, piece in pieces]

    def score(first: int) -> tuple[bool, int, int]:
        covered, room = set[str](), _LENGTH
        for index in range(first, len(pieces)):
            room -= len(pieces[index][1])
            if room < 0:
                break
            covered |= matched[index]
        return pieces[first][0] == at, len(covered), len(matched[first])

    start = max(range(len(pieces)), key=score)
    passage = "".join(piece for _, piece in pieces[start:]).strip()
    if len(passage) > _LENGTH:
        # A text without spaces is cut anywhere.
        gap = passage.rfind(" ", _LENGTH * 3 // 4, _LENGTH)
        passage = passage[: gap if gap > 0 else _LENGTH - 1] + "…"
    return pieces[start][0], passage
