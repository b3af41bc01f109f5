import pytest

from oracles.memory import lookup
from tests.sample_vault import KEYWORDS_ONLY, library, was_recalled, with_lesson


def hits(box, query):
    box.personal(KEYWORDS_ONLY)
    return lookup.search(library(box), box.env, query, "", 5).hits


def test_a_search_dates_only_the_machine_owned_lessons_that_it_returns(box):
    found, other = with_lesson(box, "Zebras bite."), with_lesson(box, "Owls hoot.", "b")
    users = with_lesson(box, "Zebras kick.", "c", owner="human")
    bite, _ = hits(box, "zebras bite")
    assert [was_recalled(file) for file in (found, other, users)] == [
        True,
        False,
        False,
    ]
    assert found.read_text().splitlines()[bite.line - 1] == "Zebras bite."


@pytest.mark.parametrize(
    "trouble",
    [
        lambda lesson: (lesson.parent.parent / ".oracles-vault.json").write_text("{"),
        lambda lesson: (lesson.parent.parent / ".oracles-vault.json").unlink(),
    ],
)
def test_a_lesson_that_cannot_be_dated_is_still_found_and_read(box, trouble):
    lesson = with_lesson(box, "Zebras bite.")
    trouble(lesson)
    (hit,) = hits(box, "zebra")
    assert "Zebras bite." in lookup.read(library(box), box.env, hit.path, "", 0)
    assert not was_recalled(lesson)
