import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracles.core import jsonc
from oracles.hosts.json_text import rewrite

VALUES = st.recursive(
    st.sampled_from([None, 2, "a", "// é", '"],']),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=8,
)


def parse(text):
    return json.loads(jsonc.as_json(text))


@given(VALUES, VALUES, st.sampled_from([None, 1, "\t"]), st.booleans())
def test_the_result_holds_the_new_value(old, new, indent, has_comments):
    text = json.dumps(old, indent=indent)
    assert parse(rewrite(text.replace("\n", " // ,]\n" if has_comments else "\n"), new)) == new


@pytest.mark.parametrize(
    "text",
    [
        "{}\n",
        '{"a":1,"list":[1,2]}',
        '// Mine.\n{\n\t"a": 1 // Why.\n}\n// The end.\n',
        '{\n /* First. */\n "list": [\n  1 // One.\n  // 2\n ],\n\n "b": [ 1 ]\n}',
        "{\n  // Nothing yet.\n}\n",
    ],
)
def test_taking_out_what_was_added_restores_the_text(text):
    old = parse(text)
    new = old | {"list": [*old.get("list", []), {"x": [1]}], "more": {"y": 2}}
    added = rewrite(text, new)
    assert parse(added) == new
    assert rewrite(added, old) == text


def test_what_is_added_is_indented_like_the_rest():
    value = {"a": {"b": [1]}}
    more = {"a": {"b": [1, {"c": 2}], "d": [3]}}
    assert rewrite(json.dumps(value, indent=4), more) == json.dumps(more, indent=4)
