"""The one way to run a program: explicit folder, environment and deadline, and no shell."""

import contextlib
import os
import selectors
import signal
import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from oracles.core.errors import CrashError, OraclesError, OutOfTimeError
from oracles.leaks.mask import MASK
from oracles.system.deadline import Deadline

OUTPUT_LIMIT = 64 * 1024 * 1024
_POLL_SECONDS = 0.05
_CHUNK = 65536

Child = subprocess.Popen[bytes]

_live_groups: set[int] = set()
_starting: set[int] = set()
"""The threads that are starting a program, whose group is not known yet."""


@dataclass(frozen=True)
class Completed:
    name: str
    status: int
    stdout: bytes
    stderr: bytes

    @property
    def output_text(self) -> str:
        return self.stdout.decode(errors="replace")

    @property
    def error_text(self) -> str:
        return self.stderr.decode(errors="replace")

    def without(self, values: Iterable[str]) -> "Completed":
        """With each of `values` masked in its output, if it could be a secret."""
        stdout, stderr = self.stdout, self.stderr
        for value in (each.encode() for each in values if len(each) >= 8 and each[0] not in "./"):
            stdout, stderr = (each.replace(value, MASK.encode()) for each in (stdout, stderr))
        return replace(self, stdout=stdout, stderr=stderr)

    def expect(self, statuses: Container[int] = (0,)) -> "Completed":
        if self.status not in statuses:
            raise self.failure()
        return self

    def failure(self) -> OraclesError:
        ending = f"exit status {self.status}" if self.status >= 0 else f"signal {-self.status}"
        words = (self.error_text.strip() or self.output_text.strip())[:4000].split()
        # Cut between words: half a token would no longer be recognised and masked.
        detail = " ".join(words[:60]) or "no message"
        # SIGKILL comes from outside, as when memory runs out.
        kind = OraclesError if self.status == -signal.SIGKILL else CrashError
        return kind(f"{self.name} ended with {ending}: {detail}")


def run(
    command: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    deadline: Deadline,
    stdin: bytes = b"",
) -> Completed:
    """Runs `command` to its end. Whatever it started ends with it."""
    name = Path(command[0]).name
    if not deadline.remaining:
        raise OutOfTimeError(f"{name} had no time to start")
    with start(command, cwd, env) as child:
        try:
            stdout, stderr = _exchange(child, name, stdin, deadline)
        finally:
            status = end(child)
    return Completed(name, status, stdout, stderr)


def start(command: Sequence[str], cwd: Path, env: Mapping[str, str]) -> Child:
    """Starts a program that stays, such as a server. It is the caller's to `end`."""
    pipe = subprocess.PIPE
    _starting.add(threading.get_ident())
    try:
        child = subprocess.Popen(
            command, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
        _live_groups.add(child.pid)
    except OSError as error:
        raise OraclesError(f"{command[0]} could not be started: {error.strerror}") from error
    finally:
        _starting.remove(threading.get_ident())
    return child


def end(child: Child, grace_seconds: float = 0) -> int:
    """Ends it and all that it started, unless they leave by themselves in time."""
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(grace_seconds)
    # Only once: later, the number may be another group's.
    with contextlib.suppress(KeyError):
        _live_groups.remove(child.pid)
        _kill(child.pid)
    return child.wait()


def kill_all() -> None:
    """Ends every running program, for a process that is about to exit with threads at work."""
    patience = Deadline().within(1)
    while _starting - {threading.get_ident()} and patience.remaining:
        time.sleep(0.001)
    for group in list(_live_groups):
        _kill(group)


def megabytes_by_group() -> dict[int, float]:
    """The resident memory of each process group."""
    used: defaultdict[int, float] = defaultdict(float)
    if os.path.exists("/proc/self/statm"):
        for status in Path("/proc").glob("[0-9]*/stat"):
            with contextlib.suppress(OSError, IndexError):
                fields = status.read_bytes().rpartition(b")")[2].split()
                used[int(fields[2])] += int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6
    else:
        command = ["/bin/ps", "-A", "-o", "pgid=", "-o", "rss="]
        listing = run(command, cwd=Path("/"), env={}, deadline=Deadline().within(5))
        for row in listing.output_text.splitlines():
            used[int(row.split()[0])] += int(row.split()[1]) / 1e3
    return used


def _kill(group: int) -> None:
    # macOS refuses to signal a group that holds only zombies.
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def _exchange(process: Child, name: str, stdin: bytes, deadline: Deadline) -> tuple[bytes, bytes]:
    """Like `communicate`, which can neither cap the output nor be called off."""
    assert process.stdin
    assert process.stdout
    assert process.stderr
    stdout, stderr = bytearray(), bytearray()
    unsent = memoryview(stdin)
    os.set_blocking(process.stdin.fileno(), False)
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdin, selectors.EVENT_WRITE)
        selector.register(process.stdout, selectors.EVENT_READ, stdout)
        selector.register(process.stderr, selectors.EVENT_READ, stderr)
        while selector.get_map():
            _check_time(name, deadline)
            # Looked at first, so that nothing written before the exit can be missed.
            ended = process.poll() is not None
            ready = selector.select(0 if ended else min(deadline.remaining, _POLL_SECONDS))
            if ended and not ready:
                break  # A child that it left behind holds the pipes open.
            for key, _ in ready:
                if key.data is None:
                    unsent = _feed(key.fd, unsent)
                    if not unsent:
                        selector.unregister(process.stdin)
                        process.stdin.close()
                elif chunk := os.read(key.fd, _CHUNK):
                    key.data.extend(chunk)
                else:
                    selector.unregister(key.fileobj)
            if len(stdout) + len(stderr) > OUTPUT_LIMIT:
                raise OraclesError(f"{name} printed more than {OUTPUT_LIMIT >> 20} MB")
    # It is usually a few microseconds from its end, and `wait` would sleep for a millisecond.
    pause = 0.00005
    while process.poll() is None:
        _check_time(name, deadline)
        time.sleep(pause := min(pause * 1.5, _POLL_SECONDS))
    return bytes(stdout), bytes(stderr)


def _feed(pipe: int, unsent: memoryview) -> memoryview:
    try:
        return unsent[os.write(pipe, unsent[:_CHUNK]) :]
    except BlockingIOError:
        return unsent
    except BrokenPipeError:
        return unsent[:0]


def _check_time(name: str, deadline: Deadline) -> None:
    if not deadline.remaining:
        raise OutOfTimeError(f"{name} did not finish in time")
