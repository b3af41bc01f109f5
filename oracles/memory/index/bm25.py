"""BM25 over whole documents and over their chunks."""

import json
import sqlite3
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from oracles.memory.index import cjk, tokenize
from oracles.memory.index.tokenize import Language

CANDIDATES = 200
"""How many documents have their chunks scored. The cap keeps a large index fast."""

_MAX_TERMS = 64
_WEIGHTS = "2, 1, 0.5"
"""For the title, headings and body. Below 1, repeats of a word saturate more slowly."""


@dataclass(frozen=True)
class Query:
    terms: tuple[str, ...]
    identifiers: tuple[str, ...]
    is_only_codes: bool
    """If so, a document on a merely similar subject is not a match."""
    is_lookup: bool


@dataclass(frozen=True)
class Match:
    """A document's score from 0 to 1, and its best chunk."""

    score: float
    chunk: int


def parse(text: str, languages: list[Language]) -> Query:
    """Split a query into terms. `languages` are those of the documents, most common first."""
    query_language = tokenize.language_of(text, default=languages[0])
    words = tokenize.tokens(text)
    tokens = [word for word in words if not tokenize.is_stop_word(word, query_language)] or words
    codes = [token for token in tokens if tokenize.is_code(token)]
    terms: list[str] = []
    for token in tokens:
        # Split into its parts, RG-ACH-01 would match RG-ACH-02.
        if token in codes and tokenize.codes_in(token):
            terms.append(tokenize.as_term(token))
        elif cjk.is_run(token):
            terms += cjk.query_terms(token)
        else:
            for language in languages:
                terms += tokenize.terms_of(token, language)
    # Most words of a text without spaces have two characters.
    length = sum(len(token) / 2 if cjk.is_run(token) else 1 for token in tokens)
    identifiers = filter(tokenize.is_compound, tokens) if len(tokens) == 1 else codes
    return Query(
        tuple(dict.fromkeys(terms))[:_MAX_TERMS],
        tuple(dict.fromkeys(map(tokenize.as_term, identifiers)))[:_MAX_TERMS],
        is_only_codes=len(codes) == len(tokens),
        is_lookup=length <= 2,
    )


def matches(
    db: sqlite3.Connection, query: Query, type_: str | None, also: Collection[int], limit: int
) -> dict[int, Match]:
    """Score documents by the mean of their own score and their best chunk's. Keep all of `also`."""
    if not query.terms:
        return {}
    params = {"terms": _any_of(query.terms), "type": type_, "most": max(limit, CANDIDATES)}
    # The `+` keeps SQLite from running the whole match again for each row id.
    scores = dict(
        db.execute(
            f"""SELECT rowid, -bm25(document_terms, {_WEIGHTS}) AS score FROM document_terms(:terms)
            WHERE :type IS NULL OR +rowid IN (SELECT id FROM documents WHERE type = :type)
            ORDER BY rowid IN (SELECT value FROM json_each(:also)) DESC, score DESC LIMIT :most""",
            params | {"also": json.dumps(list(also))},
        ).fetchall()
    )
    chunks = db.execute(
        f"""WITH wanted AS (
            SELECT id FROM chunks WHERE document IN (SELECT value FROM json_each(:documents))
        )
        SELECT (SELECT document FROM chunks WHERE id = chunk_terms.rowid), rowid,
            -bm25(chunk_terms, {_WEIGHTS}) AS score
        FROM chunk_terms(:terms) WHERE +rowid IN wanted ORDER BY score, rowid DESC""",
        params | {"documents": json.dumps(list(scores))},
    ).fetchall()
    if not chunks:
        return {}
    best_document, best_chunk = max(scores.values()), chunks[-1]["score"]
    return {
        document: Match((scores[document] / best_document + score / best_chunk) / 2, chunk)
        for document, chunk, score in chunks
    }


def answering_chunk(db: sqlite3.Connection, query: Query, best: int, type_: str) -> int | None:
    """Replace the `best` chunk if it only won by being short and by sharing the document's title.

    Return `None` where the query matches nothing but the title.
    """
    rows = db.execute(
        """SELECT rowid, title, headings, body FROM chunk_terms WHERE rowid IN (
            SELECT id FROM chunks WHERE document = (SELECT document FROM chunks WHERE id = ?)
        )""",
        (best,),
    ).fetchall()
    beyond_title = set(query.terms).difference(rows[0]["title"].split())
    # The heading of a rejected option repeats a decision's subject, and is no answer.
    in_headings = beyond_title if type_ == "decision" else set(query.terms)
    matched: dict[int, int] = {}
    for chunk, _, headings, body in rows:
        terms = in_headings.intersection(headings.split()) | beyond_title.intersection(body.split())
        if terms:
            matched[chunk] = len(terms)
    return best if best in matched else max(matched, key=matched.__getitem__, default=None)


def citing(db: sqlite3.Connection, identifiers: Collection[str]) -> set[int]:
    if not identifiers:
        return set()
    rows = db.execute("SELECT rowid FROM document_terms(?)", [_any_of(identifiers)])
    return {row[0] for row in rows}


def defining(db: sqlite3.Connection, identifiers: Collection[str]) -> dict[int, sqlite3.Row]:
    """Return each document's strongest definition of one of the identifiers."""
    rows = db.execute(
        """SELECT document, claim, chunk, line FROM definitions JOIN chunks ON chunks.id = chunk
        WHERE term IN (SELECT value FROM json_each(?)) ORDER BY claim, line DESC""",
        (json.dumps(list(identifiers)),),
    )
    return {row["document"]: row for row in rows}


def _any_of(terms: Iterable[str]) -> str:
    # A term has only letters, digits and `_`, so in quotes it is never syntax.
    return " OR ".join(f'"{term}"' for term in terms)
