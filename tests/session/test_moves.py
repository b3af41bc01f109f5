"""Old debt in code that is moved or renamed in more than one edit."""

import pytest

KEPT = "LIMIT = 3\n"
DEBT = "def collect(item, found=[]):\n    found.append(item)\n    return found\n"


@pytest.fixture(autouse=True)
def _debt(box):
    box.commit({"ruff.toml": 'lint.select = ["F", "B006"]\n', "big.py": f"{KEPT}\n\n{DEBT}"})


@pytest.mark.parametrize("step", [1, -1], ids=["new place first", "old place first"])
def test_code_that_moves_in_two_edits_never_blocks(agent, step):
    writes = [agent.write(*file) for file in [("part.py", DEBT), ("big.py", KEPT)][::step]]
    assert [result.agent for result in (*writes, agent.end_turn())] == ["", "", ""]


def test_a_copy_that_stays_blocks_at_the_end_of_the_turn(box, agent):
    assert not agent.bash("tail -n 3 big.py > part.py", box.env).blocked
    assert "part.py:1:25 B006" in agent.end_turn().agent


def test_what_a_move_breaks_blocks_at_once(box, agent):
    code = "def join(folder, name):\n    return folder + os.sep + name\n"
    box.commit({"paths.py": f"import os\n\n\n{code}"})
    assert "Undefined name `os`" in agent.write("part.py", code).agent


def test_a_line_that_only_resembles_old_debt_blocks_at_once(agent):
    assert agent.write("part.py", "def collect(item, found=[]):\n    return item\n").blocked


def test_a_rename_in_two_edits_leaves_a_language_servers_old_error_old(box, agent):
    use = "from lib import Order\n\nprint(Order().discount)\n"
    box.commit({"ty.toml": "", "lib.py": "class Order: ...\n", "use.py": use})
    agent.edit("lib.py", "Order", "Purchase")
    assert agent.write("use.py", use.replace("Order", "Purchase")).agent == ""
    assert "rebate" in agent.edit("use.py", "discount", "rebate").agent
