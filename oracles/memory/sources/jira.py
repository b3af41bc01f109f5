"""Jira Cloud and Data Center: a project's issues with their comments, but for restricted ones."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from oracles.core.errors import OraclesError
from oracles.memory.sources import atlassian, deletions
from oracles.memory.sources.base import Comment, Feed, Item, Page, Record, seconds, version_of
from oracles.memory.sources.client import Client, Query, RefusedError, Reply

_STATE_FIELDS = "summary,status,resolution,updated"
_FIELDS = f"{_STATE_FIELDS},description,comment"


def feeds(client: Client, scope: str) -> list[Feed]:
    if not re.fullmatch(r"[A-Za-z]\w*", scope):
        raise OraclesError('write a project in `scope` as its key, such as "SHOP"')
    issues = _Issues(client, client.url, scope.upper(), atlassian.is_cloud(client))
    if client.token:
        # A search answers a dead token with no issues.
        client.find(f"{issues.api}/myself")
    # That is the gateway for scoped tokens, which serves no pages.
    if "/ex/jira/" in client.url and (server := client.find(f"{issues.api}/serverInfo")):
        issues.site = server.data["baseUrl"]
    return [issues]


@dataclass
class _Issues(Feed):
    client: Client
    site: str
    project: str
    is_cloud: bool

    name = "issues"

    @property
    def api(self) -> str:
        return f"{self.client.url}/rest/api/{3 if self.is_cloud else 2}"

    def pages(self, since: float, resume: str) -> Iterator[Page]:
        try:
            yield from self._pages(since, resume)
        except RefusedError as error:
            if not error.is_missing:
                raise
            # Each edition lacks the other's search, and the token's form only suggests which it is.
            self.is_cloud = not self.is_cloud
            try:
                yield from self._pages(since, resume)
            except RefusedError:
                self.is_cloud = not self.is_cloud
                raise error from None

    def _pages(self, since: float, resume: str) -> Iterator[Page]:
        for reply, following in self._search(resume or self._query(since, _FIELDS, 100)):
            yield Page([self._record(row) for row in reply.rows("issues")], following)

    def is_gone(self, id_: str) -> bool:
        reply = self.client.find(f"{self.api}/issue/{id_}", {"fields": "updated"})
        # A moved issue keeps its id, and takes a key of its new project.
        return reply is None or not reply.data["key"].startswith(f"{self.project}-")

    def suspects(self, held: dict[str, float]) -> list[str] | None:
        if not self.is_cloud:
            return deletions.by_counting(held, self._count)
        pages = self._search(self._query(0, "id", 5000))
        ids = [row["id"] for reply, _ in pages for row in reply.rows("issues")]
        return deletions.by_listing(held, ids)

    def ticket(self, key: str) -> Item | None:
        """Ask for the issue itself: a search lags, and does not know a moved issue's old key."""
        if not re.fullmatch(rf"{self.project}-\d+", key):
            return None
        reply = self.client.find(f"{self.api}/issue/{key}", {"fields": _STATE_FIELDS})
        return self._heading(reply.data) if reply else None

    def _query(self, since: float, fields: str, size: int) -> Query:
        # A quoted date would be read in the account's time zone.
        recent = f" AND updated >= {int(since * 1000)}" if since else ""
        # Newest first, so that an issue that changes meanwhile pushes no other past us.
        jql = f'project = "{self.project}"{recent} ORDER BY updated DESC'
        return {"jql": jql, "fields": fields, "maxResults": size}

    def _search(self, query: Query | str) -> Iterator[tuple[Reply, str]]:
        if self.is_cloud:
            return self.client.pages(f"{self.api}/search/jql", query, _by_token)
        return self.client.pages(f"{self.api}/search", query, _by_offset("issues"))

    def _count(self, since: float) -> int:
        return int(self.client.get(f"{self.api}/search", self._query(since, "id", 1)).data["total"])

    def _record(self, row: Any) -> Record:
        updated = seconds(row["fields"]["updated"])
        return Record(row["id"], row["id"], updated, version_of(row), partial(self._item, row))

    def _heading(self, row: Any) -> Item:
        fields, key = row["fields"], row["key"]
        state, resolution = fields["status"]["name"], (fields.get("resolution") or {}).get("name")
        if resolution and resolution != state:
            state += f" ({resolution})"
        return Item(fields["summary"], f"{self.site}/browse/{key}", key=key, state=state)

    def _item(self, row: Any) -> Item:
        field = row["fields"].get("comment") or {}
        rows = field.get("comments", [])
        # A search may cut the comments, or leave them out.
        if not field or len(rows) < field.get("total", 0):
            url, following = f"{self.api}/issue/{row['key']}/comment", _by_offset("comments")
            rows = self.client.rows_if_any(url, {"maxResults": 100}, following, "comments") or rows
        comments = [_comment(comment) for comment in rows if not comment.get("visibility")]
        body = atlassian.jira_text(row["fields"].get("description"))
        return replace(self._heading(row), body=body, comments=comments)


def _comment(row: Any) -> Comment:
    author = (row.get("author") or {}).get("displayName", "")
    return Comment(author, seconds(row["created"]), atlassian.jira_text(row.get("body")))


def _by_token(reply: Reply) -> str:
    token = reply.data.get("nextPageToken")
    return reply.query_with("nextPageToken", token) if token else ""


def _by_offset(key: str) -> Callable[[Reply], str]:
    def following(reply: Reply) -> str:
        # The server may give fewer rows than were asked for.
        rows = reply.rows(key)
        end = reply.data["startAt"] + len(rows)
        return reply.query_with("startAt", end) if rows and end < reply.data["total"] else ""

    return following
