"""Sends heartbeats to waiting clients, and detects those that have disconnected."""

import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from oracles.daemon import client

BEAT_SECONDS = 0.1


class Heartbeat:
    """The thread that accepts connections calls `beat`, so no request has to wake another."""

    def __init__(self) -> None:
        self._waiting: dict[socket.socket, threading.Event] = {}
        self._lock = threading.Lock()
        self._last_beat = 0.0

    @contextmanager
    def beating(self, connection: socket.socket, abandoned: threading.Event) -> Iterator[None]:
        """Send heartbeats during the block only, so that none lands in the middle of the answer.

        `connection` must have a timeout, which makes its descriptor non-blocking.
        """
        with self._lock:
            self._waiting[connection] = abandoned
        try:
            yield
        finally:
            with self._lock:
                del self._waiting[connection]

    def beat(self) -> None:
        if time.monotonic() - self._last_beat < BEAT_SECONDS:
            return
        self._last_beat = time.monotonic()
        with self._lock:
            for connection, abandoned in self._waiting.items():
                if not _send_beat(connection):
                    abandoned.set()


def _send_beat(connection: socket.socket) -> bool:
    """Send one heartbeat, and return whether the client is still connected."""
    try:
        # Not `send`, which would keep everyone waiting for a client that has been suspended.
        os.write(connection.fileno(), client.BEAT)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return True
