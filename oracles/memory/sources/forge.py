"""The issues and comments of GitHub and Gitea, whose APIs have the same fields."""

import re
import time
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any
from urllib.parse import parse_qs

from oracles.core.errors import OraclesError
from oracles.memory.sources import deletions
from oracles.memory.sources.base import Comment, Feed, Item, Page, Record, iso, seconds, version_of
from oracles.memory.sources.client import Client, Query, RefusedError, Reply, query_of

_SETTLING_SECONDS = 60
_MAX_LAST_PAGE = 300
"""GitHub gives only so many pages, so a later link to the last one may not be the end."""


def repository_url(api: str, scope: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*/(?!\.\.?$)[\w.-]+", scope):
        raise OraclesError('write a repository in `scope` as "OWNER/NAME"')
    return f"{api}/repos/{scope}"


def _next_page(reply: Reply) -> str:
    """Follow the link. Gitea's comments and reviews have none, but a total."""
    if link := reply.link("next"):
        return query_of(link)
    page, rows = int(reply.url.params.get("page", 1)), len(reply.rows())
    # The server may cap the size of a page, so a short one need not be the last.
    has_more = 0 < page * rows < int(reply.headers.get("x-total-count", 0))
    return reply.query_with("page", page + 1) if has_more else ""


def _comment(row: Any) -> Comment:
    author, body = (row.get("user") or {}).get("login", ""), row.get("body") or ""
    return Comment(author, seconds(row.get("submitted_at") or row["created_at"]), body)


@dataclass
class _Listing(Feed):
    name: str
    client: Client
    url: str
    query: Query

    def pages(self, since: float, resume: str) -> Iterator[Page]:
        reached = since
        try:
            for reply, following in self.client.pages(
                self.url, resume or self._from(since), _next_page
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
        return deletions.by_counting(held, self._count)

    def _count(self, since: float) -> int | None:
        reply = self.client.get(self.url, {**self._from(since), "limit": 1, "per_page": 1})
        if total := reply.headers.get("x-total-count"):
            return int(total)
        if not reply.link("next"):
            return len(reply.rows())
        # GitHub gives no total, but may link to the last page.
        last = int(parse_qs(query_of(reply.link("last"))).get("page", [_MAX_LAST_PAGE])[0])
        return last if last < _MAX_LAST_PAGE and len(reply.rows()) == 1 else None

    def _from(self, since: float) -> Query:
        return {**self.query, "since": iso(since)} if since else self.query

    @abstractmethod
    def _record(self, row: Any) -> Record: ...


@dataclass
class Issues(_Listing):
    """Issues and pull requests, which are numbered together."""

    scope: str
    paging: Query

    tells_gone_from_hidden = True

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
        id_ = f"{number} {row.get('id')}"
        return Record(id_, str(number), updated, version, partial(self._item, row))

    def _item(self, row: Any) -> Item:
        number = row["number"]
        comments: list[Comment] = []
        if row.get("pull_request"):
            comments += self._reviews(number)
        if row.get("comments") and not self._lists_all_comments:
            comments += map(_comment, self._rows(f"{self.url}/{number}/comments"))
        key, body = f"{self.scope}#{number}", row.get("body") or ""
        return Item(row["title"], row["html_url"], body, key, _state(row), comments)

    @cached_property
    def _lists_all_comments(self) -> bool:
        return bool(self.client.find(f"{self.url}/comments", self.paging))

    def _reviews(self, number: int) -> Iterator[Comment]:
        url = f"{self.url.removesuffix('/issues')}/pulls/{number}/reviews"
        for row in self._rows(url):
            if row.get("state") == "PENDING":
                continue
            if row.get("body"):
                yield _comment(row)
            # Only Gitea has this field. GitHub lists the comments on code for a whole repository.
            if row.get("comments_count"):
                yield from map(_comment, self.client.get(f"{url}/{row['id']}/comments").rows())

    def _rows(self, url: str) -> list[Any]:
        return self.client.rows_if_any(url, self.paging, _next_page)


class Comments(_Listing):
    """A whole repository's comments. An edited one does not change its issue's date."""

    lists_items = False

    def is_gone(self, id_: str) -> bool:
        return self.client.find(f"{self.url}/{id_}") is None

    def _record(self, row: Any) -> Record:
        number = (row.get("issue_url") or row["pull_request_url"]).rpartition("/")[2]
        updated, version = seconds(row["updated_at"]), version_of(row.get("body"))
        return Record(str(row["id"]), number, updated, version, partial(_comment, row))


def _state(row: Any) -> str:
    if (row.get("pull_request") or {}).get("merged_at"):
        return "merged"
    reason = (row.get("state_reason") or "").replace("_", " ")
    return f"{row['state']} ({reason})" if reason else str(row["state"])
