"""A question in, a few short and sourced hits out."""

import re
import sqlite3
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from oracles.core.change import replace_lone_surrogates
from oracles.core.errors import OraclesError
from oracles.documents.collection import Library
from oracles.documents.doc_types import Language
from oracles.memory.index import bm25, embeddings, metadata, ranking, staleness, tokenize, update
from oracles.memory.index.bm25 import Query
from oracles.memory.index.ranking import Ranked

LIMIT = 5

_OUTDATED = "older than its code"
_MOST_HITS = 10_000
_LONGEST_QUERY = 2000
_LONGEST_HEADING = 120
_MOST_NAMED = 5
_SNIPPET_LENGTH = 240

_LINK_TARGET = re.compile(r"(?<=\])\([^()\s]{1,500}\)")
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+")
_PIECE = re.compile(r"\S.{0,159}(?!\S)|\S{1,160}")


@dataclass(frozen=True)
class Hit:
    path: str
    heading: str
    line: int
    """Of the snippet, from 1."""
    snippet: str
    score: float
    title: str
    type: str
    flags: tuple[str, ...]


@dataclass(frozen=True)
class Answer:
    hits: list[Hit]
    language: str
    """Of the documents, such as "French" or "English and French"."""
    notices: list[str]


def search(
    library: Library,
    env: Mapping[str, str],
    text: str,
    type_: str = "",
    limit: int = LIMIT,
    *,
    stays: bool = False,
) -> Answer:
    """If the process `stays`, it builds any missing vectors after the answer."""
    if not text.strip():
        raise OraclesError("the query is empty; give a question, a few words or an identifier")
    text = replace_lone_surrogates(text[:_LONGEST_QUERY])
    wanted = metadata.type_named(type_)

    def work(db: sqlite3.Connection) -> tuple[Answer, embeddings.Nearness]:
        languages = metadata.languages(db)
        query = bm25.parse(text, list(languages) or ["en"])
        near = (
            embeddings.Nearness()
            if query.is_only_codes
            else embeddings.nearness(db, library, env, text)
        )
        ranked = ranking.rank(db, query, wanted, min(limit, _MOST_HITS), near.documents)
        outdated = staleness.outdated({each.card.path: each.card.code for each in ranked}, library)
        hits = [_hit(db, each, query, each.card.path in outdated) for each in ranked]
        notices = [*_skipped(metadata.unreadable(db, library)), *_notice_of(near, stays)]
        if wanted and wanted not in (types := metadata.types(db)):
            notices.append(
                f"no document has that type; the types are: {', '.join(types) or 'none'}"
            )
        return Answer(hits, tokenize.named(languages), notices), near

    answer, near = update.using(library, env, work)
    if stays and near.unfinished:
        embeddings.build_in_background(near.unfinished, library.root, env)
    return answer


def _hit(db: sqlite3.Connection, ranked: Ranked, query: Query, is_outdated: bool) -> Hit:
    card = ranked.card
    chunk = db.execute("SELECT * FROM chunks WHERE id = ?", (ranked.chunk,)).fetchone()
    at = None if ranked.line is None else ranked.line - chunk["start"]
    offset, snippet = _best_snippet(chunk["text"], query.terms, card.language, at)
    return Hit(
        card.path,
        chunk["heading"][:_LONGEST_HEADING],
        card.record or chunk["start"] + offset + 1,
        snippet,
        round(ranked.score, 4),
        card.title[:_LONGEST_HEADING],
        card.type,
        (*card.flags, _OUTDATED) if is_outdated else card.flags,
    )


def _skipped(unreadable: Mapping[str, str]) -> list[str]:
    lines = metadata.as_notices(unreadable)
    more = [f"{len(lines) - _MOST_NAMED} more files were skipped"] if lines[_MOST_NAMED:] else []
    return lines[:_MOST_NAMED] + more


def _notice_of(near: embeddings.Nearness, stays: bool) -> list[str]:
    if near.notice or not near.unfinished:
        return [near.notice] if near.notice else []
    if stays:
        return [] if near.documents else ["These hits are by keyword: vectors are being built."]
    which = "some documents were" if near.documents else "the documents were"
    return [f"{which} searched by keyword alone; `oracles memory reindex` builds their vectors"]


def plain_text(text: str) -> str:
    return " ".join(_LINK_TARGET.sub("", text).split())


def _best_snippet(
    text: str, terms: Collection[str], language: Language, at: int | None
) -> tuple[int, str]:
    """The passage with the most terms, or the one on line `at`. Lines count from 0 in `text`."""
    pieces = [
        (number, piece)
        for number, line in enumerate(text.split("\n"))
        for sentence in _SENTENCE_END.split(plain_text(line))
        for piece in _PIECE.findall(sentence)
        if tokenize.tokens(piece)
    ]
    if not pieces:
        return 0, ""
    held = [set(tokenize.terms(piece, language)).intersection(terms) for _, piece in pieces]

    def worth(first: int) -> tuple[bool, int, int]:
        shown, room = set[str](), _SNIPPET_LENGTH
        for index in range(first, len(pieces)):
            if (room := room - len(pieces[index][1]) - 1) < 0:
                break
            shown |= held[index]
        return pieces[first][0] == at, len(shown), len(held[first])

    start = max(range(len(pieces)), key=worth)
    passage = " ".join(piece for _, piece in pieces[start:])
    if len(passage) > _SNIPPET_LENGTH:
        passage = passage[:_SNIPPET_LENGTH].rsplit(" ", 1)[0][: _SNIPPET_LENGTH - 1] + "…"
    return pieces[start][0], passage
