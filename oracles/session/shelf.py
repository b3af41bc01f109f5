"""Remembers which documents have `paths`, so that an edit does not wait for a project's listing."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from oracles.core import globs
from oracles.documents.collection import Library
from oracles.documents.document import Document

_FRESH_SECONDS = 10
_REST = 200
"""A listing is made anew once it is this many times as old as it took to make."""
_MOST = 200


@dataclass(frozen=True)
class _Listing:
    globs: dict[str, tuple[str, ...]]
    good_until: float


_listings: dict[tuple[str, Path], _Listing] = {}


def scoped(
    session: str, library: Library, touched: Iterable[str], about: Sequence[str] = ()
) -> list[Document]:
    """The documents that have `paths`, as they read now.

    One that someone else has just added may not be among them yet. With `about`, those that were
    not about any of these files are not read again.
    """
    listing = _listings.get((session, library.root)) or restock(session, library)
    listed = (
        document
        for document, patterns in listing.globs.items()
        if not about or any(globs.matches(path, patterns) for path in about)
    )
    return [each for each in library.steering(sorted({*listed, *touched})) if each.paths]


def is_stale(session: str, root: Path) -> bool:
    listing = _listings.get((session, root))
    return listing is None or listing.good_until < time.monotonic()


def restock(session: str, library: Library) -> _Listing:
    started = time.monotonic()
    found = {each.path: each.paths for each in library.documents if each.paths}
    rest = max(_FRESH_SECONDS, _REST * (time.monotonic() - started))
    if len(_listings) >= _MOST:
        _listings.clear()
    listing = _listings[session, library.root] = _Listing(found, started + rest)
    return listing
