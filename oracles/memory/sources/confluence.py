"""Confluence Cloud and Data Center: a space's pages and their comments."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

from oracles.core.errors import OraclesError, UnavailableError
from oracles.memory.sources import atlassian
from oracles.memory.sources.base import Comment, Feed, Item, Page, Record, seconds, version_of
from oracles.memory.sources.client import Client, Query, RefusedError, Reply, query_of

_NEWEST_FIRST = "order by lastmodified desc"


def feeds(client: Client, scope: str) -> list[Feed]:
    pages = _find_pages(client, scope)
    comments = _Comments(client, f"{pages.base}/rest/api/content/search", scope)
    if not comments.can_be_searched():
        return [pages]
    return [replace(pages, comments_path=""), comments]


def _find_pages(client: Client, scope: str) -> "_Pages":
    """Try the likelier edition first: the form of the token only suggests which it is."""
    wiki = f"{client.url.removesuffix('/wiki')}/wiki"
    bases = (wiki, client.url) if atlassian.is_cloud(client) else (client.url, wiki)
    for base in dict.fromkeys(bases):
        # A dead token would still be shown the public pages.
        user = client.find(f"{base}/rest/api/user/current") if client.token else None
        if user and user.data.get("type") == "anonymous":
            raise UnavailableError("Confluence refused the token; check `token_env`")
        if base == wiki and (spaces := client.find(f"{base}/api/v2/spaces", {"keys": scope})):
            if rows := spaces.rows("results"):
                return _cloud_pages(client, base, rows[0])
        elif client.find(f"{base}/rest/api/content", {"spaceKey": scope, "limit": 1}):
            return _server_pages(client, base, scope)
    raise OraclesError(
        "no space has that key; check `url` and `scope`, and that the token may read it"
    )


def _cloud_pages(client: Client, base: str, space: Any) -> "_Pages":
    api, body = f"{base}/api/v2", {"body-format": "storage"}
    url, query = f"{api}/spaces/{space['id']}/pages", {"status": "current", "limit": "250"}
    return _Pages(client, base, url, query, f"{api}/pages", body, space, "footer-comments")


def _server_pages(client: Client, base: str, scope: str) -> "_Pages":
    url, expand = f"{base}/rest/api/content", {"expand": "body.storage,space,version"}
    query = {"spaceKey": scope, "type": "page", "expand": "version", "limit": "250"}
    return _Pages(client, base, url, query, url, expand, {"key": scope}, "child/comment")


@dataclass
class _Pages(Feed):
    """A date in CQL has no time zone. So its records have none, and each sync lists them all."""

    client: Client
    base: str
    list_url: str
    list_query: Query
    page_url: str
    page_query: Query
    space: Any
    comments_path: str
    """Where a page's comments are, if they have no feed of their own."""

    name = "pages"

    def pages(self, since: float, resume: str) -> Iterator[Page]:
        for reply, following in self.client.pages(self.list_url, resume or self.list_query, _next):
            yield Page([self._record(row) for row in reply.rows("results")], following)

    def is_gone(self, id_: str) -> bool:
        reply = self.client.find(f"{self.page_url}/{id_}", self.page_query)
        if reply is None or reply.data.get("status", "current") != "current":
            return True
        if "id" in self.space:
            return str(reply.data["spaceId"]) != str(self.space["id"])
        return bool(reply.data["space"]["key"].lower() != self.space["key"].lower())

    def _record(self, row: Any) -> Record:
        version = version_of(row["version"]["number"], row["title"])
        return Record(row["id"], f"page-{row['id']}", 0, version, partial(self._item, row["id"]))

    def _item(self, id_: str) -> Item:
        page = self.client.get(f"{self.page_url}/{id_}", self.page_query).data
        link = page["_links"].get("base", self.base) + page["_links"]["webui"]
        url, rows = f"{self.page_url}/{id_}/{self.comments_path}", []
        if self.comments_path:
            rows = self.client.rows_if_any(url, self.page_query, _next, "results")
        return Item(page["title"], link, _text(page), comments=list(map(_comment, rows)))


@dataclass
class _Comments(Feed):
    """A comment does not change its page's version. Only a search lists those of a whole space."""

    client: Client
    url: str
    space: str
    begun: Iterator[tuple[Reply, str]] | None = None

    name = "comments"
    lists_items = False

    def can_be_searched(self) -> bool:
        """Ask for the first page, and keep it for the listing."""
        replies = self.client.pages(self.url, self._query(_NEWEST_FIRST), _next)
        try:
            reply, following = next(replies)
        except RefusedError:
            return False
        self.begun = chain([(reply, following)], replies)
        return all(row.get("type") == "comment" for row in reply.rows("results"))

    def pages(self, since: float, resume: str) -> Iterator[Page]:
        replies, self.begun = self.begun, None
        if resume or replies is None:
            replies = self.client.pages(self.url, resume or self._query(_NEWEST_FIRST), _next)
        for reply, following in replies:
            records = [_comment_record(row) for row in reply.rows("results")]
            if records and records[-1].updated < since:
                yield Page(records, "")
                return
            yield Page(records, following)

    def is_gone(self, id_: str) -> bool:
        return not self.client.get(self.url, self._query(f"and id = {int(id_)}")).rows("results")

    def _query(self, ending: str) -> Query:
        cql = f"type = comment and space = {json.dumps(self.space)} {ending}"
        return {"cql": cql, "expand": "body.storage,container,version", "limit": 50}


def _comment_record(row: Any) -> Record:
    comment, page = _comment(row), f"page-{row['container']['id']}"
    version = version_of(row["version"]["number"])
    return Record(row["id"], page, comment.created, version, lambda: comment)


def _comment(row: Any) -> Comment:
    version = row.get("version") or {}
    date = version.get("when") or version.get("createdAt")
    author = (version.get("by") or {}).get("displayName", "")
    return Comment(author, seconds(date) if date else 0, _text(row))


def _text(row: Any) -> str:
    return atlassian.storage_text(row["body"]["storage"]["value"])


def _next(reply: Reply) -> str:
    return query_of(reply.data.get("_links", {}).get("next") or "")
