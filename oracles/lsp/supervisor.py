"""The life of the server for one root: starting it, proving it healthy, and replacing it."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from oracles.core.errors import OraclesError, OutOfTimeError
from oracles.lsp import diagnostics
from oracles.lsp.server_errors import BrokenServerError, RefusalError, ServerDownError
from oracles.lsp.servers import Launch
from oracles.system.deadline import Deadline

if TYPE_CHECKING:
    from oracles.lsp.lsp_client import Server

_POLL_SECONDS = 0.05
_LOADING_SECONDS = 300
_LONGEST_PAUSE = 60
_PROVEN_SECONDS = 60
"""A server that has lived this long starts its back-off anew."""
_HUNG_SECONDS = 120
"""A server that has finished no query for this long, though it was asked, is replaced."""

_UNEXPECTED = (LookupError, TypeError, ValueError, AttributeError)


class Slot:
    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.server: Server | None = None
        self.failure: str | None = None
        self.last_used = time.monotonic()
        self._lock = threading.Lock()
        self._loaded = threading.Event()
        self._loaded.set()
        self._blindness: str | None = None
        self._started = self._retry_at = 0.0
        self._failures = 0
        self._late_since: float | None = None

    @property
    def is_loading(self) -> bool:
        return not self._loaded.is_set()

    @property
    def is_busy(self) -> bool:
        return self._lock.locked()

    @property
    def degraded_reason(self) -> str | None:
        """Why its silence cannot be taken for "no errors"."""
        server = self.server
        reason = server and (server.signals.degraded_reason or self._blindness)
        return " ".join(reason.split()[:40]) if isinstance(reason, str) else None

    @contextmanager
    def query(
        self, launch: Launch, texts: Mapping[Path, str], deadline: Deadline
    ) -> Iterator["Server"]:
        """The server, to oneself, seeing `texts` and otherwise the disk as it is now."""
        while not self._lock.acquire(timeout=min(deadline.remaining, _POLL_SECONDS)):
            if not deadline.remaining:
                raise OutOfTimeError(f"{launch.kind.name} is busy with another query")
        try:
            self.last_used = time.monotonic()
            # Another agent session may bring the PATH that it lacked.
            if self.degraded_reason and launch.env.get("PATH") != self.launch.env.get("PATH"):
                self.stop()
            with self._watching():
                while not (server := self._ready(launch, deadline)).catch_up(texts, deadline):
                    self.stop()
                yield server
        finally:
            self._lock.release()

    def stop(self) -> None:
        server, self.server = self.server, None
        if server:
            server.connection.close()

    def reset_backoff(self) -> None:
        """Has the next query start afresh, as after a person has fixed something."""
        with self._lock:
            if self.degraded_reason or self.failure:
                self.stop()
                self._retry_at = 0.0

    @contextmanager
    def _watching(self) -> Iterator[None]:
        """Counts a crash or a long silence against the server."""
        try:
            yield
            self._late_since = None
        except OutOfTimeError:
            self._late_since = None if self.is_loading else self._late_since or time.monotonic()
            if self._late_since and time.monotonic() - self._late_since > _HUNG_SECONDS:
                self._fail("it has stopped answering")
            raise
        except BrokenServerError as error:
            self._fail(str(error))
            raise self._broken() from error

    def _ready(self, launch: Launch, deadline: Deadline) -> "Server":
        if self.server and self.server.connection.ending and not self.is_loading:
            self._fail(self.server.connection.ending)
        if self.server is None and not self.is_loading and time.monotonic() >= self._retry_at:
            self.launch, self._started, self._late_since = launch, time.monotonic(), None
            self._loaded.clear()
            # Loading goes on past this query's deadline, for the sake of the next.
            threading.Thread(target=self._load, daemon=True).start()
        while not self._loaded.wait(min(deadline.remaining, _POLL_SECONDS)):
            if not deadline.remaining:
                raise OutOfTimeError(f"{launch.kind.name} is still loading")
        if self.server is None:
            raise self._broken()
        return self.server

    def _load(self) -> None:
        try:
            # Only a process that needs a server pays for importing pygls.
            from oracles.lsp.lsp_client import Server

            deadline = Deadline().within(_LOADING_SECONDS)
            server = self.server = Server(self.launch)
            server.initialize(deadline)
            self._blindness = _blindness(server, deadline)
            self.failure = None
        except OraclesError as error:
            is_empty = self.launch.is_rustup_proxy and not (
                self.server and self.server.capabilities
            )
            proxy = f"{self.launch.command[0]} is only rustup's proxy, with no server behind it: "
            self._fail(f"{proxy if is_empty else ''}{error}")
        except _UNEXPECTED:
            self._fail("its answer to the handshake makes no sense")
        finally:
            self._loaded.set()

    def _fail(self, reason: str) -> None:
        self.stop()
        now = time.monotonic()
        self._failures = 1 if now - self._started > _PROVEN_SECONDS else self._failures + 1
        self._retry_at = now + min(2 ** (self._failures - 1), _LONGEST_PAUSE)
        self.failure = reason

    def _broken(self) -> OraclesError:
        kind = self.launch.kind
        return ServerDownError(f"{kind.name} does not work ({self.failure})", kind.hint)


def _blindness(server: "Server", deadline: Deadline) -> str | None:
    """Why it misses a known error in a file that exists only in memory, if it does."""
    kind = server.launch.kind
    if kind.canary is None:
        return None
    path = server.launch.root / "oraclescanary" / f"canary{next(iter(kind.languages))}"
    server.documents.set(path, kind.canary)
    try:
        if diagnostics.of(path, server, deadline):
            return None
        return server.signals.last_logged_error or "it finds nothing in a file with a known error"
    except RefusalError as refusal:
        return str(refusal)
    finally:
        server.documents.close(path)
