"""Find the items that notes and stubs cite, among those of one scope."""

import re
from collections.abc import Set

from oracles.memory.sources import item_text
from oracles.memory.sources.base import Feed, Item
from oracles.memory.sources.store import Store, file_name
from oracles.memory.vault.references import Citation

_HOST = re.compile(r"https?://([^/:]+)")
_PAGE_ID = re.compile(r"(?:/pages/|[?&]pageId=)(\d+)")


def look_up(
    cited: Set[Citation], tracked: Set[Citation], store: Store, feed: Feed
) -> dict[Citation, Item]:
    found = {}
    for citation in cited | tracked:
        live = feed.ticket(citation.key) if citation in tracked else None
        item = item_text.masked_item(live) if live else _stored(citation, store)
        # The same key on another host is another ticket.
        if item and _HOST.findall(citation.link)[:1] in ([], _HOST.findall(item.link)[:1]):
            found[citation] = item
    return found


def _stored(citation: Citation, store: Store) -> Item | None:
    if page := _PAGE_ID.search(citation.link):
        return store.item("file", file_name(f"page-{page[1]}"))
    return store.item("link", citation.link) or store.item("key", citation.key)
