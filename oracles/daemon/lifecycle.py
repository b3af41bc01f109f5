"""Starts, finds and stops the daemon.

The starting process takes a lock and passes it to the daemon, which holds it until it exits. So
twenty hooks at once start one daemon, and the lock also shows whether one is alive.
"""

import contextlib
import fcntl
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from oracles.core.errors import OraclesError
from oracles.daemon import client

_START_SECONDS = 60
_REACH_SECONDS = 15
_LOADING_SECONDS = 0.4
"""About what a hook would need to load the engine for itself."""
_STOP_SECONDS = 5
_POLL_SECONDS = 0.02

_KEPT_VARIABLES = (
    "HOME",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "TMPDIR",
    "XDG_STATE_HOME",
    "XDG_CACHE_HOME",
)
"""Each request brings its own environment, so the daemon need not hold the first one's secrets."""

_ONE_HEAP = {"MALLOC_ARENA_MAX": "1"}
"""Otherwise glibc gives each thread its own heap, which never shrinks."""

# Isolated mode leaves out the user's site folder, where we may be installed.
_BOOT = (
    "import sys; sys.path.append(sys.argv[1]); from oracles.serve import main; main(sys.argv[2])"
)
_IMPORT_ROOT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))


@dataclass(frozen=True)
class Status:
    pid: int
    warm: bool


def spawn(address: str, env: Mapping[str, str]) -> "subprocess.Popen[bytes] | None":
    """Start a daemon without waiting for it. Return `None` if one is already running."""
    with _lock(address) as lock:
        if lock is None:
            return None
        daemon = subprocess.Popen(
            [sys.executable, "-I", "-X", "utf8", "-c", _BOOT, _IMPORT_ROOT, address],
            cwd="/",
            env={name: env[name] for name in _KEPT_VARIABLES if name in env} | _ONE_HEAP,
            # The host waits for a hook's pipes to close, so the daemon must not inherit them.
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[lock],
            start_new_session=True,
        )
        os.write(lock, str(daemon.pid).encode())
        return daemon


def status(address: str) -> Status | None:
    with contextlib.suppress(OSError, ValueError):
        pid, warm, _ = client.ask(address, "status", [], "", {}, b"", time.monotonic())
        return Status(int(pid), bool(warm))
    return None


def start(address: str, env: Mapping[str, str]) -> Status:
    """Start a daemon if needed, and wait until it is warm."""
    return _start_and_wait(address, env, _START_SECONDS, warm=True)


def reach(address: str, env: Mapping[str, str]) -> Status:
    """Start a daemon if needed, and wait until it listens. It may still be warming up."""
    return _start_and_wait(address, env, _REACH_SECONDS, warm=False)


def await_listening(address: str) -> None:
    """Wait briefly for a daemon that another process has just started to open its socket."""
    for _ in _polling(_LOADING_SECONDS):
        if status(address):
            return


def _start_and_wait(address: str, env: Mapping[str, str], seconds: float, *, warm: bool) -> Status:
    daemon = None
    for _ in _polling(seconds):
        found = status(address)
        if found and (found.warm or not warm):
            return found
        daemon = daemon or spawn(address, env)
        if daemon and daemon.poll() is not None:
            raise OraclesError("the daemon ended as it started; reinstall oracles")
    raise OraclesError(f"the daemon was not ready in {seconds} s; run `oracles daemon stop`")


def stop(address: str) -> bool:
    """Stop the daemon, wait for it to exit, and return whether one was running."""
    was_running = False
    for signum in (signal.SIGTERM, signal.SIGKILL):
        for _ in _polling(_STOP_SECONDS):
            with _lock(address) as lock:
                if lock is not None:
                    return was_running
            was_running = True
            with contextlib.suppress(OSError, ValueError), open(_lock_path(address)) as file:
                os.kill(int(file.read()), signum)
    raise OraclesError(f"the daemon that holds {_lock_path(address)} does not end")


def _lock_path(address: str) -> str:
    return address.removesuffix(".sock") + ".lock"


@contextlib.contextmanager
def _lock(address: str) -> Iterator[int | None]:
    """Yield the lock file's descriptor, or `None` if another process holds the lock."""
    descriptor = os.open(_lock_path(address), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            yield None
        else:
            # Erase the old daemon's pid, which may belong to another program by now.
            os.ftruncate(descriptor, 0)
            yield descriptor
    finally:
        os.close(descriptor)


def _polling(seconds: float) -> Iterator[None]:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        yield
        time.sleep(_POLL_SECONDS)
