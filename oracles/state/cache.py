"""An in-memory cache, keyed by a hash of everything that a result depends on."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

import xxhash

from oracles.core.errors import OutOfTimeError
from oracles.system import threads
from oracles.system.deadline import Deadline

T = TypeVar("T")

_POLL_SECONDS = 0.05


def digest(*parts: str) -> str:
    hashed = xxhash.xxh3_128()
    for part in parts:
        data = part.encode(errors="surrogatepass")
        hashed.update(len(data).to_bytes(8) + data)
    return hashed.hexdigest()


class Cache(Generic[T]):
    """An LRU cache with a limit on the total weight. Failures are not cached."""

    def __init__(self, capacity: int, weigh: Callable[[T], int]) -> None:
        self._room = capacity
        self._weigh = weigh
        self._results: OrderedDict[str, T] = OrderedDict()
        self._in_progress: set[str] = set()
        self._changed = threading.Condition()

    def get(self, key: str, compute: Callable[[], T], deadline: Deadline) -> T:
        """Return the result for `key`. If another thread is computing it, wait for that one."""
        with self._changed:
            while key in self._in_progress:
                if not deadline.remaining:
                    raise OutOfTimeError("it did not finish in time")
                threads.end_turn()
                self._changed.wait(min(deadline.remaining, _POLL_SECONDS))
            if key in self._results:
                self._results.move_to_end(key)
                return self._results[key]
            self._in_progress.add(key)
        try:
            result = compute()
            with self._changed:
                self._results[key] = result
                self._room -= self._weigh(result)
                while self._room < 0:
                    _, oldest = self._results.popitem(last=False)
                    self._room += self._weigh(oldest)
            return result
        finally:
            with self._changed:
                self._in_progress.remove(key)
                self._changed.notify_all()
