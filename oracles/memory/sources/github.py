"""GitHub and Enterprise Server: a repository's issues, pull requests, comments and reviews."""

from urllib.parse import urlsplit

from oracles.core.errors import OraclesError
from oracles.memory.sources import forge
from oracles.memory.sources.base import Feed
from oracles.memory.sources.client import Client, Query

_PAGE = {"per_page": 100}
_QUERY: Query = {"sort": "updated", "direction": "asc", **_PAGE}


def feeds(client: Client, scope: str) -> list[Feed]:
    if urlsplit(client.url).hostname == "github.com":
        raise OraclesError('GitHub\'s API has its own host; set `url = "https://api.github.com"`')
    client.headers["Accept"] = "application/vnd.github+json"
    client.headers["X-GitHub-Api-Version"] = "2022-11-28"
    url = forge.repository_url(client.url, scope)
    return [
        forge.Issues("issues", client, f"{url}/issues", {"state": "all", **_QUERY}, scope, _PAGE),
        forge.Comments("comments", client, f"{url}/issues/comments", _QUERY),
        forge.Comments("review comments", client, f"{url}/pulls/comments", _QUERY),
    ]
