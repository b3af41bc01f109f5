"""Work done side by side."""

import os
import queue
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_MOST_IDLE = 16

_Inbox = queue.SimpleQueue[Callable[[], None]]
_idle: list[_Inbox] = []
"""Of the threads that wait for more work. Starting one takes longer than most oracles do."""


def start(work: Callable[[], R]) -> Future[R]:
    """Runs `work` in a thread that nothing has to wait for, not even the interpreter's exit."""
    future: Future[R] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = queue.SimpleQueue()
        threading.Thread(target=_serve, args=[inbox], daemon=True).start()
    inbox.put(run)
    return future


def _serve(inbox: _Inbox) -> None:
    inbox.get()()
    while len(_idle) < _MOST_IDLE:
        _idle.append(inbox)
        inbox.get()()


def map_parallel(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """`work` on every item, as many at once as there are processors."""
    if len(items) <= 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, items))
