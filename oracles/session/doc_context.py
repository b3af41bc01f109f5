"""What an agent is given with its first edit in a module: its guide, specs and decisions."""

import contextlib
import time
from collections.abc import Iterable, Sequence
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

_DELIVERED_TYPES = ("spec", "decision")
_MOST_FILES = 50
_FRESH_SECONDS = 10
_REST = 200
"""A listing is made anew once it is this many times as old as it took to make."""
_MOST = 200


def for_edits(paths: Sequence[str], context: RunContext, call: Call) -> str:
    settings, library, state = context.settings, context.library, call.state
    paths = [each for each in paths[:_MOST_FILES] if not globs.is_vendored(each)]
    if not paths or not settings.of("docs").enabled:
        return ""
    try:
        touched = filter(is_markdown, state.ledger.paths(context.root))
        scoped = _scoped_documents(state.ledger.session, library, touched, about=paths)
    except OraclesError:
        # The oracle meets the same error, and tells of it.
        scoped = []
    found = [covered_files.nearest_guide(path, library) for path in paths]
    found += [
        each
        for each in scoped
        if each.type in _DELIVERED_TYPES and any(covered_files.covers(each, path) for path in paths)
    ]
    documents: dict[str, Document] = {str(context.root / d.path): d for d in found if d}
    new = state.store.give(call.event.agent, documents)
    # It has just read what it edits.
    unread = [each for name, each in documents.items() if name in new and each.path not in paths]
    return doc_excerpts.documents(unread, call.prefix(context.root))


def refresh_listing(root: Path, call: Call, *, even_if_fresh: bool = False) -> None:
    """Reads the project's documents again, after a hook's reply, so that no edit waits for it."""
    if even_if_fresh or _is_stale(call.state.ledger.session, root):
        with contextlib.suppress(OraclesError):
            context = call.open(root)
            if context.git and context.settings.of("docs").enabled:
                _list_documents(call.state.ledger.session, context.library)


@dataclass(frozen=True)
class _Listing:
    globs: dict[str, tuple[str, ...]]
    good_until: float


_listings: dict[tuple[str, Path], _Listing] = {}


def _scoped_documents(
    session: str, library: Library, touched: Iterable[str], about: Sequence[str] = ()
) -> list[Document]:
    """The documents that have `paths`, as they read now.

    One that someone else has just added may not be among them yet. With `about`, those that were
    not about any of these files are not read again.
    """
    listing = _listings.get((session, library.root)) or _list_documents(session, library)
    listed = (
        document
        for document, patterns in listing.globs.items()
        if not about or any(globs.matches(path, patterns) for path in about)
    )
    return [each for each in library.steering(sorted({*listed, *touched})) if each.paths]


def _is_stale(session: str, root: Path) -> bool:
    listing = _listings.get((session, root))
    return listing is None or listing.good_until < time.monotonic()


def _list_documents(session: str, library: Library) -> _Listing:
    started = time.monotonic()
    found = {each.path: each.paths for each in library.documents if each.paths}
    rest = max(_FRESH_SECONDS, _REST * (time.monotonic() - started))
    if len(_listings) >= _MOST:
        _listings.clear()
    listing = _listings[session, library.root] = _Listing(found, started + rest)
    return listing
