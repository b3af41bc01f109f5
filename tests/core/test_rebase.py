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
        pytest.param("abc", "aXc", "aXcP", "abcP", id="the user added a line"),
        pytest.param("abc", "aXc", "aPc", "aPc", id="the user rewrote the agent's line"),
        pytest.param("abc", "aXbc", "aXb", "ab", id="the user deleted another line"),
        pytest.param("abc", "ac", "Pac", "Pabc", id="the agent's deletion still stands"),
        pytest.param("abc", "ac", "abc", "abc", id="a checkout undid the deletion"),
        pytest.param("abc", "aXc", "pqr", "pqr", id="a checkout replaced everything"),
        pytest.param(None, "XY", "XYP", "P", id="the user added to the agent's new file"),
        pytest.param("abcd", "aXbcd", "abcdX", "abcd", id="the user moved the agent's line"),
        pytest.param("abc", "aXc", "aXbc", "abc", id="a merge kept both lines"),
        pytest.param("abc", "ac", "aPc", "abPc", id="the user wrote where the agent deleted"),
        pytest.param("abc", "aXc", None, None, id="the user deleted the file"),
        pytest.param("abc", None, "pq", "pq", id="the user made the file again"),
    ],
)
def test_the_work_of_others_becomes_part_of_the_first_text(first, left, now, expected):
    assert rebase(lines(first), lines(left), lines(now)) == lines(expected)


def test_a_line_stays_the_agents_when_the_user_formats_it():
    assert rebase("a\n", "a\nx='b'\n", 'a\nx = "b"\n') == "a\n"


@given(st.dictionaries(st.integers(0, 9), st.tuples(st.booleans(), st.integers(0, 2))))
def test_edits_in_separate_places_are_separated_exactly(edits):
    def version(*authors):
        words = []
        for section in range(10):
            author, count = edits.get(section, (None, 0))
            edited = [f"new {section}.{n}" for n in range(count)]
            words += [
                *(edited if author in authors else [f"old {section}"]),
                f"a{section}",
                f"b{section}",
            ]
        return lines(words)

    agent, user = True, False
    assert rebase(version(), version(agent), version(agent, user)) == version(user)
