"""Slack: a channel's messages, as one item for each thread."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from oracles.core.errors import OraclesError
from oracles.leaks.mask import mask
from oracles.memory.sources.base import Comment, Feed, Item, Page, Record, version_of
from oracles.memory.sources.client import Client, Query, RefusedError, Reply

_DAY_SECONDS = 24 * 3600
_TITLE_CHARS = 80
_NOISE = re.compile(r"(?:channel|group)_\w+|bot_add|bot_remove|pinned_item")
_TAG = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_TEXT_KEYS = ("pretext", "title", "text", "value", "url")
_STATUSES = {"thread_not_found": 404, "message_not_found": 404, "unknown_method": 404}


def feeds(client: Client, scope: str) -> list[Feed]:
    api = f"{client.url.removesuffix('/api')}/api"
    is_id = re.fullmatch(r"[CDG][A-Z0-9]+", scope)
    channel = scope if is_id else _channel_named(client, api, scope.removeprefix("#"))
    return [_Threads(client, api, channel, f"{_site(client, api)}/archives/{channel}")]


def _site(client: Client, api: str) -> str:
    """Return the workspace's address. Every method refuses a dead token, so this is for links."""
    try:
        site = _checked(client.get(f"{api}/auth.test")).data.get("url")
    except RefusedError as error:
        if not error.is_missing:
            raise
        site = None
    return str(site or api.removesuffix("/api")).rstrip("/")


def _channel_named(client: Client, api: str, name: str) -> str:
    # Asked apart, since each kind needs a scope of its own.
    for kind in ("public_channel", "private_channel"):
        query: Query = {"types": kind, "limit": 1000}
        for reply, _ in client.pages(f"{api}/conversations.list", query, _next):
            for row in reply.rows("channels"):
                if row["name"] == name:
                    return str(row["id"])
    raise OraclesError("no channel has that name; check `scope`, and that the token may read it")


@dataclass
class _Threads(Feed):
    client: Client
    api: str
    channel: str
    archive: str
    names: dict[str, str] = field(default_factory=dict)
    started: float = field(default_factory=time.time)

    name = "messages"
    # A thread is listed by the date of its first message, whatever has happened to it since.
    overlap = 14 * _DAY_SECONDS

    def pages(self, since: float, resume: str) -> Iterator[Page]:
        query: Query = {"channel": self.channel, "limit": 200}
        if since:
            query = {**query, "oldest": f"{since:.6f}"}
        url = f"{self.api}/conversations.history"
        for reply, following in self.client.pages(url, resume or query, _next):
            rows = filter(_starts_thread, reply.rows("messages"))
            yield Page([self._record(row) for row in rows], following)

    def is_gone(self, id_: str) -> bool:
        try:
            return not self._thread(id_)
        except RefusedError as error:
            if not error.is_missing:
                raise
            return True

    def suspects(self, held: dict[str, float]) -> list[str] | None:
        # Such a channel is read whole in one request, old threads included.
        return None if len(held) < 200 else []

    def _record(self, row: Any) -> Record:
        # An edited reply leaves no trace in the history, so each sync reads a lively thread.
        latest = float(row.get("latest_reply", 0))
        sync = self.started if self.started - latest < _DAY_SECONDS else None
        version = version_of(_words(row), latest, row.get("reply_count"), sync)
        return Record(row["ts"], row["ts"], float(row["ts"]), version, partial(self._item, row))

    def _thread(self, ts: str) -> list[Any]:
        query: Query = {"channel": self.channel, "ts": ts, "limit": 200}
        pages = self.client.pages(f"{self.api}/conversations.replies", query, _next)
        return [row for reply, _ in pages for row in reply.rows("messages")]

    def _item(self, first: Any) -> Item:
        rows = self._thread(first["ts"]) if first.get("reply_count") else []
        replies = [self._comment(row) for row in rows if row["ts"] != first["ts"]]
        opening = self._comment(first)
        # Cut after masking, as half a secret is not recognised.
        title = " ".join(mask(opening.body).split())[:_TITLE_CHARS]
        link = f"{self.archive}/p{first['ts'].replace('.', '')}"
        return Item(title, link, f"{opening.author}:\n\n{opening.body}", comments=replies)

    def _comment(self, row: Any) -> Comment:
        author = self._name(row["user"]) if row.get("user") else row.get("username", "bot")
        text = _TAG.sub(self._untagged, _words(row))
        text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
        return Comment(author, float(row["ts"]), text)

    def _untagged(self, tag: re.Match[str]) -> str:
        target, label = tag[1], tag[2]
        if target[0] == "@":
            return f"@{label or self._name(target[1:])}"
        if target[0] == "#":
            return f"#{label or target[1:]}"
        if target[0] == "!":
            return label or f"@{target[1:]}"
        return f"[{label}]({target})" if label else target

    def _name(self, user: str) -> str:
        if user not in self.names:
            self.names[user] = user
            # Without the scope `users:read`, the id has to do.
            with suppress(RefusedError):
                reply = _checked(self.client.get(f"{self.api}/users.info", {"user": user}))
                self.names[user] = reply.data["user"]["name"]
        return self.names[user]


def _starts_thread(row: Any) -> bool:
    is_reply = row.get("thread_ts", row["ts"]) != row["ts"]
    return not is_reply and not _NOISE.fullmatch(row.get("subtype", ""))


def _words(row: Any) -> str:
    """Collect a message's text. A bot's may be in blocks, while a user's blocks repeat it."""
    blocks = [block for block in row.get("blocks", ()) if block["type"] != "rich_text"]
    parts = _strings([blocks if row.get("text") else row.get("blocks"), row.get("attachments")])
    files = (file.get("name", "") for file in row.get("files", ()))
    return "\n\n".join(filter(None, dict.fromkeys([row.get("text", ""), *parts, *files])))


def _strings(node: object, key: str = "") -> Iterator[str]:
    if isinstance(node, dict):
        for name, value in node.items():
            yield from _strings(value, name)
    elif isinstance(node, list):
        for value in node:
            yield from _strings(value)
    elif isinstance(node, str) and key in _TEXT_KEYS:
        yield node


def _checked(reply: Reply) -> Reply:
    """Raise the error that Slack sent with status 200."""
    if not reply.data["ok"]:
        error, needed = reply.data["error"], reply.data.get("needed")
        hint = f"give the token {needed}" if needed else "check `token_env` and `scope`"
        message = f"Slack answered {error} to {reply.url.path}; {hint}"
        raise RefusedError(message, _STATUSES.get(error, 400))
    return reply


def _next(reply: Reply) -> str:
    cursor = (_checked(reply).data.get("response_metadata") or {}).get("next_cursor")
    return reply.query_with("cursor", cursor) if cursor else ""
