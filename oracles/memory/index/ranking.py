"""Combine keyword and semantic scores into one ranking."""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass, replace
from heapq import nlargest
from itertools import islice

from oracles.documents.collection import Library
from oracles.memory.index import bm25, metadata
from oracles.memory.index.bm25 import Match, Query
from oracles.memory.index.metadata import Card
from oracles.memory.index.update import JOURNAL

_WEIGHTS = {
    "draft": 0.9,
    "expired": 0.8,
    "superseded": 0.7,
    "deprecated": 0.7,
    "rejected": 0.7,
    JOURNAL: 0.7,
    "archived": 0.15,
}
"""Score multipliers, by flag or type."""

_OTHER_PROJECT_WEIGHT = 0.8

_SEMANTIC_SHARE = 2 / 3
_LOOKUP_SEMANTIC_SHARE = 1 / 3
"""Lower, because someone who types a word or two wants the documents that contain them."""

_AUTHORITIES = ("spec", "decision")
_SAME_SUBJECT = 0.15
"""A document with this share of a journal's keyword score is taken to be on its subject."""


@dataclass(frozen=True)
class Ranked:
    card: Card
    score: float
    keyword_score: float
    chunk: int
    line: int | None
    """The line that defines an identifier of the query, if any."""
    is_by_keyword: bool
    """The chunk was chosen by BM25, and not for its meaning or for a definition."""


def rank(
    db: sqlite3.Connection,
    query: Query,
    type_: str | None,
    limit: int,
    semantic: Mapping[int, Match],
    library: Library,
) -> list[Ranked]:
    """Return the best documents. `semantic` is empty when search is by keyword only."""
    defining = bm25.defining(db, query.identifiers)
    citing = bm25.citing(db, query.identifiers)
    keyword = bm25.matches(db, query, type_, defining, limit)
    share = _LOOKUP_SEMANTIC_SHARE if query.is_lookup else _SEMANTIC_SHARE
    found = _fuse(keyword, semantic, share, limit)
    rows = db.execute(
        """SELECT * FROM documents
        WHERE id IN (SELECT value FROM json_each(:ids)) AND (:type IS NULL OR type = :type)""",
        {"ids": json.dumps(list(found)), "type": type_},
    )
    ranked = []
    for row in rows:
        document, card = row["id"], metadata.card(row)
        weight = min(_WEIGHTS.get(label, 1) for label in (card.type, *card.flags))
        weight *= _OTHER_PROJECT_WEIGHT if card.project else 1
        # Scores end at 1, so each whole point puts a document above all those without it.
        score = found[document].score * weight + (document in citing)
        chunk, line, is_by_keyword = found[document].chunk, None, False
        if definition := defining.get(document):
            score += 1 if "archived" in card.flags else definition["claim"]
            chunk, line = definition["chunk"], definition["line"]
        elif document in keyword and keyword[document].chunk == chunk:
            is_by_keyword = True
        keyword_score = keyword[document].score if document in keyword else 0
        ranked.append(Ranked(card, score, keyword_score, chunk, line, is_by_keyword))
    ranked.sort(key=lambda hit: (-hit.score, hit.card.path, hit.card.record))
    # Checked here, and only for the best, since a setting can make an unchanged file a template.
    notes = (hit for hit in _with_authority_first(ranked) if not library.is_template(hit.card.path))
    return list(islice(notes, limit))


def _fuse(
    keyword: Mapping[int, Match], semantic: Mapping[int, Match], share: float, limit: int
) -> Mapping[int, Match]:
    if not semantic:
        return keyword
    closest = nlargest(max(limit, bm25.CANDIDATES), semantic, key=lambda id_: semantic[id_].score)
    fused = {}
    for document in {*keyword, *closest}:
        # A document with no vectors yet is scored by keyword alone.
        meaning = semantic.get(document) or keyword[document]
        words = keyword.get(document, Match(0, meaning.chunk))
        stronger = words if words.score * 2 >= meaning.score else meaning
        if score := (1 - share) * words.score + share * meaning.score:
            fused[document] = Match(score, stronger.chunk)
    return fused


def _with_authority_first(ranked: list[Ranked]) -> list[Ranked]:
    """Move a spec or decision above a journal that outscored it by repeating its words."""
    journal = next((hit for hit in ranked if hit.card.type == JOURNAL), None)
    authority = next((hit for hit in ranked if hit.card.type in _AUTHORITIES), None)
    if journal and authority and authority.keyword_score > journal.keyword_score * _SAME_SUBJECT:
        position = ranked.index(journal)
        if position < ranked.index(authority):
            ranked.remove(authority)
            ranked.insert(position, replace(authority, score=journal.score))
    return ranked
