"""A rule may be left out of a run only if it cannot match."""

import pytest
import yaml

from oracles.checks.rules.prefilter import has_words
from tests.sandbox import CHECKOUT


@pytest.mark.parametrize(
    ("rule", "text", "may_match"),
    [
        ("pattern: $DB.begin($$$ARGS)", "pool.begin()", True),
        ("pattern: $DB.begin($$$ARGS)", "pool.commit()", False),
        ("{kind: call, not: {pattern: guard()}}", "f()", True),
        ("{has: {pattern: a()}, inside: {pattern: b()}}", "a()", False),
        ("any: [{pattern: a()}, {kind: call}]", "f()", True),
        ("any: [{pattern: a()}, {pattern: b()}]", "f()", False),
        ("pattern: {context: 'class Unused { $F }', selector: field}", "x", True),
        ("matches: a-utility", "x", True),
    ],
)
def test_only_a_missing_word_of_a_required_pattern_rules_it_out(rule, text, may_match):
    assert has_words(yaml.safe_load(rule), text) is may_match


def test_every_bundled_example_is_still_caught_once_the_rules_are_known(agent):
    suffixes = {"macro": "rs", "breakpoint": "py"}
    assert agent.write("first.txt", "All the rules run once.").agent == ""
    for file in (CHECKOUT / "rules/rule-tests").glob("*.yml"):
        examples = yaml.safe_load(file.read_text())
        last_word = examples["id"].split("-")[-1]
        for number, code in enumerate(examples["invalid"]):
            path = f"{examples['id']}{number}.{suffixes.get(last_word, last_word)}"
            assert examples["id"] + " " in agent.write(path, code).agent
