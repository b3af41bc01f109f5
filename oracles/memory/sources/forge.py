"""The issues and comments of GitHub and Gitea, whose APIs have the same fields."""

import re
import time
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from oracles.core.errors import OraclesError
from oracles.memory.sources import deletions
from oracles.memory.sources.base import Comment, Feed, Item, Page, Record, iso, seconds, version_of
from oracles.memory.sources.client import Client, Query, RefusedError, Reply, query_of

_SETTLING_SECONDS = 60


def repository_url(api: str, scope: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*/(?!\.\.?$)[\w.-]+", scope):
        raise OraclesError('write a repository in `scope` as "OWNER/NAME"')
    return f"{api}/repos/{scope}"


def next_page(reply: Reply) -> str:
    """Follow the link. Gitea's comments and reviews have none, but a total."""
    if reply.next_link:
        return query_of(reply.next_link)
    page, rows = int(reply.url.params.get("page", 1)), len(reply.rows())
    # The server may cap the size of a page, so a short one need not be the last.
    has_more = 0 < page * rows < int(reply.headers.get("x-total-count", 0))
    return reply.query_with("page", page + 1) if has_more else ""


def author(row: Any) -> str:
    return str((row.get("user") or {}).get("login", ""))


def comment(row: Any) -> Comment:
    return Comment(author(row), seconds(row["created_at"]), row.get("body") or "")


@dataclass
class _Listing(Feed):
    name: str
    client: Client
    url: str
    query: Query
    has_totals: bool = field(default=False, kw_only=True)

    def pages(self, since: float, resume: str) -> Iterator[Page]:
        reached = since
        try:
            for reply, following in self.client.pages(
                self.url, resume or self._from(since), next_page
            ):
                records = [self._record(row) for row in reply.rows()]
                reached = max((record.updated for record in records), default=reached)
                yield Page(records, following)
        except RefusedError as error:
            # GitHub gives only so many pages of one query.
            if error.status != 422 or reached - 1 <= since:
                raise
            yield from self.pages(reached - 1, "")

    def suspects(self, held: dict[str, float]) -> list[str] | None:
        if self.has_totals:
            return deletions.by_counting(held, self._count)
        # Without a total, only a list of one page is cheap to compare.
        if len(held) > int(self.query["per_page"]):
            return []
        reply = self.client.get(self.url, self.query)
        return deletions.by_listing(held, [self._record(row).id for row in reply.rows()])

    def _count(self, since: float) -> int | None:
        reply = self.client.get(self.url, {**self._from(since), "limit": 1})
        total = reply.headers.get("x-total-count")
        return int(total) if total else None

    def _from(self, since: float) -> Query:
        return {**self.query, "since": iso(since)} if since else self.query

    @abstractmethod
    def _record(self, row: Any) -> Record: ...


@dataclass
class Issues(_Listing):
    """Issues and pull requests, which are numbered together."""

    scope: str
    reviews: Callable[[int], Sequence[Comment]] = lambda _: ()

    def is_gone(self, id_: str) -> bool:
        reply = self.client.find(f"{self.url}/{id_.partition(' ')[0]}")
        # A transferred issue redirects to a new one.
        return reply is None or self._record(reply.data).id != id_

    def _record(self, row: Any) -> Record:
        number, updated = row["number"], seconds(row["updated_at"])
        version = version_of(updated, row["title"], row.get("body"), _state(row), row["html_url"])
        # A review shows only in the date, which a second one in the same second leaves as it is.
        if row.get("pull_request") and time.time() - updated < _SETTLING_SECONDS:
            version = ""
        id_ = f"{number} {row['id']}"
        return Record(id_, str(number), updated, version, partial(self._item, row))

    def _item(self, row: Any) -> Item:
        reviews = self.reviews(row["number"]) if row.get("pull_request") else ()
        key = f"{self.scope}#{row['number']}"
        return Item(row["title"], row["html_url"], row.get("body") or "", key, _state(row), reviews)


class Comments(_Listing):
    """A whole repository's comments. An edited one does not change its issue's date."""

    lists_items = False

    def is_gone(self, id_: str) -> bool:
        return self.client.find(f"{self.url}/{id_}") is None

    def _record(self, row: Any) -> Record:
        number = (row.get("issue_url") or row["pull_request_url"]).rpartition("/")[2]
        updated, version = seconds(row["updated_at"]), version_of(row.get("body"))
        return Record(str(row["id"]), number, updated, version, partial(comment, row))


def _state(row: Any) -> str:
    if (row.get("pull_request") or {}).get("merged_at"):
        return "merged"
    reason = (row.get("state_reason") or "").replace("_", " ")
    return f"{row['state']} ({reason})" if reason else str(row["state"])
