"""The one HTTP client of all services: it does the paging, the retries and the limits."""

import base64
import json
import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from itertools import count
from typing import Any

import httpx2

from oracles.core.errors import OraclesError, UnavailableError
from oracles.leaks.mask import MASK

Query = Mapping[str, str | int]

_ATTEMPTS = 3
_MAX_WAIT_SECONDS = 60
_SILENCE_SECONDS = 30
_REPLY_SECONDS = 120
_MAX_REPLY_BYTES = 50_000_000
_MAX_REDIRECTS = 3
_SHORTEST_TOKEN = 12
"""A shorter one may be an ordinary word of a reply."""


class RefusedError(OraclesError):
    """The service refused one request. If it would refuse all, that is an `UnavailableError`."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status

    @property
    def is_missing(self) -> bool:
        return self.status in (404, 410)


@dataclass(frozen=True)
class Reply:
    data: Any
    url: httpx2.URL
    headers: httpx2.Headers
    links: Mapping[str | None, Mapping[str, str]]

    def link(self, relation: str) -> str:
        return self.links.get(relation, {}).get("url", "")

    def rows(self, key: str = "") -> list[Any]:
        rows = self.data[key] if key else self.data
        if not isinstance(rows, list):
            raise OraclesError(f"{self.url.path} did not answer with a list")
        return rows

    def query_with(self, key: str, value: str | int) -> str:
        return str(self.url.params.set(key, value))


def query_of(link: str) -> str:
    """Keep only a link's query. Behind a proxy or a gateway, its host and path are not ours."""
    query = link.partition("?")[2]
    if link and not query:
        raise OraclesError("the link to the next page names no page")
    return query


def _by_link_header(reply: Reply) -> str:
    return query_of(reply.link("next"))


class Client:
    """Sends GETs, one at a time, and only to the origin of `url`."""

    def __init__(self, url: str, token: str, on_wait: Callable[[float], None]) -> None:
        self.url = url.rstrip("/")
        self.token = token
        self._on_wait = on_wait
        self._host = httpx2.URL(url).netloc.decode()
        self._basic = base64.b64encode(token.encode()).decode()
        self._http = httpx2.Client(timeout=_SILENCE_SECONDS)
        self.headers = self._http.headers
        self.headers.update({"Accept": "application/json", "User-Agent": "oracles"})
        if token:
            scheme = f"Basic {self._basic}" if self.has_email else f"Bearer {token}"
            self.headers["Authorization"] = scheme

    @property
    def has_email(self) -> bool:
        """Say whether the token is `EMAIL:TOKEN`, as Atlassian's cloud wants it."""
        return ":" in self.token

    def close(self) -> None:
        self._http.close()

    def get(self, url: str, query: Query | str = "") -> Reply:
        text = query if isinstance(query, str) else str(httpx2.QueryParams(query))
        address = httpx2.URL(f"{url}?{text}" if text else url)
        for _ in range(_MAX_REDIRECTS + 1):
            response, body = self._send_with_retries(address)
            if not response.has_redirect_location:
                return self._reply(response, body)
            target = address.join(response.headers["location"])
            if (target.scheme, target.netloc) != (address.scheme, address.netloc):
                origin = f"{target.scheme}://{target.netloc.decode()}"
                raise UnavailableError(
                    f"{self._host} redirects to {origin}, where the token was not sent; check `url`"
                )
            address = target
        raise OraclesError(f"{self._host} keeps redirecting; check `url`")

    def find(self, url: str, query: Query | str = "") -> Reply | None:
        """Get something that may have been deleted."""
        try:
            return self.get(url, query)
        except RefusedError as error:
            if error.is_missing:
                return None
            raise

    def rows_if_any(
        self,
        url: str,
        query: Query,
        following: Callable[[Reply], str] = _by_link_header,
        key: str = "",
    ) -> list[Any]:
        """Read all of a list that the service may lack, or whose item was deleted just now."""
        try:
            return [row for page, _ in self.pages(url, query, following) for row in page.rows(key)]
        except RefusedError as error:
            if error.is_missing:
                return []
            raise

    def pages(
        self, url: str, query: Query | str, following: Callable[[Reply], str] = _by_link_header
    ) -> Iterator[tuple[Reply, str]]:
        """Yield each page, with the query for the next one or "" after the last."""
        asked = set()
        while True:
            reply = self.get(url, query)
            query = following(reply)
            if query in asked:
                raise OraclesError(f"{reply.url.path} keeps pointing to the same next page")
            asked.add(query)
            yield reply, query
            if not query:
                return

    def without_token(self, text: str, shortest: int = 1) -> str:
        secret = self.token.rpartition(":")[2]
        if len(secret) < shortest:
            return text
        return text.replace(self._basic, MASK).replace(secret, MASK)

    def _send_with_retries(self, address: httpx2.URL) -> tuple[httpx2.Response, str]:
        waited = 0.0
        for attempt in count(1):
            delay = attempt / 4
            try:
                response, body = self._send(address)
            except httpx2.TimeoutException as error:
                raise UnavailableError(f"{self._host} did not answer in time") from error
            except httpx2.RequestError as error:
                cause = f"{self._host} cannot be reached: {error}"
            else:
                status, asked = response.status_code, _asked_delay(response, body)
                if asked is not None and status < 500:
                    length = f" for {asked:.0f} s" if asked < math.inf else ""
                    cause = f"{self._host} is at its rate limit (HTTP {status}){length}"
                elif status >= 500:
                    cause = f"{self._host} is down: HTTP {status} {response.reason_phrase}"
                else:
                    return response, body
                delay = max(delay, asked or 0)
            waited += delay
            if attempt == _ATTEMPTS or waited > _MAX_WAIT_SECONDS:
                break
            self._on_wait(delay)
            time.sleep(delay)
        raise UnavailableError(f"{cause}; the next sync goes on from here")

    def _send(self, address: httpx2.URL) -> tuple[httpx2.Response, str]:
        body, end = bytearray(), time.monotonic() + _REPLY_SECONDS
        with self._http.stream("GET", address) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > _MAX_REPLY_BYTES:
                    raise OraclesError(f"a reply is over {_MAX_REPLY_BYTES // 1_000_000} MB")
                if time.monotonic() > end:
                    raise httpx2.ReadTimeout("too slow")
        # A ticket may quote the token in a form that no scanner knows.
        return response, self.without_token(body.decode(errors="replace"), _SHORTEST_TOKEN)

    def _reply(self, response: httpx2.Response, body: str) -> Reply:
        status, url = response.status_code, response.url
        # Jira serves a dead token as an anonymous visitor, with status 200.
        is_anonymous = "FAILED" in response.headers.get("x-seraph-loginreason", "")
        if status == 401 or is_anonymous:
            cause = "refused the token" if self.token else "needs a token"
            raise UnavailableError(f"{self._host} {cause} (HTTP {status}); check `token_env`")
        if not response.is_success:
            hint = "check `url` and `scope`, and that the token may read it"
            message = f"HTTP {status} {response.reason_phrase} for {url.path}; {hint}"
            raise RefusedError(message, status)
        try:
            data = json.loads(body)
        except (ValueError, RecursionError) as error:
            kind = "something that is not JSON; check `url`" if body.strip() else "an empty reply"
            raise OraclesError(f"{url.path} answered with {kind}") from error
        return Reply(data, url, response.headers, response.links)


def _asked_delay(response: httpx2.Response, body: str) -> float | None:
    """Return how long the service wants us to wait: `None` if not at all, infinity if unsaid."""
    headers, status = response.headers, response.status_code
    if status not in (403, 429, 503):
        return None
    if (after := headers.get("retry-after", "")).isdecimal():
        return float(after)
    with suppress(ValueError, OverflowError):
        # An HTTP date is in GMT, even in the form that names no zone.
        return max(0, parsedate_to_datetime(after).replace(tzinfo=UTC).timestamp() - time.time())
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(0, float(reset) - time.time()) + 1
    # GitHub's secondary limit is a 403 that may have no header.
    return math.inf if status == 429 or "rate limit" in body.lower() else None
