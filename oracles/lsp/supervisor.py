"""Supervises the server for one root: starts it, checks its health, and restarts it."""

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
_MAX_BACKOFF_SECONDS = 60
_STABLE_SECONDS = 60
"""A server that has run for this long resets its backoff."""
_HUNG_SECONDS = 120
"""A server whose queries have all timed out for this long is restarted."""


class Slot:
    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.server: Server | None = None
        self.failure: str | None = None
        self.last_used = time.monotonic()
        self._lock = threading.Lock()
        self._loaded = threading.Event()
        self._loaded.set()
        self._canary_failure: str | None = None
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
        """Explain why an empty answer from this server does not mean "no errors"."""
        server = self.server
        reason = server and (server.signals.degraded_reason or self._canary_failure)
        return " ".join(reason.split()[:40]) if isinstance(reason, str) else None

    @contextmanager
    def query(
        self, launch: Launch, texts: Mapping[Path, str], deadline: Deadline
    ) -> Iterator["Server"]:
        """Lock the server and yield it, synced to `texts` and otherwise to the disk."""
        while not self._lock.acquire(timeout=min(deadline.remaining, _POLL_SECONDS)):
            if not deadline.remaining:
                raise OutOfTimeError(f"{launch.kind.name} is busy with another query")
        try:
            self.last_used = time.monotonic()
            # Another agent session may have the PATH that the server lacked.
            if self.degraded_reason and launch.env.get("PATH") != self.launch.env.get("PATH"):
                self.stop()
            with self._track_failures():
                server = self._ready(launch, deadline)
                while not server.catch_up(texts, deadline):
                    self.stop()
                    server = self._ready(launch, deadline)
                yield server
        finally:
            self._lock.release()

    def stop(self) -> None:
        server, self.server = self.server, None
        if server:
            server.connection.close()

    def reset_backoff(self) -> None:
        """Make the next query restart an unhealthy server, in case the user has fixed it."""
        with self._lock:
            if self.degraded_reason or self.failure:
                self.stop()
                self._retry_at = 0.0

    @contextmanager
    def _track_failures(self) -> Iterator[None]:
        """Count a crash, or a long run of timeouts, as a failure of the server."""
        try:
            yield
            self._late_since = None
        except OutOfTimeError:
            if self.is_loading:
                self._late_since = None
            elif self._late_since is None:
                self._late_since = time.monotonic()
            elif time.monotonic() - self._late_since > _HUNG_SECONDS:
                self._fail("it has stopped answering")
            raise
        except BrokenServerError as error:
            self._fail(str(error))
            raise self._down_error() from error

    def _ready(self, launch: Launch, deadline: Deadline) -> "Server":
        if self.server and self.server.connection.close_reason and not self.is_loading:
            self._fail(self.server.connection.close_reason)
        if self.server is None and not self.is_loading and time.monotonic() >= self._retry_at:
            self.launch, self._started, self._late_since = launch, time.monotonic(), None
            self._loaded.clear()
            # Loading continues past this query's deadline, so that the next query can use it.
            threading.Thread(target=self._load, daemon=True).start()
        while not self._loaded.wait(min(deadline.remaining, _POLL_SECONDS)):
            if not deadline.remaining:
                raise OutOfTimeError(f"{launch.kind.name} is still loading")
        if self.server is None:
            raise self._down_error()
        return self.server

    def _load(self) -> None:
        try:
            # Only a process that needs a server pays for importing pygls.
            from oracles.lsp.lsp_client import Server

            deadline = Deadline().within(_LOADING_SECONDS)
            server = self.server = Server(self.launch)
            server.initialize(deadline)
            self._canary_failure = _check_canary(server, deadline)
            self.failure = None
        except OraclesError as error:
            has_answered = self.server and self.server.capabilities
            is_empty = self.launch.is_rustup_proxy and not has_answered
            proxy = f"{self.launch.command[0]} is only rustup's proxy, with no server behind it: "
            self._fail(f"{proxy if is_empty else ''}{error}")
        except OSError as error:
            self._fail(f"{error.filename} cannot be used: {error.strerror}")
        except (LookupError, TypeError, ValueError, AttributeError):
            self._fail("its answer to the handshake makes no sense")
        finally:
            self._loaded.set()

    def _fail(self, reason: str) -> None:
        self.stop()
        now = time.monotonic()
        self._failures = 1 if now - self._started > _STABLE_SECONDS else self._failures + 1
        self._retry_at = now + min(2 ** (self._failures - 1), _MAX_BACKOFF_SECONDS)
        self.failure = reason

    def _down_error(self) -> OraclesError:
        spec = self.launch.kind
        return ServerDownError(f"{spec.name} does not work ({self.failure})", spec.hint)


def _check_canary(server: "Server", deadline: Deadline) -> str | None:
    """Send an in-memory file with a known error. If the server misses it, return why."""
    spec = server.launch.kind
    if spec.canary is None:
        return None
    path = server.launch.root / "oraclescanary" / f"canary{next(iter(spec.languages))}"
    server.documents.set(path, spec.canary)
    try:
        if diagnostics.of(path, server, deadline):
            return None
        return server.signals.last_logged_error or "it finds nothing in a file with a known error"
    except RefusalError as refusal:
        return str(refusal)
    finally:
        server.documents.close(path)
