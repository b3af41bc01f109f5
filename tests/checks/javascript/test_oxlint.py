import json

import pytest

from tests import tools
from tests.sandbox import places


@pytest.fixture(autouse=True)
def _oxlint(box):
    tools.provide(box, "oxlint")
    config = {"rules": {"no-console": "error"}, "ignorePatterns": ["out"]}
    box.commit({".oxlintrc.json": json.dumps(config)})


def test_an_error_blocks_at_its_column_in_characters_whatever_the_line_ends(box):
    box.put("a.ts", '\ufeff// é\r\nexport const a = ["é😀", console.log(1)];\r\n')
    (finding,) = box.check("--only=oxlint")["findings"]
    assert (finding["line"], finding["column"], finding["severity"]) == (2, 25, "block")


def test_a_warning_advises_and_an_unused_import_waits_for_the_end(box, agent):
    result = agent.write("a.js", 'import a from "z";\nexport const b = { c: 1, c: 2 };\n')
    assert not result.blocked
    assert "no-dupe-keys" in result.agent
    assert "unused" not in result.agent
    assert ("a.js", 1, "no-unused-vars") in places(box.check("--only=oxlint"))


def test_old_debt_stays_old_under_nested_configs_extends_and_overrides(box, agent):
    overrides = [{"files": ["src/**"], "rules": {"no-alert": "error"}}]
    nested = {"extends": ["../.oxlintrc.json"], "overrides": overrides}
    debt = "console.log(1);\nalert(1);\n"
    box.commit({"app/.oxlintrc.json": json.dumps(nested), "app/src/a.js": debt})
    result = agent.write("app/src/a.js", debt + "alert(2);\n")
    assert [line.split()[0] for line in result.agent.split("\n")[1::2]] == ["app/src/a.js:3:1"]
    assert places(box.check("--only=oxlint")) == [("app/src/a.js", 3, "no-alert")]


def test_a_new_import_cycle_blocks_and_an_old_one_does_not(box, agent):
    config = {"plugins": ["import"], "rules": {"import/no-cycle": "error"}}
    box.commit({".oxlintrc.json": json.dumps(config), "lib/b.js": 'export * from "../a.js";\n'})
    assert "import/no-cycle" in agent.write("a.js", 'export * from "./lib/b.js";\n').agent
    box.commit()
    box.put("a.js", box.read("a.js") + "export const c = 1;\n")
    assert places(box.check("--only=oxlint")) == []


def test_repairing_an_old_syntax_error_reveals_no_debt(box, agent):
    box.commit({"a.js": "console.log(1);\n\nconst = 1;\n"})
    assert agent.edit("a.js", "const =", "export const a =").agent == ""
    assert "b.js:1:7 invalid-syntax" in agent.write("b.js", "const = 1;\n").agent


def test_a_file_that_it_ignores_is_skipped_silently(agent):
    result = agent.write("out/a.js", "console.log(1);\n")
    assert (result.agent, result.user) == ("", "")


def test_an_ignored_file_is_not_even_passed_to_it(box):
    box.put("out/a.js", "console.log(1);\n")
    report = box.check("--only=oxlint")
    assert (report["findings"], report["outcomes"]) == ([], [])
