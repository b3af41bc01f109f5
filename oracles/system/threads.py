"""Runs work in threads."""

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
"""The inboxes of idle threads. Starting a thread takes longer than most oracles do."""


def start(work: Callable[[], R]) -> Future[R]:
    """Run `work` in a daemon thread, which does not delay the interpreter's exit."""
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
    """Call `work` on every item, with one thread per processor."""
    if len(items) <= 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, items))
