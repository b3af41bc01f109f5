import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from oracles.core.errors import OraclesError
from tests.sample_vault import DOCUMENTS, KEYWORDS_ONLY, index_file, paths


@pytest.fixture(autouse=True)
def documents(box):
    box.personal(KEYWORDS_ONLY)
    box.commit(DOCUMENTS)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database",
        lambda data: data[: len(data) // 2],
        lambda data: data[:8192] + random.Random(0).randbytes(len(data) - 8192),
    ],
)
def test_a_damaged_index_is_rebuilt(box, damage):
    paths(box, "lorry")
    index_file(box).write_bytes(damage(index_file(box).read_bytes()))
    assert paths(box, "lorry") == ["docs/shipping.md"]


def test_an_index_that_lacks_a_table_is_rebuilt(box):
    paths(box, "lorry")
    with closing(sqlite3.connect(index_file(box))) as db:
        db.execute("DROP TABLE chunk_terms")
    assert paths(box, "lorry") == ["docs/shipping.md"]
    assert index_file(box).stat().st_mode & 0o077 == 0


def test_writers_at_the_same_time_lose_nothing(box):
    def write_and_find(number):
        box.put(f"notes/{number}.md", f"NOTE-{number}: a zebra.\n")
        return paths(box, f"NOTE-{number}")

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(write_and_find, range(8))) == [[f"notes/{n}.md"] for n in range(8)]
    assert len(paths(box, "zebra", limit=20)) == 8


def test_a_cache_folder_that_cannot_be_used_is_named(box):
    box.put(box.home / ".cache", "a file")
    with pytest.raises(OraclesError, match=r"the index cannot be kept .*\.cache"):
        paths(box, "lorry")
