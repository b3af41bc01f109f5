"""Defines a query, and sends it to the daemon, where the servers are already running."""

import json
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum

from oracles.core.errors import OraclesError
from oracles.daemon import client, lifecycle
from oracles.daemon.protocol import Reply, Request

KIND = "question"
LIMIT = 30


class Verb(StrEnum):
    HOVER = "hover"
    DEFINITION = "definition"
    REFERENCES = "references"
    IMPLEMENTATIONS = "implementations"
    SYMBOLS = "symbols"
    DIAGNOSTICS = "diagnostics"
    STATUS = "status"


@dataclass(frozen=True)
class Query:
    verb: Verb
    target: str = ""
    limit: int = LIMIT
    """The maximum number of lines in the answer."""
    as_json: bool = False
    by_agent: bool = True

    def request(self, cwd: str, env: Mapping[str, str]) -> Request:
        return Request([], cwd, dict(env), json.dumps(asdict(self)).encode(), time.monotonic())

    @classmethod
    def of(cls, request: Request) -> "Query":
        fields = json.loads(request.stdin)
        return cls(**fields | {"verb": Verb(fields["verb"])})


def ask(query: Query, cwd: str, env: Mapping[str, str]) -> Reply:
    """Ask the daemon, starting it if needed. If it cannot run, answer in this process."""
    request = query.request(cwd, env)
    try:
        address = client.address(dict(env))
        lifecycle.reach(address, env)
        stdout, stderr, status = client.ask(
            address, KIND, [], cwd, dict(env), request.stdin, request.started
        )
        return Reply(stdout.decode(), stderr.decode(), status)
    except (OSError, OraclesError):
        from oracles.queries.handler import handle

        return handle(request)
