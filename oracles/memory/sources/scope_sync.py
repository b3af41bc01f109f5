"""Sync one scope of a source, such as a repository, into its folder."""

import sqlite3
from collections.abc import Callable, Mapping, Set
from contextlib import closing
from dataclasses import dataclass
from typing import Protocol

from oracles.config.settings import SourceSettings
from oracles.core.errors import OraclesError
from oracles.memory.sources import (
    confluence,
    connection,
    gitea,
    github,
    gitlab,
    jira,
    reading,
    slack,
    store,
    tickets,
)
from oracles.memory.sources.base import Item, Service
from oracles.memory.sources.cache import Folder
from oracles.memory.sources.client import Client, RefusedError
from oracles.memory.vault.references import Citation

SERVICES: Mapping[str, Service] = {
    "gitea": gitea,
    "github": github,
    "gitlab": gitlab,
    "jira": jira,
    "confluence": confluence,
    "slack": slack,
}


class Watcher(Protocol):
    def start(self, name: str) -> None:
        """Work on a source has begun."""

    def advance(self) -> None:
        """One more record was read."""

    def wait(self, seconds: float) -> None:
        """A request is about to be tried again."""


@dataclass(frozen=True)
class Request:
    watcher: Watcher
    cited: Set[Citation]
    """What the stubs cite."""
    tracked: Set[Citation]
    """The tickets whose state a note shows."""
    is_full: bool


@dataclass(frozen=True)
class Synced:
    summary: str
    found: Mapping[Citation, Item]


def run(source: SourceSettings, folder: Folder, env: Mapping[str, str], request: Request) -> Synced:
    with closing(connection.connect(source, env, request.watcher.wait)) as client:
        try:
            return _with_repair(lambda: _read(client, source, folder, request), folder)
        except OraclesError as error:
            raise type(error)(client.without_token(str(error))) from None
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
            detail = client.without_token(f"{type(error).__name__}: {error}")
            message = f"a reply is not as {source.service} gives it ({detail}); check `service`"
            raise OraclesError(message) from None


def _with_repair(work: Callable[[], Synced], folder: Folder) -> Synced:
    try:
        return work()
    except sqlite3.OperationalError:
        raise  # A full disk is no damage.
    except sqlite3.DatabaseError:
        store.discard(folder.path)
        return work()


def _read(client: Client, source: SourceSettings, folder: Folder, request: Request) -> Synced:
    feeds = SERVICES[source.service].feeds(client, folder.scope)
    with store.opened(folder.path) as records:
        if request.is_full:
            records.distrust()
        left_out = []
        for feed in feeds:
            try:
                reading.read(feed, records, request.watcher.advance, is_full=request.is_full)
            except RefusedError as error:
                # A project may have turned off its merge requests, or the server may lack a list.
                if feed is feeds[0] or error.status not in (403, 404) or records.dates(feed.name):
                    raise
                left_out.append(f"no list of {feed.name} (HTTP {error.status})")
        items = records.repair()
        found = tickets.look_up(request.cited, request.tracked, records, feeds[0])
        counts = f"{len(records.written)} written, {len(records.removed)} removed, {items} in all"
        return Synced("; ".join([counts, *left_out]), found)
