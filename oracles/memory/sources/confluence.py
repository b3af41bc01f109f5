"""Confluence Cloud and Data Center: a space's pages and their comments."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from oracles.core.errors import OraclesError, UnavailableError
from oracles.memory.sources import atlassian
from oracles.memory.sources.base import Comment, Feed, Item, Page, Record, seconds, version_of
from oracles.memory.sources.client import Client, Query, Reply, query_of


def feeds(client: Client, scope: str) -> list[Feed]:
    is_cloud = atlassian.is_cloud(client)
    base = f"{client.url.removesuffix('/wiki')}/wiki" if is_cloud else client.url
    # A dead token would still be shown the public pages.
    user = client.find(f"{base}/rest/api/user/current") if client.token else None
    if user and user.data["type"] == "anonymous":
        raise UnavailableError("Confluence refused the token; check `token_env`")
    pages = _cloud_pages(client, base, scope) if is_cloud else _server_pages(client, base, scope)
    return [pages, _Comments(client, f"{base}/rest/api/content/search", scope)]


def _cloud_pages(client: Client, base: str, scope: str) -> "_Pages":
    api = f"{base}/api/v2"
    spaces = client.get(f"{api}/spaces", {"keys": scope}).rows("results")
    if not spaces:
        raise OraclesError("no space has that key; check `scope`, and that the token may read it")
    url, query = f"{api}/spaces/{spaces[0]['id']}/pages", {"status": "current", "limit": "250"}
    return _Pages(client, base, url, query, f"{api}/pages", {"body-format": "storage"}, spaces[0])


def _server_pages(client: Client, base: str, scope: str) -> "_Pages":
    url, expand = f"{base}/rest/api/content", {"expand": "body.storage,space"}
    query = {"spaceKey": scope, "type": "page", "expand": "version", "limit": "250"}
    return _Pages(client, base, url, query, url, expand, {"key": scope})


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

    name = "pages"

    def pages(self, since: float, resume: str) -> Iterator[Page]:
        for reply, following in self.client.pages(self.list_url, resume or self.list_query, _next):
            yield Page([self._record(row) for row in reply.rows("results")], following)

    def is_gone(self, id_: str) -> bool:
        reply = self.client.find(f"{self.page_url}/{id_}", self.page_query)
        if reply is None or reply.data["status"] != "current":
            return True
        if "id" in self.space:
            return bool(reply.data["spaceId"] != self.space["id"])
        return bool(reply.data["space"]["key"].lower() != self.space["key"].lower())

    def _record(self, row: Any) -> Record:
        version = version_of(row["version"]["number"], row["title"])
        return Record(row["id"], f"page-{row['id']}", 0, version, partial(self._item, row["id"]))

    def _item(self, id_: str) -> Item:
        page = self.client.get(f"{self.page_url}/{id_}", self.page_query).data
        link = page["_links"].get("base", self.base) + page["_links"]["webui"]
        return Item(page["title"], link, atlassian.storage_text(page["body"]["storage"]["value"]))


@dataclass
class _Comments(Feed):
    """A comment does not change its page's version. Only a search lists those of a whole space."""

    client: Client
    url: str
    space: str

    name = "comments"
    lists_items = False

    def pages(self, since: float, resume: str) -> Iterator[Page]:
        query = resume or self._query("order by lastmodified desc")
        for reply, following in self.client.pages(self.url, query, _next):
            records = [_comment(row) for row in reply.rows("results") if row["type"] == "comment"]
            if records and records[-1].updated < since:
                yield Page(records, "")
                return
            yield Page(records, following)

    def is_gone(self, id_: str) -> bool:
        return not self.client.get(self.url, self._query(f"and id = {int(id_)}")).rows("results")

    def _query(self, ending: str) -> Query:
        cql = f"type = comment and space = {json.dumps(self.space)} {ending}"
        return {"cql": cql, "expand": "body.storage,container,version", "limit": 50}


def _comment(row: Any) -> Record:
    version = row["version"]
    updated, author = seconds(version["when"]), (version.get("by") or {}).get("displayName", "")
    comment = Comment(author, updated, atlassian.storage_text(row["body"]["storage"]["value"]))
    page = f"page-{row['container']['id']}"
    return Record(row["id"], page, updated, version_of(version["number"]), lambda: comment)


def _next(reply: Reply) -> str:
    return query_of(reply.data.get("_links", {}).get("next") or "")
