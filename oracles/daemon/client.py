"""The hook's side of the socket.

This runs on every tool call, so it imports only what the interpreter has already loaded or can load
at no cost: `socket`, `json` or `pathlib` would each add a good part of a bare Python start.

The daemon sends a greeting, the client sends one request, and the daemon sends heartbeats until it
has the answer. Each field of a message is its size in four bytes, then its bytes.

    request   kind, arguments, folder, environment, stdin, the hook's age in microseconds
    answer    stdout, stderr, exit status as one digit

Each argument and each `NAME=value` ends in a NUL. `native/forwarder.c` is the same client in C, so
a change here needs a new `GREETING`.
"""

import _socket
import os
import stat
import sys
import time

GREETING = b"oracles/2"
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

    identity = _hash(sys.prefix, sys.version, __file__, env.get("HOME", ""))
    return f"{folder}/{identity}.sock"


def link(path: str, program: str, home: str) -> str:
    """Return where the native forwarder at `program` looks for the socket at `path`."""
    return f"{os.path.dirname(path)}/{_hash(os.path.realpath(program), home)}.link"


def ask(
    path: str,
    kind: str,
    args: list[str],
    cwd: str,
    env: dict[str, str],
    stdin: bytes,
    started: float,
) -> tuple[bytes, bytes, int]:
    """Send a request and return the answer. Raise `OSError` if the daemon is absent or silent."""
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        # Nothing is sent before the greeting, so a daemon that wakes late has nothing to act on.
        connection.settimeout(_GREETING_SECONDS)
        connection.connect(path)
        if _read(connection, len(GREETING)) != GREETING:
            raise ConnectionError(_NOT_OUR_DAEMON)
        connection.settimeout(_SILENCE_SECONDS)
        variables = [f"{name}={value}" for name, value in env.items()]
        texts = map(os.fsencode, (kind, _joined(args), cwd, _joined(variables)))
        age = b"%d" % ((time.monotonic() - started) * 1e6)
        connection.sendall(pack(*texts, stdin, age))
        while (marker := _read(connection, 1)) == BEAT:
            pass
        if marker != ANSWER:
            raise ConnectionError(_NOT_OUR_DAEMON)
        stdout, stderr, status = receive(connection, 3)
        if len(status) != 1 or not status.isdigit():
            raise ConnectionError(_NOT_OUR_DAEMON)
        return stdout, stderr, int(status)
    finally:
        connection.close()


def pack(*fields: bytes) -> bytes:
    return b"".join(len(field).to_bytes(4) + field for field in fields)


def receive(connection: _socket.socket, count: int) -> list[bytes]:
    return [_read(connection, int.from_bytes(_read(connection, 4))) for _ in range(count)]


def _joined(words: list[str]) -> str:
    return "".join(f"{word}\0" for word in words)


def _hash(*parts: str) -> str:
    # The remainder by a large prime is a good enough hash, and needs no import.
    number = int.from_bytes(os.fsencode("\0".join(parts)))
    return f"{number % 0xFF_FFFF_FFFF_FFFB:016x}"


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
