"""Newness, against a toy oracle that flags each `bad_…` word and cannot parse `BROKEN`."""

import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracles.core.change import Change, Source
from oracles.core.finding import Finding
from oracles.core.new_findings import new_findings, new_in_tree
from oracles.core.span import LineIndex


def inspect(source):
    index = LineIndex(source.text)
    broken = "BROKEN" in source.text
    return [
        Finding(
            "toy", "rule", source.path, index.span(*match.span()), match[1], is_parse_error=broken
        )
        for match in re.finditer("(BROKEN)" if broken else r"(bad_\w+)(\(.*?\))?", source.text)
    ]


def new_in(*changes, oracle=inspect):
    sources = {side for change in changes for side in (change.first, change.before, change.after)}
    found = {source: oracle(source) for source in sources if source}
    return [(hit.path, hit.span.line, hit.message) for hit in new_findings(changes, found)]


def text(lines, path="a"):
    return Source(path, "\n".join(lines))


def new_lines(*versions):
    """The lines of what is new in the last version, given the one before it and the first."""
    change = Change(text(versions[-2]), text(versions[-1]), first=text(versions[0]))
    return [line for _, line, _ in new_in(change)]


harmless = st.sampled_from(["", "x = 1", "y = 2", "return", "pass", "call(z)"])
debt = st.sampled_from(["bad_a", "bad_b", "f(bad_a)", "bad_c(1)", "bad_a + bad_a"])
files = st.lists(harmless | debt, max_size=20)


@given(files, st.data())
def test_debt_stays_old_however_it_is_shuffled_indented_padded_and_renamed(lines, data):
    padded = lines + data.draw(st.lists(harmless, max_size=5))
    indent = data.draw(st.sampled_from(["", "  ", "\t"]))
    after = [indent + line for line in data.draw(st.permutations(padded))]
    assert new_in(Change.between(text(lines, "old"), text(after, "new"))) == []


@given(files, st.data())
def test_removing_lines_is_never_new(lines, data):
    assert new_lines(lines, [line for line in lines if data.draw(st.booleans())]) == []


@given(files, st.integers(0, 20))
def test_a_fresh_mistake_is_reported_alone_at_its_line(lines, position):
    position = min(position, len(lines))
    assert new_lines(lines, [*lines[:position], "bad_new", *lines[position:]]) == [position + 1]


@given(files, st.integers(0, 20))
def test_a_second_copy_of_old_debt_is_reported_at_the_copy(lines, position):
    before = ["bad_a", *lines]
    position = min(position, len(lines)) + 1
    assert new_lines(before, [*before[:position], "copy(bad_a)", *before[position:]]) == [
        position + 1
    ]


@given(files, files)
def test_as_many_are_new_as_there_are_more_of_a_kind(before, after):
    def count(lines, name):
        return "\n".join(lines).count(name)

    more = sum(max(0, count(after, n) - count(before, n)) for n in ("bad_a", "bad_b", "bad_c"))
    assert len(new_lines(before, after)) == more


@given(files, st.integers(0, 20))
def test_debt_stays_old_when_it_moves_to_another_file(lines, cut):
    kept = Change.between(text(lines), text(lines[:cut]))
    assert new_in(kept, Change.between(None, text(lines[cut:], "b"))) == []


@given(files)
def test_repairing_a_syntax_error_reports_no_old_debt(lines):
    assert new_lines(lines, [*lines, "BROKEN"], lines) == []
    assert new_lines(lines, [*lines, "BROKEN"], [*lines, "bad_new"]) == [len(lines) + 1]


@given(files)
def test_everything_in_a_new_file_is_new(lines):
    assert len(new_in(Change.between(None, text(lines)))) == len(inspect(text(lines)))


def test_debt_that_is_touched_in_place_stays_old():
    assert new_lines(["x", "bad_c(1)", "y"], ["w", "x", "bad_c(2)", "y"]) == []


def test_debt_fixed_in_one_place_does_not_excuse_a_different_one_elsewhere():
    assert new_lines(["bad_c(1)", "x", "y"], ["x", "y", "bad_c(2)"]) == [3]


def test_debt_of_the_first_text_does_not_excuse_a_copy_while_it_is_still_there():
    assert new_lines(["bad_a"], ["bad_a", "x"], ["bad_a", "x", "f(bad_a)"]) == [3]


def test_a_mistake_that_is_fixed_and_made_again_is_new_again():
    assert new_lines(["x"], ["y"], ["bad_a"]) == [1]


def test_in_a_file_that_never_parsed_only_touched_lines_are_new():
    assert new_lines(["bad_a", "x", "BROKEN"], ["bad_a", "x", "bad_b"]) == [3]


def test_a_line_number_in_a_message_does_not_make_it_new():
    def citing(source):
        return [replace(hit, message=f"see line {hit.span.line}") for hit in inspect(source)]

    assert new_in(Change.between(text(["bad_a"]), text(["x", "bad_a"])), oracle=citing) == []


def test_a_finding_of_another_identity_in_the_same_place_is_new():
    def vague(source):
        return [replace(hit, message="a leak", identity=hit.message) for hit in inspect(source)]

    change = Change.between(text(["bad_a"]), text(["bad_b"]))
    assert new_in(change, oracle=vague) == [("a", 1, "a leak")]


TITLE = ["def title(n):", "    if not n:", "        return bad_a", "    return n", ""]
SLUG = ["def slug(text):", "    text = text.strip()", "        return bad_a", ""]
FIXED = [line.replace("bad_a", "1") for line in TITLE]


@pytest.mark.parametrize(
    ("kept", "added", "places"),
    [
        (FIXED, SLUG, [("b", 3)]),
        ([], SLUG, [("b", 3)]),
        (FIXED + SLUG, [], [("a", 8)]),
        ([*FIXED[:3], *SLUG[:3], *TITLE[3:]], [], [("a", 6)]),
        ([*FIXED, "    print(1, bad_a)"], [], [("a", 6)]),
    ],
    ids=["fixed", "deleted", "same file", "aligned by the diff", "same function"],
)
def test_a_fix_does_not_excuse_the_same_mistake_in_other_code(kept, added, places):
    changes = Change.between(text(TITLE), text(kept)), Change.between(None, text(added, "b"))
    assert [found[:2] for found in new_in(*changes)] == places


@pytest.mark.parametrize(
    "moved",
    [
        TITLE,
        ["class Page:", "  def heading(self):", "    total = count_the_words(page)", "    bad_b"],
    ],
    ids=["a short function", "lines of a function"],
)
def test_debt_that_moves_with_its_function_or_its_neighbours_stays_old(moved):
    body = ["def show(page):", "    total = count_the_words(page)", "    bad_b", "    return 1"]
    assert (
        new_in(Change.between(text(TITLE + body), None), Change.between(None, text(moved, "b")))
        == []
    )


def test_debt_stays_old_when_its_function_gets_another_signature_or_is_wrapped():
    assert new_lines(TITLE, ["def heading(n, m):", *TITLE[1:]]) == []
    assert new_lines(TITLE, ["class Page:", *(f"  {line}" for line in TITLE)]) == []


def test_debt_that_quotes_a_renamed_name_stays_old():
    assert new_lines(["class bad_a:"], ["class bad_b:"]) == []

    def uses_only(source):
        return [hit for hit in inspect(source) if hit.path == "a"]

    definition = Change.between(text(["bad_a = 1"], "b"), text(["bad_b = 1"], "b"))
    use = Change.between(text(["f(bad_a)"]), text(["f(bad_b)"]))
    assert new_in(definition, use, oracle=uses_only) == []
    assert new_in(use, oracle=uses_only) == [("a", 1, "bad_b")]


def test_debt_that_quotes_its_module_stays_old_when_that_moves_deeper():
    def citing(source):
        return [replace(hit, message=hit.path.replace("/", ".")) for hit in inspect(source)]

    move = Change.between(text(["bad_a"], "app/lib"), text(["bad_a"], "shop/core/lib"))
    assert new_in(move, oracle=citing) == []


@pytest.mark.parametrize(
    ("before", "after", "is_new"),
    [
        ('no attribute "a"', 'no attribute "a"; maybe "ab"?', False),
        ("No 'a'. Did you mean 'ab'?", "No 'a'. Did you mean 'ac'?", False),
        ("undefined: a (but have A)", "undefined: a", False),
        ('no attribute "a"', 'no attribute "b"', True),
    ],
)
def test_a_hint_does_not_make_a_finding_new_and_another_claim_does(before, after, is_new):
    source = text(["x", "bad_a"])
    (hit,) = inspect(source)
    old, new = ({source: [replace(hit, message=message)]} for message in (before, after))
    assert bool(new_in_tree([Change.between(source, source)], old, new)) == is_new
