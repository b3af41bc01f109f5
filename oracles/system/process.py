"""The one way to run a program: explicit folder, environment and deadline, and no shell."""

import contextlib
import os
import selectors
import signal
import subprocess
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from oracles.core.errors import CrashError, OraclesError, OutOfTimeError
from oracles.system.deadline import Deadline

OUTPUT_LIMIT = 64 * 1024 * 1024
_POLL_SECONDS = 0.05
_CHUNK = 65536

_live_groups: set[int] = set()


@dataclass(frozen=True)
class Completed:
    name: str
    status: int
    stdout: bytes
    stderr: bytes

    @property
    def text(self) -> str:
        return self.stdout.decode(errors="replace")

    @property
    def complaint(self) -> str:
        return self.stderr.decode(errors="replace")

    def expect(self, statuses: Container[int] = (0,)) -> "Completed":
        if self.status not in statuses:
            raise self.failure()
        return self

    def failure(self) -> OraclesError:
        ending = f"exit status {self.status}" if self.status >= 0 else f"signal {-self.status}"
        words = (self.complaint.strip() or self.text.strip())[:4000].split()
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
    with _started(command, cwd, env) as process:
        stdout, stderr = _exchange(process, name, stdin, deadline)
        return Completed(name, process.wait(), stdout, stderr)


def kill_all() -> None:
    """Ends every running program, for a process that is about to exit with threads at work."""
    for group in list(_live_groups):
        _kill(group)


@contextlib.contextmanager
def _started(
    command: Sequence[str], cwd: Path, env: Mapping[str, str]
) -> Iterator["subprocess.Popen[bytes]"]:
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            command, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
    except OSError as error:
        raise OraclesError(f"{command[0]} could not be started: {error.strerror}") from error
    _live_groups.add(process.pid)
    with process:
        try:
            yield process
        finally:
            _kill(process.pid)
            _live_groups.discard(process.pid)


def _kill(group: int) -> None:
    # macOS refuses to signal a group that holds only zombies.
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def _exchange(
    process: "subprocess.Popen[bytes]", name: str, stdin: bytes, deadline: Deadline
) -> tuple[bytes, bytes]:
    """Like `communicate`, which can neither cap the output nor be called off."""
    assert process.stdin and process.stdout and process.stderr  # noqa: PT018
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
    while process.poll() is None:
        _check_time(name, deadline)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(min(deadline.remaining, _POLL_SECONDS))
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
