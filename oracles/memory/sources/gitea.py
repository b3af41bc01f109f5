"""Gitea: a repository's issues, pull requests, comments and reviews."""

from oracles.memory.sources import forge
from oracles.memory.sources.base import Feed
from oracles.memory.sources.client import Client

_PAGE = {"limit": 50, "page": 1}
"""Without `page`, Gitea ignores the limit and sends all of a repository's comments at once."""


def feeds(client: Client, scope: str) -> list[Feed]:
    url = forge.repository_url(f"{client.url.removesuffix('/api/v1')}/api/v1", scope)
    return [
        forge.Issues("issues", client, f"{url}/issues", {"state": "all", **_PAGE}, scope, _PAGE),
        forge.Comments("comments", client, f"{url}/issues/comments", _PAGE),
    ]
