"""Speaks JSON-RPC with a language server's process, using pygls.

Replies are taken raw: pygls's typed client never answers a request whose reply it cannot validate,
and several real servers send such replies. Importing this module takes about a second.
"""

import contextlib
import itertools
import logging
import queue
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import wait
from pathlib import Path
from typing import IO, Any, cast

from lsprotocol import converters, types
from pygls import io_
from pygls.exceptions import JsonRpcException
from pygls.protocol import JsonRPCProtocol

from oracles.core.errors import OutOfTimeError
from oracles.lsp.server_errors import BrokenServerError, RefusalError
from oracles.system import process
from oracles.system.deadline import Deadline

_POLL_SECONDS = 0.05
_MAX_HEADER_BYTES = 1000
_EXIT_SECONDS = 0.5

# The first call mutates a table while iterating over it, so two threads must not race to it.
converters.get_converter()

# pygls logs whole messages, which contain the user's text.
logging.getLogger("pygls").propagate = False
logging.getLogger("pygls").addHandler(logging.NullHandler())

Listener = Callable[[str, Any], object]
"""Receives the server's notifications and requests. For a request, it returns the result."""


class Connection:
    def __init__(
        self, command: Sequence[str], folder: Path, env: Mapping[str, str], listener: Listener
    ) -> None:
        self.close_reason: str | None = None
        """Why the connection closed, once it has."""
        self._child = process.start(command, folder, env)
        self.pid = self._child.pid
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._stderr_tail: deque[bytes] = deque(maxlen=2)
        self._ids = itertools.count(1)
        self._protocol = _RawProtocol(listener)
        self._protocol.set_writer(self)
        self._drainer = threading.Thread(target=self._drain, daemon=True)
        self._drainer.start()
        for job in (self._send, self._receive):
            threading.Thread(target=job, daemon=True).start()

    def request(self, method: str, params: object, deadline: Deadline) -> Any:
        request_id = next(self._ids)
        reply = self._protocol.send_request(method, params, msg_id=request_id)
        while not wait([reply], min(deadline.remaining, _POLL_SECONDS)).done:
            if self.close_reason:
                raise BrokenServerError(self.close_reason)
            if not deadline.remaining:
                reply.cancel()
                self.notify(types.CANCEL_REQUEST, {"id": request_id})
                raise OutOfTimeError("the language server did not answer in time")
        try:
            return reply.result()
        except JsonRpcException as error:
            raise RefusalError(error.code, error.message) from error

    def notify(self, method: str, params: object) -> None:
        self._protocol.notify(method, params)

    def write(self, data: bytes) -> None:
        """Queue data from pygls. Writing it here would block once a hung server stops reading."""
        self._outbox.put(data)

    def close(self) -> None:
        """Close the server's input, on which every known server exits with its children."""
        self.close_reason = self.close_reason or "it was stopped"
        self._outbox.put(b"")
        process.end(self._child, _EXIT_SECONDS)

    def _send(self) -> None:
        assert self._child.stdin
        with contextlib.suppress(OSError), self._child.stdin as pipe:
            while data := self._outbox.get():
                pipe.write(data)
                pipe.flush()

    def _drain(self) -> None:
        # pygls never reads stderr, and a full pipe freezes the server.
        assert self._child.stderr
        with self._child.stderr as pipe:
            while chunk := cast(Any, pipe).read1(65536):
                self._stderr_tail.append(chunk[-2000:])

    def _receive(self) -> None:
        def give_up(error: Exception, _: object) -> None:
            raise BrokenServerError from error

        assert self._child.stdout
        with self._child.stdout as pipe:
            try:
                io_.run(threading.Event(), _Reader(pipe), self._protocol, error_handler=give_up)
                status = process.end(self._child, _EXIT_SECONDS)
                self._drainer.join(_EXIT_SECONDS)
                stderr = b"".join(self._stderr_tail).decode(errors="replace")
                words = stderr.strip().split("\n")[-1].split()[:40]
                close_reason = f"it ended with status {status}: {' '.join(words) or 'no message'}"
            except BrokenServerError:
                close_reason = "it sent something that is not the language server protocol"
        self.close_reason = self.close_reason or close_reason
        self.close()


class _Reader:
    """Rejects output that is not the protocol, which pygls would silently skip."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe

    def readline(self) -> bytes:
        line = self._pipe.readline(_MAX_HEADER_BYTES)
        if line.strip() and not line.lower().startswith(b"content-"):
            raise BrokenServerError
        return line

    def read(self, n: int) -> bytes:
        if n > process.OUTPUT_LIMIT:
            raise BrokenServerError
        return self._pipe.read(n)


class _RawProtocol(JsonRPCProtocol):
    def __init__(self, listener: Listener) -> None:
        super().__init__(cast(Any, self), converters.get_converter())
        self._listener = listener

    def structure_message(self, data: dict[str, Any]) -> Any:
        return data

    def handle_message(self, message: Any) -> None:
        if "method" not in message:
            error = message.get("error")
            refusal = error and types.ResponseError(error["code"], str(error.get("message")))
            self._handle_response(message["id"], message.get("result"), refusal)
        elif "id" in message:
            self._answer(message)
        else:
            self._listener(message["method"], message.get("params"))

    def _answer(self, request: dict[str, Any]) -> None:
        reply = {"jsonrpc": self.VERSION, "id": request["id"]}
        try:
            reply["result"] = self._listener(request["method"], request.get("params"))
        except RefusalError as refusal:
            reply["error"] = {"code": refusal.code, "message": str(refusal)}
        self._send_data(reply)

    def _report_server_error(self, error: Exception, _: object) -> None:
        raise error
