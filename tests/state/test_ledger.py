import time
from contextlib import closing

from oracles.core.change import Change, Source
from oracles.state.session_state import SessionState

FIRST, SECOND, THIRD = (Source("a.py", f"x = {number}\n") for number in range(3))


def first_text(state, root):
    return state.ledger.recall(root, [Change.between(SECOND, THIRD)], None)[0].first


def test_each_agent_session_and_work_tree_has_its_own_first_text(box):
    with closing(SessionState("one", box.env)) as one, closing(SessionState("two", box.env)) as two:
        one.ledger.record(box.root, [Change.between(FIRST, SECOND)], None)
        assert first_text(one, box.root) == FIRST
        assert first_text(one, box.home) == SECOND
        assert first_text(two, box.root) == SECOND


def test_it_is_pruned_with_its_work_tree_and_after_a_week(box, monkeypatch):
    with closing(SessionState("one", box.env)) as state:
        for root in (box.root, box.folder / "gone"):
            state.ledger.record(root, [Change.between(FIRST, SECOND)], None)
        state.prune()
        assert first_text(state, box.folder / "gone") == SECOND
        assert first_text(state, box.root) == FIRST

        later = time.time() + 8 * 24 * 3600
        monkeypatch.setattr(time, "time", lambda: later)
        state.prune()
        assert first_text(state, box.root) == SECOND
