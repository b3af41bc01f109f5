"""What a service gives to a sync: feeds of records, each of which is an item or a comment."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Protocol

from oracles.memory.sources.client import Client
from oracles.state.cache import digest


@dataclass(frozen=True)
class Comment:
    author: str
    created: float
    """In seconds since the epoch, as are all times in this package."""
    body: str


@dataclass(frozen=True)
class Item:
    """A ticket, a merge request, a page or a thread."""

    title: str
    link: str
    body: str = ""
    key: str = ""
    state: str = ""
    comments: Sequence[Comment] = ()


@dataclass(frozen=True)
class Record:
    """One row of a listing."""

    id: str
    item: str
    """Names the item that it is, or that it comments on."""
    updated: float
    version: str
    """The record is loaded when this changes, and every time if it is empty."""
    load: Callable[[], Item | Comment | None]
    """It may send requests. `None` leaves the record out."""


@dataclass(frozen=True)
class Page:
    records: Sequence[Record]
    following: str
    """Where to resume after this page, or empty after the last."""


class Feed(ABC):
    """One listing of a scope, such as a repository's issues or its comments."""

    name: str
    lists_items = True
    tells_gone_from_hidden = False
    """`is_gone` can be believed even when the listing is empty."""
    overlap: float = 600
    """Seconds to read again, since a write may be listed some time after its date."""

    @abstractmethod
    def pages(self, since: float, resume: str) -> Iterator[Page]:
        """List at least the records updated from `since` on, which is 0 for all."""

    @abstractmethod
    def is_gone(self, id_: str) -> bool:
        """Ask for a record that a listing lacked."""

    def suspects(self, held: dict[str, float]) -> list[str] | None:
        """Name the records that may have been deleted, if that takes only a few requests.

        `held` has the date of each record, oldest first. `None` asks for a full listing.
        """
        return []

    def ticket(self, key: str) -> Item | None:
        """Fetch a ticket's state, if the listing cannot be trusted for it."""
        return None


class Service(Protocol):
    """A module for one service."""

    def feeds(self, client: Client, scope: str) -> list[Feed]:
        """Return the scope's feeds, items first. Raise if a dead token would look like no items."""


def version_of(*parts: object) -> str:
    return digest(json.dumps(parts))


def seconds(date: str) -> float:
    return datetime.fromisoformat(date).timestamp()


def iso(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
