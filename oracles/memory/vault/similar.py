"""Find the documents that are about the same thing as a text, by the words that they share."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from oracles.documents.document import Document
from oracles.memory.index import tokenize

_MAX_CHARS = 4000
_MIN_OVERLAP = 0.3
"""Of the shorter of the two, since a task may be one line or a page."""
_MIN_OF_TITLE = 0.6


def ranked(text: str, documents: Sequence[Document]) -> list[Document]:
    """Return the documents that bear on the text, closest first.

    Unlike a search, it usually finds nothing. It needs no index, so that a hook can use it.
    """
    asked = _terms(text[:_MAX_CHARS])
    words = [(_terms(doc.title), _terms(doc.body[:_MAX_CHARS])) for doc in documents]
    counts = Counter(term for title, body in words for term in title | body)

    def weight(terms: frozenset[str], title: frozenset[str]) -> float:
        """Add up how rare the terms are. Those of the title count twice."""
        counted = (*terms, *(terms & title))
        return sum(math.log(1 + len(documents) / max(1, counts[term])) for term in counted)

    scored = []
    for document, (title, body) in zip(documents, words, strict=True):
        shared = asked & (title | body)
        if len(shared) < 2 and not shared & title:
            continue
        score = weight(shared, title)
        overlap = score / min(weight(asked, title), weight(title | body, title))
        has_title = len(shared & title) >= max(2, _MIN_OF_TITLE * len(title))
        if has_title or overlap >= _MIN_OVERLAP:
            scored.append((score, document))
    return [document for _, document in sorted(scored, key=lambda pair: -pair[0])]


@lru_cache(maxsize=4096)
def _terms(text: str) -> frozenset[str]:
    return frozenset(tokenize.terms(text, tokenize.language_of(text)))
