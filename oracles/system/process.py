"""The one way to run a program: explicit folder, environment and deadline, and no shell."""

import contextlib
import os
import re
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
from oracles.system import threads
from oracles.system.deadline import Deadline

OUTPUT_LIMIT = 64 * 1024 * 1024
_POLL_SECONDS = 0.05
_CHUNK = 65536
_DRAWING = re.compile("[\u2500-\u25ff]")
"""The characters of a logo or a frame, which would crowd out the message."""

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

    def masked(self, values: Iterable[str]) -> "Completed":
        """Mask in the output each of `values` that could be a secret."""
        stdout, stderr = self.stdout, self.stderr
        for value in values:
            if len(value) >= 8 and value[0] not in "./":
                stdout = stdout.replace(value.encode(), MASK.encode())
                stderr = stderr.replace(value.encode(), MASK.encode())
        return replace(self, stdout=stdout, stderr=stderr)

    def expect(self, statuses: Container[int] = (0,)) -> "Completed":
        if self.status not in statuses:
            raise self.failure()
        return self

    def failure(self) -> OraclesError:
        ending = f"exit status {self.status}" if self.status >= 0 else f"signal {-self.status}"
        text = self.error_text.strip() or self.output_text.strip()
        words = _DRAWING.sub("", text[:4000]).split()
        # Cut between words: half a token would no longer be recognised and masked.
        detail = " ".join(words[:60]) or "no message"
        # SIGKILL comes from outside, as when memory runs out.
        error_type = OraclesError if self.status == -signal.SIGKILL else CrashError
        return error_type(f"{self.name} ended with {ending}: {detail}")


def run(
    command: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    deadline: Deadline,
    stdin: bytes = b"",
) -> Completed:
    """Run `command` to completion, then kill any process that it left behind."""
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
    """Start a long-running program, such as a server. The caller must `end` it."""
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
    """Give `child` some time to exit, then kill its process group. Return its exit status."""
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(grace_seconds)
    # Kill only once: the id may later be reused by another group.
    with contextlib.suppress(KeyError):
        _live_groups.remove(child.pid)
        _kill(child.pid)
    return child.wait()


def kill_all() -> None:
    """Kill every running program, before this process exits with threads still running."""
    deadline = Deadline().within(1)
    while _starting - {threading.get_ident()} and deadline.remaining:
        time.sleep(0.001)
    for group in list(_live_groups):
        _kill(group)


def megabytes_by_group() -> dict[int, float]:
    """Measure the resident memory of each process group."""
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
    """Feed stdin and collect the output. `communicate` can neither cap it nor be cancelled."""
    assert process.stdin
    assert process.stdout
    assert process.stderr
    stdout, stderr = bytearray(), bytearray()
    unsent = memoryview(stdin)
    os.set_blocking(process.stdin.fileno(), False)
    # Not epoll, which takes a system call for each pipe that is added or removed.
    with selectors.PollSelector() as selector:
        if unsent := _feed(process.stdin.fileno(), unsent):
            selector.register(process.stdin, selectors.EVENT_WRITE)
        else:
            process.stdin.close()
        selector.register(process.stdout, selectors.EVENT_READ, stdout)
        selector.register(process.stderr, selectors.EVENT_READ, stderr)
        threads.end_turn()
        while selector.get_map():
            _check_time(name, deadline)
            # Poll before reading, so that nothing written before the exit is missed.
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
    # It usually exits within microseconds, and `wait` would sleep for a millisecond.
    pause = 0.00005
    while process.poll() is None:
        _check_time(name, deadline)
        pause = min(pause * 1.5, _POLL_SECONDS)
        time.sleep(pause)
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
