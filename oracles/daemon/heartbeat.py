"""Sends heartbeats to waiting clients, and detects those that have disconnected."""

import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from oracles.daemon import client

_BEAT_SECONDS = 0.1


class Heartbeat:
    """One thread serves all clients, since starting one per request would delay every answer."""

    def __init__(self) -> None:
        self._waiting: dict[socket.socket, threading.Event] = {}
        self._changed = threading.Condition()
        threading.Thread(target=self._beat, daemon=True).start()

    @contextmanager
    def beating(self, connection: socket.socket, abandoned: threading.Event) -> Iterator[None]:
        """Send heartbeats during the block only, so that none lands in the middle of the answer.

        `connection` must have a timeout, which makes its descriptor non-blocking.
        """
        with self._changed:
            self._waiting[connection] = abandoned
            self._changed.notify()
        try:
            yield
        finally:
            with self._changed:
                del self._waiting[connection]

    def _beat(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
            time.sleep(_BEAT_SECONDS)
            with self._changed:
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
