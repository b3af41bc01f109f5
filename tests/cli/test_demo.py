import os
import re


def test_the_demo_plays_its_edits_and_leaves_nothing_behind(box):
    ended = box.oracles("demo")
    assert ended.returncode == 0
    assert re.search(r"A harmless edit \(\d+ ms\)\n    \(silence\)", ended.stdout)
    assert "nothing was written" in ended.stdout
    assert os.listdir(box.home) == os.listdir(box.folder / "tmp") == []
