"""Locks between all the hooks, daemons and commands of one user.

The kernel drops such a lock with the process that holds it, so none is ever left behind.
"""

import fcntl
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager

from oracles.core.errors import OutOfTimeError
from oracles.system import dirs
from oracles.system.deadline import Deadline

_POLL_SECONDS = 0.02


@contextmanager
def acquire_any(names: Sequence[str], env: Mapping[str, str], deadline: Deadline) -> Iterator[None]:
    """Acquire any one of the named locks, waiting until the deadline."""
    with ExitStack() as stack:
        with dirs.naming_failures():
            folder = dirs.private(dirs.state(env), "locks")
            locks = [stack.enter_context(open(folder / name, "ab")) for name in names]
        while not any(_try_lock(lock.fileno()) for lock in locks):
            if not deadline.remaining:
                raise OutOfTimeError("another run was still in progress")
            time.sleep(_POLL_SECONDS)
        yield


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    os.utime(descriptor)
    return True
