import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracles.core.rebase import rebase


def lines(words):
    return None if words is None else "".join(f"{word}\n" for word in words)


@pytest.mark.parametrize(
    ("first", "left", "now", "expected"),
    [
        pytest.param("abc", "aXc", "aXc", "abc", id="nobody else touched it"),
        pytest.param("abc", "aXc", "aXcP", "abcP", id="a person added a line"),
        pytest.param("abc", "aXc", "aPc", "aPc", id="a person rewrote the agent's line"),
        pytest.param("abc", "aXbc", "aXb", "ab", id="a person deleted another line"),
        pytest.param("abc", "ac", "Pac", "Pabc", id="the agent's deletion still stands"),
        pytest.param("abc", "ac", "abc", "abc", id="a checkout undid the deletion"),
        pytest.param("abc", "aXc", "pqr", "pqr", id="a checkout replaced everything"),
        pytest.param(None, "XY", "XYP", "P", id="a person added to the agent's new file"),
        pytest.param("abc", "aXc", None, None, id="a person deleted the file"),
        pytest.param("abc", None, "pq", "pq", id="a person made the file again"),
    ],
)
def test_the_work_of_others_becomes_part_of_the_first_text(first, left, now, expected):
    assert rebase(lines(first), lines(left), lines(now)) == lines(expected)


@given(st.dictionaries(st.integers(0, 9), st.tuples(st.booleans(), st.integers(0, 2))))
def test_edits_in_separate_places_are_told_apart_exactly(edits):
    def version(*authors):
        words = []
        for place in range(10):
            author, count = edits.get(place, (None, 0))
            edited = [f"new {place}.{n}" for n in range(count)]
            words += [
                *(edited if author in authors else [f"old {place}"]),
                f"a{place}",
                f"b{place}",
            ]
        return lines(words)

    agent, person = True, False
    assert rebase(version(), version(agent), version(agent, person)) == version(person)
