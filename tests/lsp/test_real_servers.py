"""Break, fix and break again without a pause. `benchmarks/lsp.py` plays many more rounds."""

import pytest

from oracles.lsp import pool
from tests.sandbox import eventually, is_alive
from tests.servers import SAMPLES, errors


@pytest.mark.parametrize("name", SAMPLES)
def test_no_answer_is_stale(box, name):
    sample = SAMPLES[name]
    sample.set_up(box)

    def is_broken(text=None):
        return bool(errors(box, sample.path, text))

    for _ in range(3):
        box.put(sample.path, sample.bad)
        assert is_broken()
        box.put(sample.path, sample.good)
        assert not is_broken()

    if sample.breaking:
        other, text = sample.breaking
        for _ in range(2):
            box.run("sh", "-c", f"cat > {other}", input=text)
            assert is_broken()
            box.git("checkout", other)
            assert not is_broken()
        # A text that one query showed the server is gone by the next.
        errors(box, other, text)
        assert not is_broken()
        (box.root / other).unlink()
        assert is_broken()
        box.git("checkout", other)
        assert not is_broken()

    (slot,) = [slot for slot in pool.slots() if slot.launch.root == box.root]
    assert slot.launch.kind.name == name
    assert box.git("status", "--porcelain") == ""
    pid = slot.server.connection.pid
    pool.stop_all(under=box.root)
    assert eventually(lambda: not is_alive(pid))
