"""GitLab: a project's issues and merge requests with their notes, but for confidential ones."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import quote

from oracles.memory.sources import deletions
from oracles.memory.sources.base import Comment, Feed, Item, Page, Record, iso, seconds, version_of
from oracles.memory.sources.client import Client, Query

_SETTLING_SECONDS = 300
"""A note moves its item's date at most once a minute, and our clock may be ahead."""


def feeds(client: Client, scope: str) -> list[Feed]:
    url = f"{client.url.removesuffix('/api/v4')}/api/v4/projects/{quote(scope, safe='')}"
    return [
        _Items("issues", client, f"{url}/issues", f"{scope}#"),
        _Items("merge requests", client, f"{url}/merge_requests", f"{scope}!"),
    ]


@dataclass
class _Items(Feed):
    name: str
    client: Client
    url: str
    prefix: str

    def pages(self, since: float, resume: str) -> Iterator[Page]:
        for reply, following in self.client.pages(self.url, resume or _query(since, 100)):
            yield Page([self._record(row) for row in reply.rows()], following)

    def is_gone(self, id_: str) -> bool:
        return self.client.find(f"{self.url}/{id_}") is None

    def suspects(self, held: dict[str, float]) -> list[str] | None:
        return deletions.by_counting(held, self._count)

    def _count(self, since: float) -> int | None:
        # The header is missing above 10,000.
        total = self.client.get(self.url, _query(since, 1)).headers.get("x-total")
        return int(total) if total else None

    def _record(self, row: Any) -> Record:
        number, updated = str(row["iid"]), seconds(row["updated_at"])
        notes = row.get("user_notes_count")
        is_settled = notes is not None and time.time() - updated > _SETTLING_SECONDS
        version = version_of(updated, notes, row["web_url"]) if is_settled else ""
        name = number if self.prefix.endswith("#") else f"mr-{number}"
        return Record(number, name, updated, version, partial(self._item, row))

    def _item(self, row: Any) -> Item | None:
        if row.get("confidential"):
            return None
        notes = list(self._notes(row["iid"])) if row.get("user_notes_count") != 0 else []
        state = "open" if row["state"] == "opened" else row["state"]
        key = f"{self.prefix}{row['iid']}"
        return Item(row["title"], row["web_url"], row.get("description") or "", key, state, notes)

    def _notes(self, number: int) -> Iterator[Comment]:
        query: Query = {"sort": "asc", "per_page": 100}
        for reply, _ in self.client.pages(f"{self.url}/{number}/notes", query):
            for row in reply.rows():
                if not any(map(row.get, ("system", "internal", "confidential"))):
                    author = (row.get("author") or {}).get("username", "")
                    yield Comment(author, seconds(row["created_at"]), row["body"])


def _query(since: float, size: int) -> Query:
    # Newest first, so that an item that changes meanwhile pushes no other past us.
    query: Query = {"order_by": "updated_at", "sort": "desc", "per_page": size}
    return {**query, "updated_after": iso(since)} if since else query
