"""The hook's side of the socket.

This runs on every tool call, so it imports only what the interpreter has already loaded or can load
at no cost: `socket`, `json` or `pathlib` would each add a good part of a bare Python start.

The daemon sends a greeting, the client sends one request, and the daemon sends heartbeats until it
has the answer. A message is its length and a `marshal` value, which is safe here since
both ends are the same interpreter, run by the same user.
"""

import _socket
import marshal
import os
import stat
import sys

BEAT = b"."
ANSWER = b"="

_NOT_OUR_DAEMON = "what listens there is not our daemon"
_GREETING_SECONDS = 0.3
_SILENCE_SECONDS = 3.0
_MAX_FOLDER_BYTES = 75
"""A socket's path has at most 104 bytes on macOS, and its name takes the rest."""


def address(env: dict[str, str]) -> str:
    """Return the socket path for this installation and home folder, in a private folder."""
    bases = (env.get("XDG_RUNTIME_DIR", ""), env.get("TMPDIR", ""), "/tmp")
    candidates = (f"{base}/oracles-{os.getuid()}" for base in bases if _is_usable(base))
    folder = next((path for path in candidates if len(os.fsencode(path)) <= _MAX_FOLDER_BYTES), "")
    try:
        status = os.lstat(folder)
    except FileNotFoundError:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        status = os.lstat(folder)
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise PermissionError(f"{folder} is not a private folder of yours; remove it")

    identity = os.fsencode("\0".join([sys.prefix, sys.version, __file__, env.get("HOME", "")]))
    # The remainder by a large prime is a good enough hash, and needs no import.
    return f"{folder}/{int.from_bytes(identity) % 0xFFFF_FFFF_FFFF_FFC5:016x}.sock"


def ask(path: str, request: tuple[object, ...]) -> object:
    """Send a request and return the answer. Raise `OSError` if the daemon is absent or silent."""
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        # Nothing is sent before the greeting, so a daemon that wakes late has nothing to act on.
        connection.settimeout(_GREETING_SECONDS)
        connection.connect(path)
        if _read(connection, 1) != BEAT:
            raise ConnectionError(_NOT_OUR_DAEMON)
        connection.settimeout(_SILENCE_SECONDS)
        connection.sendall(pack(request))
        while (marker := _read(connection, 1)) == BEAT:
            pass
        if marker != ANSWER:
            raise ConnectionError(_NOT_OUR_DAEMON)
        return receive(connection)
    finally:
        connection.close()


def pack(message: tuple[object, ...]) -> bytes:
    data = marshal.dumps(message)  # type: ignore[arg-type]  # Its own type needs `typing`.
    return len(data).to_bytes(4) + data


def receive(connection: _socket.socket) -> object:
    data = _read(connection, int.from_bytes(_read(connection, 4)))
    try:
        return marshal.loads(data)
    except (EOFError, ValueError, TypeError) as error:
        raise ConnectionError("the message is garbled") from error


def _read(connection: _socket.socket, size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        chunk = connection.recv(min(size - len(data), 1 << 20))
        if not chunk:
            raise ConnectionError("the other end has gone")
        data += chunk
    return bytes(data)


def _is_usable(folder: str) -> bool:
    return os.path.isabs(folder) and os.access(folder, os.W_OK | os.X_OK)
