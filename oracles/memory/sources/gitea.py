"""Gitea: a repository's issues, pull requests, comments and reviews."""

from functools import partial

from oracles.memory.sources import forge
from oracles.memory.sources.base import Comment, Feed, seconds
from oracles.memory.sources.client import Client, Query

_PAGE = {"limit": 50, "page": 1}
"""Without `page`, Gitea ignores the limit and sends all of a repository's comments at once."""


def feeds(client: Client, scope: str) -> list[Feed]:
    url = forge.repository_url(f"{client.url.removesuffix('/api/v1')}/api/v1", scope)
    query: Query = {"state": "all", **_PAGE}
    reviews = partial(_reviews, client, url)
    return [
        forge.Issues("issues", client, f"{url}/issues", query, scope, reviews, has_totals=True),
        forge.Comments("comments", client, f"{url}/issues/comments", _PAGE, has_totals=True),
    ]


def _reviews(client: Client, repository: str, number: int) -> list[Comment]:
    url, found = f"{repository}/pulls/{number}/reviews", []
    for reply, _ in client.pages(url, _PAGE, forge.next_page):
        for row in reply.rows():
            if row["state"] == "PENDING":
                continue
            if row["body"]:
                found.append(Comment(forge.author(row), seconds(row["submitted_at"]), row["body"]))
            if row["comments_count"]:
                found += map(forge.comment, client.get(f"{url}/{row['id']}/comments").rows())
    return found
