import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from oracles.state.cache import Cache, digest
from oracles.system.deadline import Deadline


def test_work_under_way_is_shared():
    cache, started, release = Cache(10, len), threading.Event(), threading.Event()

    def slow():
        started.set()
        release.wait()
        return "first"

    with ThreadPoolExecutor() as pool:
        first = pool.submit(cache.get, "key", slow, Deadline())
        started.wait()
        second = pool.submit(cache.get, "key", lambda: "second", Deadline())
        release.set()
    assert (first.result(), second.result()) == ("first", "first")


def test_a_failure_is_not_kept():
    cache = Cache(10, len)
    with pytest.raises(ZeroDivisionError):
        cache.get("key", lambda: 1 / 0, Deadline())
    assert cache.get("key", lambda: "fine", Deadline()) == "fine"


def test_the_least_recently_used_makes_room():
    cache = Cache(2, len)
    for key in "abac":
        cache.get(key, lambda: "1", Deadline())
    assert [cache.get(key, lambda: "2", Deadline()) for key in "ab"] == ["1", "2"]


def test_parts_cannot_run_into_each_other():
    assert digest("ab", "c") != digest("a", "bc")
