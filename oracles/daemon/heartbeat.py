"""Shows the clients that wait that the daemon is alive, and notices those that have gone."""

import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from oracles.daemon import client

_BEAT_SECONDS = 0.1


class Pulse:
    """One thread beats for all, since starting one for each request would delay every answer."""

    def __init__(self) -> None:
        self._waiting: dict[socket.socket, threading.Event] = {}
        self._changed = threading.Condition()
        threading.Thread(target=self._beat, daemon=True).start()

    @contextmanager
    def beating(self, connection: socket.socket, abandoned: threading.Event) -> Iterator[None]:
        """No beat is sent after this, so none can land in the middle of the answer.

        `connection` has a timeout, which makes its descriptor non-blocking.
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
                    if not _is_there(connection):
                        abandoned.set()


def _is_there(connection: socket.socket) -> bool:
    try:
        # Not `send`, which would keep everyone waiting for a client that has been suspended.
        os.write(connection.fileno(), client.BEAT)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return True
