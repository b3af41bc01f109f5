"""BM25 over whole documents and over their chunks."""

import json
import sqlite3
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from oracles.documents.doc_types import Language
from oracles.memory.index import tokenize

CANDIDATES = 200
"""Only so many documents have their chunks scored, which keeps a large index quick."""

_MOST_TERMS = 64
_WEIGHTS = "2, 1, 0.5"
"""Of the title, the headings and the body. Under 1, a word's repeats count for longer."""


@dataclass(frozen=True)
class Query:
    terms: tuple[str, ...]
    identifiers: tuple[str, ...]
    is_only_codes: bool
    """Then a document on a similar subject is no answer."""
    is_look_up: bool


@dataclass(frozen=True)
class Match:
    """A document's score from 0 to 1, and its best chunk."""

    score: float
    chunk: int


def parse(text: str, languages: list[Language]) -> Query:
    """`languages` are those of the documents, the commonest first."""
    asked_in = tokenize.language_of(text, default=languages[0])
    tokens = tokenize.tokens(text)
    tokens = [token for token in tokens if not tokenize.is_stop_word(token, asked_in)] or tokens
    codes = [token for token in tokens if tokenize.is_code(token)]
    terms: list[str] = []
    for token in tokens:
        # By its parts, RG-ACH-01 would find RG-ACH-02.
        if token in codes and tokenize.codes_in(token):
            terms.append(tokenize.whole(token))
        else:
            terms += [term for each in languages for term in tokenize.terms_of(token, each)]
    named = filter(tokenize.is_compound, tokens) if len(tokens) == 1 else codes
    return Query(
        tuple(dict.fromkeys(terms))[:_MOST_TERMS],
        tuple(dict.fromkeys(map(tokenize.whole, named)))[:_MOST_TERMS],
        is_only_codes=len(codes) == len(tokens),
        is_look_up=len(tokens) <= 2,
    )


def matches(
    db: sqlite3.Connection, query: Query, type_: str | None, also: Collection[int], most: int
) -> dict[int, Match]:
    """By document: the mean of its own score and its best chunk's. `also` are never left out."""
    if not query.terms:
        return {}
    asked = {"terms": _any_of(query.terms), "type": type_, "most": max(most, CANDIDATES)}
    # The `+` keeps SQLite from running the whole match again for each row id.
    wholes = dict(
        db.execute(
            f"""SELECT rowid, -bm25(document_terms, {_WEIGHTS}) AS score FROM document_terms(:terms)
            WHERE :type IS NULL OR +rowid IN (SELECT id FROM documents WHERE type = :type)
            ORDER BY rowid IN (SELECT value FROM json_each(:also)) DESC, score DESC LIMIT :most""",
            asked | {"also": json.dumps(list(also))},
        ).fetchall()
    )
    parts = db.execute(
        f"""WITH wanted AS (
            SELECT id FROM chunks WHERE document IN (SELECT value FROM json_each(:documents))
        )
        SELECT (SELECT document FROM chunks WHERE id = chunk_terms.rowid), rowid,
            -bm25(chunk_terms, {_WEIGHTS}) AS score
        FROM chunk_terms(:terms) WHERE +rowid IN wanted ORDER BY score, rowid DESC""",
        asked | {"documents": json.dumps(list(wholes))},
    ).fetchall()
    if not parts:
        return {}
    best_whole, best_part = max(wholes.values()), parts[-1]["score"]
    return {
        document: Match((wholes[document] / best_whole + score / best_part) / 2, chunk)
        for document, chunk, score in parts
    }


def citing(db: sqlite3.Connection, identifiers: Collection[str]) -> set[int]:
    if not identifiers:
        return set()
    return {
        row[0] for row in db.execute("SELECT rowid FROM document_terms(?)", [_any_of(identifiers)])
    }


def defining(db: sqlite3.Connection, identifiers: Collection[str]) -> dict[int, sqlite3.Row]:
    """By document, the `claim`, `chunk` and `line` of its surest definition of one of them."""
    rows = db.execute(
        """SELECT document, claim, chunk, line FROM definitions JOIN chunks ON chunks.id = chunk
        WHERE term IN (SELECT value FROM json_each(?)) ORDER BY claim, line DESC""",
        (json.dumps(list(identifiers)),),
    )
    return {row["document"]: row for row in rows}


def _any_of(terms: Iterable[str]) -> str:
    # A term has only letters, digits and `_`, so in quotes it is never syntax.
    return " OR ".join(f'"{term}"' for term in terms)
