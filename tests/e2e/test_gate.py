"""The end of the turn and the shell, through the real client."""

import pytest

from tests.e2e.client import attend, bash, edit, play
from tests.remotes import add_remote

PROJECT = {
    "mypy.ini": "[mypy]\nfiles = .\n",
    "prices.py": "def total(net: int) -> int:\n    return net\n",
    "cart.py": 'from prices import total\n\nold_debt: int = "a"\nprint(total(1))\n',
}


@pytest.fixture(autouse=True)
def installed(box):
    box.commit(PROJECT)
    box.oracles("install", check=True)


def break_the_caller(box):
    return edit(box.root / "prices.py", "net: int", "net: int, tax: int")


@pytest.mark.parametrize("run", [play, attend])
def test_a_broken_caller_in_an_untouched_file_reaches_the_model(box, run):
    edited, stopped = run(box, break_the_caller(box), "Done.")
    assert "oracles" not in edited
    assert "cart.py:4:7 call-arg" in stopped
    assert "cart.py:3" not in stopped
    assert ("<task-notification>" in stopped) is (run is attend)


def test_a_clean_turn_adds_nothing(box):
    (edited,) = play(box, edit(box.root / "prices.py", "return net", "return net + 1"), "Done.")
    assert "oracles" not in edited


def test_a_refused_finding_does_not_loop(box):
    heard = play(box, break_the_caller(box), "Done.", bash("touch notes.txt"), "It should stay.")
    assert ["call-arg" in item for item in heard] == [False, True, False]


@pytest.mark.parametrize("ending", ["", "; exit 3"])
def test_a_typo_made_by_sed_is_reported_with_that_call(box, ending):
    heard = play(box, bash(f"sed -i.bak 's/return net/return nett/' prices.py{ending}"))
    assert "prices.py:2:12 F821 Undefined name `nett`" in heard[0]


def test_a_push_of_a_broken_caller_is_denied_until_it_is_fixed(box):
    remote = add_remote(box)
    push = bash("git commit -qam 'Add tax' && git push -q")
    fix = edit(box.root / "cart.py", "total(1)", "total(1, 2)")
    _, denied, _, pushed = play(box, break_the_caller(box), push, fix, push, "Done.")
    assert "cart.py:4:7 call-arg" in denied
    assert "oracles" not in pushed
    assert box.git("log", "--format=%s", "main", cwd=remote) == "Add tax\nWork"
    assert "total(1, 2)" in box.git("show", "main:cart.py", cwd=remote)
