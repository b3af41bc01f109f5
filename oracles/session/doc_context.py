"""Gives an agent a module's guide, specs and decisions with its first edit there."""

import contextlib
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.core import globs
from oracles.core.errors import OraclesError
from oracles.documents import covered_files
from oracles.documents.collection import Library
from oracles.documents.document import Document, is_markdown
from oracles.report import doc_excerpts
from oracles.session.hook_call import Call
from oracles.state.ledger import Ledger

_DELIVERED_TYPES = ("spec", "decision")
_MAX_FILES = 50
_FRESH_SECONDS = 10
_REFRESH_FACTOR = 200
"""A listing expires after this many times the time that it took to build."""
_MAX_LISTINGS = 200


@dataclass(frozen=True)
class _Listing:
    globs: dict[str, tuple[str, ...]]
    """The `paths` of each document that has any."""
    expires: float


_listings: dict[tuple[str, Path], _Listing] = {}


def for_edits(paths: Sequence[str], context: RunContext, call: Call) -> str:
    paths = [path for path in paths[:_MAX_FILES] if not globs.is_vendored(path)]
    if not paths or not context.settings.of("docs").enabled:
        return ""
    try:
        candidates = _candidates(paths, context, call.state.ledger)
    except OraclesError:
        # The docs oracle hits the same error, and reports it.
        candidates = []
    found = [covered_files.nearest_guide(path, context.library) for path in paths]
    for doc in candidates:
        is_wanted = doc.type in _DELIVERED_TYPES and not doc.is_withdrawn
        if is_wanted and any(covered_files.covers(doc, path) for path in paths):
            found.append(doc)
    documents = {str(context.root / doc.path): doc for doc in found if doc}
    new = call.state.store.give(call.event.agent, documents)
    # The agent has already read the files that it edits.
    unread = [doc for name, doc in documents.items() if name in new and doc.path not in paths]
    return doc_excerpts.documents(unread, call.prefix(context.root))


def refresh_listing(root: Path, call: Call, *, even_if_fresh: bool = False) -> None:
    """List the project's documents again. It runs after the reply, so no edit waits for it."""
    session = call.state.ledger.session
    listing = _listings.get((session, root))
    if even_if_fresh or listing is None or listing.expires < time.monotonic():
        with contextlib.suppress(OraclesError):
            context = call.open(root)
            if context.git and context.settings.of("docs").enabled:
                _list_documents(session, context.library)


def _candidates(paths: Sequence[str], context: RunContext, ledger: Ledger) -> list[Document]:
    """Read the documents that the agent changed, or that covered one of `paths` when listed.

    A document that someone else has just added may be missing until the next listing.
    """
    session, library = ledger.session, context.library
    names = set(filter(is_markdown, ledger.paths(context.root)))
    listing = _listings.get((session, library.root)) or _list_documents(session, library)
    for name, patterns in listing.globs.items():
        if any(globs.matches(path, patterns) for path in paths):
            names.add(name)
    return [doc for doc in library.steering(sorted(names)) if doc.paths]


def _list_documents(session: str, library: Library) -> _Listing:
    started = time.monotonic()
    found = {doc.path: doc.paths for doc in library.documents if doc.paths}
    lifetime = max(_FRESH_SECONDS, _REFRESH_FACTOR * (time.monotonic() - started))
    if len(_listings) >= _MAX_LISTINGS:
        _listings.clear()
    listing = _listings[session, library.root] = _Listing(found, started + lifetime)
    return listing
