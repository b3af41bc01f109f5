import pytest

from oracles.checks.syntax_tree import syntax_tree
from oracles.system import threads


@pytest.mark.parametrize("start", [threads.start, threads.start_in_turn])
def test_a_librarys_panic_is_an_error_rather_than_a_wait_without_end(start):
    future = start(lambda: syntax_tree("", "no such grammar"))
    with pytest.raises(RuntimeError, match="PanicException"):
        future.result(60)
