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
_TURN_SECONDS = 0.008

_Inbox = queue.SimpleQueue[Callable[[], None]]
_idle: list[_Inbox] = []
"""The inboxes of idle threads. Starting a thread takes longer than most oracles do."""
_own = threading.local()


def start(work: Callable[[], R]) -> Future[R]:
    """Run `work` in a daemon thread, which does not delay the interpreter's exit."""
    future: Future[R] = Future()
    _submit(lambda: complete(future, work))
    return future


def start_in_turn(work: Callable[[], R]) -> Future[R]:
    """Start `work`, and return once it ends, calls `end_turn` or has had a few milliseconds.

    Python threads that run side by side only slow each other: each system call hands over the GIL.
    """
    turn = threading.Lock()
    turn.acquire()
    future: Future[R] = Future()

    def run() -> None:
        _own.turn = turn
        complete(future, work)
        end_turn()

    _submit(run)
    turn.acquire(timeout=_TURN_SECONDS)
    return future


def end_turn() -> None:
    """Let the thread that started this one go on, since this one is about to wait."""
    if turn := vars(_own).pop("turn", None):
        turn.release()


def complete(future: Future[R], work: Callable[[], R]) -> None:
    """Run `work` in this thread, for those that wait for `future`."""
    try:
        future.set_result(work())
    except Exception as error:
        future.set_exception(error)
    except BaseException as error:
        # A library's panic is no `Exception`, and would leave everybody waiting for ever.
        future.set_exception(RuntimeError(type(error).__name__).with_traceback(error.__traceback__))


def _submit(job: Callable[[], None]) -> None:
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = queue.SimpleQueue()
        threading.Thread(target=_serve, args=[inbox], daemon=True).start()
    inbox.put(job)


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
