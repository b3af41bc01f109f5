"""What the fakes share: a server on loopback, tickets that a test edits, and faults."""

import base64
import itertools
import json
import threading
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

HOUR = 3600
TOKEN = "-".join(["made", "up", "for", "these", "tests"])


@dataclass
class Post:
    """A ticket, or one of its comments."""

    id: int
    body: str
    created: float
    updated: float
    title: str = ""
    is_closed: bool = False
    version: int = 1
    comments: dict = field(default_factory=dict)
    extra: dict = field(default_factory=dict)
    """Fields of the service's own, which are sent as they are."""


@dataclass
class Call:
    path: str
    query: dict
    headers: dict


@dataclass
class Answer:
    data: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)


NOT_FOUND = Answer({"message": "Not Found"}, 404)


class FakeService:
    """A subclass has `service`, `scope` and `answer`."""

    token = TOKEN
    prefix = ""
    page_size = 100

    def __init__(self):
        self.items, self.calls, self.answers = {}, [], []
        self.fault = lambda call: None
        """May return an answer to send in place of the real one."""
        self.is_empty = False
        """Every item is hidden, as when the service has lost its index."""
        self._ids = itertools.count(1)
        self._comment_ids = itertools.count(500_001)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self._server.handle_error = lambda *_: None
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = self.origin + self.prefix
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def add(self, title, body="", at=None, **extra):
        """Items that are there before the first request are weeks old, and an hour apart."""
        number = next(self._ids)
        at = at or int(time.time()) - (0 if self.calls else (1000 - number) * HOUR)
        self.items[number] = Post(number, body, at, at, title, extra=extra)
        return number

    def edit(self, number, body):
        self._touch(self.items[number]).body = body

    def close(self, number):
        self._touch(self.items[number]).is_closed = True

    def delete(self, number):
        del self.items[number]

    def comment(self, number, body, at=None, **extra):
        id_, at = next(self._comment_ids), at or int(time.time())
        self.items[number].comments[id_] = Post(id_, body, at, at, extra=extra)
        self.on_comment(self.items[number], at)
        return id_

    def edit_comment(self, number, id_, body):
        self._touch(self.items[number].comments[id_]).body = body
        self.on_comment(self.items[number], int(time.time()))

    def delete_comment(self, number, id_):
        del self.items[number].comments[id_]
        self.on_comment(self.items[number], int(time.time()))

    def on_comment(self, item, at):
        """Change the item as the service does when its comments change."""

    @property
    def visible(self):
        return {} if self.is_empty else self.items

    def is_signed_in(self, call):
        basic = f"Basic {base64.b64encode(self.token.encode()).decode()}"
        wanted = basic if ":" in self.token else f"Bearer {self.token}"
        return call.headers.get("authorization") == wanted

    def page(self, rows, start, size):
        """Return a page, and where the next one starts if there is one."""
        start, end = int(start), int(start) + min(int(size), self.page_size)
        return rows[start:end], end if end < len(rows) else None

    def _touch(self, post):
        post.updated, post.version = int(time.time()), post.version + 1
        return post


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        fake, url = self.server.fake, urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        call = Call(url.path, dict(parse_qsl(url.query)), headers)
        fake.calls.append(call)
        answer = fake.fault(call) or fake.answer(call)
        fake.answers.append(answer)
        body = answer.data if isinstance(answer.data, bytes) else json.dumps(answer.data).encode()
        self.send_response(answer.status)
        for name, value in {**answer.headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def iso(at):
    return datetime.fromtimestamp(at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def moment(text):
    """Read a date from a query. One without a zone is a bug."""
    date = datetime.fromisoformat(text or "1970-01-01T00:00:00Z")
    assert date.tzinfo
    return date.timestamp()


def next_link(url, query):
    return {"Link": f'<{url}?{urlencode(query)}>; rel="next"'}
