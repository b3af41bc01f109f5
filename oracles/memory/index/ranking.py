"""From the scores of words and of meaning to one order of documents."""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass, replace

from oracles.memory.index import bm25, metadata
from oracles.memory.index.bm25 import Match, Query
from oracles.memory.index.metadata import Card
from oracles.memory.index.update import JOURNAL

_WEIGHTS = {
    "draft": 0.9,
    "expired": 0.8,
    "superseded": 0.7,
    "deprecated": 0.7,
    JOURNAL: 0.7,
    "archived": 0.15,
}
"""By flag or type."""

_MEANING = 2 / 3
_MEANING_IN_A_LOOK_UP = 1 / 3
"""Its share of the score. Whoever types a word or two wants the documents that have them."""

_AUTHORITIES = ("spec", "decision")
_SAME_SUBJECT = 0.15
"""A document with this share of a journal's keyword score is taken to be on its subject."""


@dataclass(frozen=True)
class Ranked:
    card: Card
    score: float
    worded: float
    """The score of its words alone."""
    chunk: int
    line: int | None
    """Where it defines an identifier of the query."""


def rank(
    db: sqlite3.Connection, query: Query, type_: str | None, limit: int, near: Mapping[int, Match]
) -> list[Ranked]:
    """`near` has the documents' closeness in meaning, if that is known."""
    defining = bm25.defining(db, query.identifiers)
    citing = bm25.citing(db, query.identifiers)
    worded = bm25.matches(db, query, type_, defining, limit)
    found = _fused(worded, near, _MEANING_IN_A_LOOK_UP if query.is_look_up else _MEANING, limit)
    rows = db.execute(
        """SELECT * FROM documents
        WHERE id IN (SELECT value FROM json_each(:ids)) AND (:type IS NULL OR type = :type)""",
        {"ids": json.dumps(list(found)), "type": type_},
    )
    ranked = []
    for row in rows:
        document, card = row["id"], metadata.card(row)
        weight = min(_WEIGHTS.get(each, 1) for each in (card.type, *card.flags))
        # Scores end at 1, so each whole point puts a document above all those without it.
        score = found[document].score * weight + (document in citing)
        chunk, line = found[document].chunk, None
        if place := defining.get(document):
            score += 1 if "archived" in card.flags else place["claim"]
            chunk, line = place["chunk"], place["line"]
        by_words = worded[document].score if document in worded else 0
        ranked.append(Ranked(card, score, by_words, chunk, line))
    ranked.sort(key=lambda each: (-each.score, each.card.path, each.card.record))
    return _with_authority_first(ranked)[:limit]


def _fused(
    worded: Mapping[int, Match], near: Mapping[int, Match], share: float, limit: int
) -> Mapping[int, Match]:
    if not near:
        return worded
    closest = sorted(near, key=lambda each: -near[each].score)[: max(limit, bm25.CANDIDATES)]
    fused = {}
    for document in {*worded, *closest}:
        # One whose vectors are not built yet goes by its words alone.
        meaning = near.get(document) or worded[document]
        words = worded.get(document, Match(0, meaning.chunk))
        surer = words if words.score * 2 >= meaning.score else meaning
        if score := (1 - share) * words.score + share * meaning.score:
            fused[document] = Match(score, surer.chunk)
    return fused


def _with_authority_first(ranked: list[Ranked]) -> list[Ranked]:
    """A journal repeats the words of the work that it tells of, and could outscore its spec."""
    journal = next((each for each in ranked if each.card.type == JOURNAL), None)
    authority = next((each for each in ranked if each.card.type in _AUTHORITIES), None)
    if not journal or not authority or authority.worded <= journal.worded * _SAME_SUBJECT:
        return ranked
    at, own = ranked.index(journal), ranked.index(authority)
    if own < at:
        return ranked
    return [
        *ranked[:at],
        replace(authority, score=journal.score),
        *ranked[at:own],
        *ranked[own + 1 :],
    ]
