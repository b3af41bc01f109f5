"""The daemon's side of the socket. `client` describes the protocol."""

import contextlib
import os
import socket
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from functools import partial
from pathlib import Path

from oracles.daemon import client
from oracles.daemon.heartbeat import BEAT_SECONDS, Heartbeat
from oracles.daemon.protocol import Handler, Reply, Request
from oracles.system import threads

IDLE_SECONDS = 30 * 60
_REQUEST_SECONDS = 10
_DRAIN_SECONDS = 2
_HEAD_START_SECONDS = 0.2
_SOURCES_SECONDS = 2


class Server:
    """Serves until it is stopped, is idle, loses its socket or finds its code replaced."""

    def __init__(
        self, address: str, handlers: Mapping[str, Handler], idle_seconds: float = IDLE_SECONDS
    ) -> None:
        self.stopping = threading.Event()
        self._address = address
        self._inode = 0
        self._handlers = handlers
        self._idle_seconds = idle_seconds
        self._warm = threading.Event()
        self._heartbeat = Heartbeat()
        self._workers: list[Future[None]] = []
        # An installer rewrites every file, so a few are enough to check before each request.
        # A pull in a checkout may change any one, so all are checked between requests.
        self._entry_points, self._sources = _SourceFiles("*.py"), _SourceFiles("**/*.py")

    def serve(self, warm_up: Callable[[], None]) -> None:
        """Serve requests. The caller must hold the lock for this address."""
        with socket.socket(socket.AF_UNIX) as listener:
            Path(self._address).unlink(missing_ok=True)
            listener.bind(self._address)
            self._inode = os.stat(self._address).st_ino
            listener.listen(128)
            listener.settimeout(BEAT_SECONDS)
            threading.Thread(target=self._warm_up, args=[warm_up], daemon=True).start()
            self._accept(listener)
            if self._has_socket():
                Path(self._address).unlink(missing_ok=True)
        self._drain()

    def _drain(self) -> None:
        wait(self._workers, _DRAIN_SECONDS)

    def _has_socket(self) -> bool:
        """Check the inode: if the folder was emptied, the socket there may be another daemon's."""
        try:
            return os.stat(self._address).st_ino == self._inode
        except OSError:
            return False

    def _warm_up(self, warm_up: Callable[[], None]) -> None:
        # The hook that started us is often followed at once by another, which should not have to
        # share the interpreter with seconds of imports.
        time.sleep(_HEAD_START_SECONDS)
        self._drain()
        try:
            warm_up()
        finally:
            self._warm.set()

    def _accept(self, listener: socket.socket) -> None:
        last_busy = time.monotonic()
        while not self.stopping.is_set() and self._has_socket():
            self._workers = [worker for worker in self._workers if not worker.done()]
            self._heartbeat.beat()
            if self._workers:
                last_busy = time.monotonic()
            elif time.monotonic() - last_busy > self._idle_seconds:
                return
            try:
                connection, _ = listener.accept()
            except TimeoutError:
                if not self._workers and self._sources.have_changed(at_most_every=_SOURCES_SECONDS):
                    return
                continue
            if self._entry_points.have_changed():
                # With no greeting, the hook does the work itself and starts the upgraded daemon.
                connection.close()
                return
            self._workers.append(threads.start(partial(self._serve_connection, connection)))

    def _serve_connection(self, connection: socket.socket) -> None:
        with contextlib.suppress(OSError):
            with connection:
                connection.settimeout(_REQUEST_SECONDS)
                connection.sendall(client.GREETING)
                kind, request = _receive_request(connection)
                if kind == "status":
                    _send_answer(connection, Reply(str(os.getpid()), "warm" * self._warm.is_set()))
                    return
                with self._heartbeat.beating(connection, request.abandoned):
                    reply = self._handlers[kind](request)
                _send_answer(connection, reply)
            reply.record()
            for work in reply.afterwards:
                work()


def _receive_request(connection: socket.socket) -> tuple[str, Request]:
    *texts, stdin, age = client.receive(connection, 6)
    kind, args, cwd, variables = map(os.fsdecode, texts)
    env: dict[str, str] = {}
    for variable in variables.split("\0"):
        name, has_value, value = variable.partition("=")
        if has_value:
            env.setdefault(name, value)
    started = time.monotonic() - int(age) / 1e6
    return kind, Request(args.split("\0")[:-1], cwd, env, stdin, started)


def _send_answer(connection: socket.socket, reply: Reply) -> None:
    connection.sendall(client.ANSWER + client.pack(*reply.output, b"%d" % reply.status))


class _SourceFiles:
    def __init__(self, glob: str) -> None:
        self._paths = [str(file) for file in Path(__file__).parent.parent.glob(glob)]
        self._stamps = self._stat_all()

    def have_changed(self, at_most_every: float = 0) -> bool:
        return (
            time.monotonic() - self._checked_at >= at_most_every
            and self._stat_all() != self._stamps
        )

    def _stat_all(self) -> list[tuple[int, int]]:
        self._checked_at = time.monotonic()
        try:
            # Some installers give every file the same time.
            return [(stat.st_ino, stat.st_mtime_ns) for stat in map(os.stat, self._paths)]
        except OSError:
            return []
