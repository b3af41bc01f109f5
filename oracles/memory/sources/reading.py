"""Bring the store up to date with one feed: what changed, then what was deleted."""

import time
from collections.abc import Callable

from oracles.core.errors import OraclesError
from oracles.memory.sources.base import Feed
from oracles.memory.sources.client import RefusedError
from oracles.memory.sources.store import Bookmark, Store

_FULL_LISTING_SECONDS = 24 * 3600


def read(feed: Feed, store: Store, advance: Callable[[], None], *, is_full: bool) -> None:
    """Read the feed. `advance` is called for each record."""
    bookmark = store.bookmark(feed.name)
    if bookmark.following:
        try:
            _go_on(feed, store, bookmark, advance)
        except RefusedError:
            # A page token expires, so the listing starts over.
            bookmark.following = ""

    is_recent = 0 <= time.time() - bookmark.listed_at < _FULL_LISTING_SECONDS
    since = max(0, int(bookmark.cursor - feed.overlap)) if is_recent else 0
    listed = _list(feed, store, bookmark, since, advance)
    suspects = feed.suspects(store.dates(feed.name)) if since else []
    if suspects is None:
        listed, suspects = _list(feed, store, bookmark, 0, advance), []
    suspects = list(dict.fromkeys([*store.unseen(feed.name), *suspects]))

    if suspects and not listed and feed.lists_items and _is_empty(feed):
        is_last = feed.tells_gone_from_hidden and len(store.dates(feed.name)) == 1
        if not ((is_full or is_last) and feed.is_gone(suspects[0])):
            store.set_bookmark(feed.name, Bookmark())
            raise OraclesError(
                f"an empty reply lists no {feed.name}, so nothing was removed; "
                "if all were deleted, run `oracles memory sync --full`"
            )
    for id_ in suspects:
        # A record can also slip between two pages, or be late in a search.
        if feed.is_gone(id_):
            store.remove(feed.name, id_)
        else:
            store.keep(feed.name, id_)
    store.commit()


def _list(
    feed: Feed, store: Store, bookmark: Bookmark, since: float, advance: Callable[[], None]
) -> int:
    bookmark.since, bookmark.started = since, time.time()
    bookmark.listed_at = bookmark.listed_at if since else 0
    store.expect(feed.name, since)
    store.set_bookmark(feed.name, bookmark)
    return _go_on(feed, store, bookmark, advance)


def _go_on(feed: Feed, store: Store, bookmark: Bookmark, advance: Callable[[], None]) -> int:
    """Read the rest of a listing, saving the place after each page. Return how many it listed."""
    listed = 0
    for page in feed.pages(bookmark.since, bookmark.following):
        for record in page.records:
            store.put(feed.name, record)
            advance()
        listed += len(page.records)
        bookmark.following = page.following
        if not page.following:
            # The service's own dates need no shared clock. But a record that was listed early
            # may have changed while a later one did.
            newest = max(store.dates(feed.name).values(), default=0)
            bookmark.cursor = min(newest, bookmark.started)
            bookmark.listed_at = bookmark.listed_at if bookmark.since else bookmark.started
        store.set_bookmark(feed.name, bookmark)
    return listed


def _is_empty(feed: Feed) -> bool:
    return not any(page.records for page in feed.pages(0, ""))
