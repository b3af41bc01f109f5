import json

import pytest

from tests import tools
from tests.sandbox import places


def config(rules):
    return f"export default {json.dumps([{'ignores': ['out']}, {'rules': rules}])};\n"


@pytest.fixture(autouse=True)
def _eslint(box):
    tools.provide(box, "eslint")
    rules = {"no-undef": "error", "no-unused-vars": "error", "no-var": "warn"}
    box.commit({"eslint.config.mjs": config(rules)})


def test_only_a_new_error_blocks_and_its_column_counts_characters(box, agent):
    box.commit({"a.js": "old();\n"})
    result = agent.write("a.js", 'old();\nexport const a = ["é😀", missing];\n')
    assert result.blocked
    assert result.agent.split("\n")[1:] == ["a.js:2:25 no-undef 'missing' is not defined."]


def test_a_warning_advises_and_an_unused_variable_waits_for_the_end(box, agent):
    result = agent.write("a.js", "var a = 1;\n")
    assert (result.blocked, "no-var" in result.agent, "unused" in result.agent) == (
        False,
        True,
        False,
    )
    assert ("a.js", 1, "no-unused-vars") in places(box.check("--only=eslint"))


def test_each_package_has_its_own_config_and_ignores(box):
    box.commit({"app/eslint.config.mjs": config({"no-alert": "error"})})
    for path in ("a.js", "app/a.js", "app/out/a.js"):
        box.put(path, "alert(1);\n")
    box.put("app/b.js", "const = 1;\n")
    assert places(box.check("--only=eslint")) == [
        ("a.js", 1, "no-undef"),
        ("app/a.js", 1, "no-alert"),
        ("app/b.js", 1, "invalid-syntax"),
    ]


def test_the_users_cache_is_left_alone_and_stale_suppressions_are_no_failure(box):
    stale = {"a.js": {"no-undef": {"count": 1}}}
    box.commit({".eslintcache": "[]", "eslint-suppressions.json": json.dumps(stale)})
    box.put("a.js", "export const a = 1;\n")
    assert box.check("--only=eslint")["status"] == 0
    assert box.git("status", "--porcelain") == "?? a.js"


def test_a_rule_about_line_ends_sees_those_of_the_file(box, agent):
    rules = {"linebreak-style": ["error", "windows"]}
    box.commit({"eslint.config.mjs": config(rules), "a.js": "a();\r\n"})
    result = agent.edit("a.js", "a();", "a();\nb();")
    assert (result.agent, result.user) == ("", "")
