"""Answer a query with a few short hits, each with its file and line."""

import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass

from oracles.core.change import replace_lone_surrogates
from oracles.core.errors import OraclesError
from oracles.core.phrases import capped
from oracles.documents.collection import Library
from oracles.memory.index import (
    bm25,
    embeddings,
    metadata,
    ranking,
    snippets,
    sources,
    staleness,
    tokenize,
    update,
)
from oracles.memory.index.bm25 import Query
from oracles.memory.index.ranking import Ranked
from oracles.memory.sources.cache import Status

LIMIT = 5

_OUTDATED = "older than its code"
_MAX_HITS = 10_000
_MAX_QUERY_CHARS = 2000
_MAX_HEADING_CHARS = 120
_MAX_NAMED = 5


@dataclass(frozen=True)
class Hit:
    path: str
    heading: str
    line: int
    """The snippet's line, from 1."""
    snippet: str
    score: float
    title: str
    type: str
    flags: tuple[str, ...]
    successor: str
    """What replaced it: a path, or else a name as the document gives it."""
    project: str
    """Empty unless it is another project's."""
    link: str
    source: str
    """The name of the source that it was synced from, if it was."""
    last_reached: str
    """When that source was last synced to the end, in UTC."""


@dataclass(frozen=True)
class Answer:
    hits: list[Hit]
    language: str
    """The documents' languages, such as "French" or "English and French"."""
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
    """Search the index. In a long-lived process (`stays`), build missing vectors afterwards."""
    if not text.strip():
        raise OraclesError("the query is empty; give a question, a few words or an identifier")
    text = replace_lone_surrogates(text[:_MAX_QUERY_CHARS])
    wanted = metadata.normalise_type(type_, library)

    def work(db: sqlite3.Connection) -> tuple[Answer, embeddings.Scores]:
        languages = metadata.languages(db)
        query = bm25.parse(text, list(languages) or ["en"])
        semantic = embeddings.Scores()
        if not query.is_only_codes:
            semantic = embeddings.score(db, library, env, text)
        ranked = ranking.rank(db, query, wanted, min(limit, _MAX_HITS), semantic.documents, library)
        outdated = staleness.outdated({hit.card.path: hit.card.code for hit in ranked}, library)
        hits = []
        for hit in ranked:
            synced = sources.sync_status(hit.card.path, library, env)
            hits.append(_hit(db, hit, query, hit.card.path in outdated, synced))
        notices = [*_skipped(metadata.unreadable(db, library)), *_notices(semantic, stays)]
        if wanted and wanted not in (types := metadata.types(db)):
            known = ", ".join(types) or "none"
            notices.append(f"no document has that type; the types are: {known}")
        return Answer(hits, tokenize.language_names(languages), notices), semantic

    answer, semantic = update.using(library, env, work)
    if stays and semantic.unfinished:
        embeddings.build_in_background(semantic.unfinished, library.root, env)
    return answer


def _hit(
    db: sqlite3.Connection, ranked: Ranked, query: Query, is_outdated: bool, synced: Status | None
) -> Hit:
    card = ranked.card
    shown: int | None = ranked.chunk
    if ranked.is_by_keyword:
        shown = bm25.answering_chunk(db, query, ranked.chunk, card.type)
    chunk = db.execute("SELECT * FROM chunks WHERE id = ?", (shown or card.opening,)).fetchone()
    at = None if ranked.line is None else ranked.line - chunk["start"]
    # An opening is read from its start.
    terms = query.terms if shown else ()
    offset, snippet = snippets.best(chunk["text"], terms, card.language, at)
    return Hit(
        card.path,
        chunk["heading"][:_MAX_HEADING_CHARS],
        card.record or chunk["start"] + offset + 1,
        snippet,
        round(ranked.score, 4),
        card.title[:_MAX_HEADING_CHARS],
        card.type,
        (*card.flags, _OUTDATED) if is_outdated else card.flags,
        card.successor,
        card.project,
        card.link,
        synced.source if synced else "",
        synced.last_success if synced else "",
    )


def _skipped(unreadable: Mapping[str, str]) -> list[str]:
    return capped(metadata.as_notices(unreadable), _MAX_NAMED, "{} more files were skipped")


def _notices(semantic: embeddings.Scores, stays: bool) -> list[str]:
    if semantic.notice or not semantic.unfinished:
        return [semantic.notice] if semantic.notice else []
    if stays:
        return [] if semantic.documents else ["These hits are by keyword: vectors are being built."]
    which = "some documents were" if semantic.documents else "the documents were"
    return [f"{which} searched by keyword alone; `oracles memory reindex` builds their vectors"]
