from hypothesis import given
from hypothesis import strategies as st

from oracles.core import diff

lines = st.lists(st.sampled_from([*"abcdefgh", "", ""]), max_size=25)


@given(lines, lines)
def test_applying_the_hunks_gives_the_new_text(old, new):
    patched = list(old)
    for hunk in reversed(diff.hunks(old, new)):
        patched[hunk.old.start : hunk.old.stop] = new[hunk.new.start : hunk.new.stop]
    assert patched == new


@given(lines, lines)
def test_unchanged_lines_are_equal_and_keep_their_order(old, new):
    kept = diff.unchanged(old, new)
    assert all(old[i] == new[j] for i, j in kept.items())
    assert list(kept.values()) == sorted(set(kept.values()))


def test_two_edits_far_apart_in_a_large_repetitive_file_stay_two_hunks():
    old = [line for number in range(20_000) for line in (f"def f{number}():", "    pass", "")]
    new = ["import os", *old[:-2], "    return", ""]
    assert [(len(hunk.old), len(hunk.new)) for hunk in diff.hunks(old, new)] == [(0, 1), (1, 1)]
