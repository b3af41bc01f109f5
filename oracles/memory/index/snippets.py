"""The few words of a chunk that a hit shows."""

import re
from collections.abc import Collection

from oracles.documents.doc_types import Language
from oracles.memory.index import tokenize

LENGTH = 240

_LINK_TARGET = re.compile(r"(?<=\])\([^()\s]{1,500}\)")
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+")
_PIECE = re.compile(r"\S.{0,159}(?!\S)|\S{1,160}")


def plain(text: str) -> str:
    return " ".join(_LINK_TARGET.sub("", text).split())


def best(text: str, terms: Collection[str], language: Language, at: int | None) -> tuple[int, str]:
    """The passage with the most terms, or the one on line `at`. Lines count from 0 in `text`."""
    pieces = [
        (number, piece)
        for number, line in enumerate(text.split("\n"))
        for sentence in _SENTENCE_END.split(plain(line))
        for piece in _PIECE.findall(sentence)
        if tokenize.tokens(piece)
    ]
    if not pieces:
        return 0, ""
    held = [set(tokenize.terms(piece, language)).intersection(terms) for _, piece in pieces]

    def worth(first: int) -> tuple[bool, int, int]:
        shown, room = set[str](), LENGTH
        for index in range(first, len(pieces)):
            if (room := room - len(pieces[index][1]) - 1) < 0:
                break
            shown |= held[index]
        return pieces[first][0] == at, len(shown), len(held[first])

    start = max(range(len(pieces)), key=worth)
    passage = " ".join(piece for _, piece in pieces[start:])
    if len(passage) > LENGTH:
        passage = passage[:LENGTH].rsplit(" ", 1)[0][: LENGTH - 1] + "…"
    return pieces[start][0], passage
