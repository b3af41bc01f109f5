import json

import pytest

from tests import tools
from tests.sandbox import places

NO_CONSOLE = {"linter": {"rules": {"suspicious": {"noConsole": "error"}}}}


@pytest.fixture(autouse=True)
def _biome(box):
    tools.provide(box, "biome")
    box.commit({"biome.json": "{}"})


def test_an_error_blocks_at_its_column_in_characters(agent):
    result = agent.write("-a, b%.ts", 'export const a = ["é😀", 1 === NaN];\n')
    assert result.blocked
    assert "-a, b%.ts:1:25 lint/correctness/useIsNan" in result.agent


def test_a_warning_advises_and_unused_imports_wait_for_the_end(box, agent):
    result = agent.write("a.ts", 'import { b, a } from "z";\n\nexport const c: any = 1;\n')
    assert not result.blocked
    assert [line.split()[1] for line in result.agent.split("\n")[1:]] == [
        "lint/suspicious/noExplicitAny"
    ]
    rules = {rule for *_, rule in places(box.check("--only=biome"))}
    assert {"lint/correctness/noUnusedImports", "assist/source/organizeImports"} < rules


def test_old_debt_stays_old_under_nested_configs_extends_and_overrides(box):
    strict = {"overrides": [{"includes": ["src/**"], **NO_CONSOLE}]}
    nested = '{\n// shared\n"root": false, "extends": ["../common/base.json"],\n}'
    old = {"app/src/a.js": "console.log(1);\n", "app/tool.js": ""}
    box.commit({"common/base.json": json.dumps(strict), "app/biome.jsonc": nested, **old})
    box.put("app/src/a.js", "console.log(1);\nconsole.log(2);\n")
    box.put("app/tool.js", "console.log(3);\n")
    assert places(box.check("--only=biome")) == [("app/src/a.js", 2, "lint/suspicious/noConsole")]
    assert box.git("status", "--porcelain").split() == ["M", "app/src/a.js", "M", "app/tool.js"]
    assert not list((box.folder / "tmp").glob("oracles-*"))


def test_a_change_to_an_extended_config_takes_effect_at_once(box, agent):
    box.commit({"biome.json": '{"extends": ["./base.json"]}', "base.json": "{}"})
    assert agent.write("a.js", "console.log(1);\n").agent == ""
    (box.root / "a.js").unlink()
    box.put("base.json", json.dumps(NO_CONSOLE))
    assert box.agent().write("a.js", "console.log(1);\n").blocked


def test_an_old_import_cycle_stays_old(box):
    config = {"linter": {"rules": {"suspicious": {"noImportCycles": "error"}}}}
    a, b = (f'import "./{name}.js";\n' for name in "ba")
    box.commit({"biome.json": json.dumps(config), "a.js": a, "b.js": b})
    box.put("a.js", a + "\nexport const c = 1;\n")
    assert places(box.check("--only=biome")) == []
    assert len(places(box.check("--only=biome", "--all"))) == 2


def test_a_syntax_error_blocks_and_is_not_formatted(box, agent):
    result = agent.write("a.js", "const  = 1\n")
    assert (result.agent.count("a.js:1:8 invalid-syntax"), result.user) == (1, "")
    assert box.read("a.js") == "const  = 1\n"


def test_a_new_file_is_formatted_by_its_nested_config_with_its_symbols_intact(box, agent):
    box.put("app/biome.json", '{"root": false, "formatter": {"indentStyle": "space"}}')
    agent.write("app/a.json", '{\n"a":"⚠ ✔"}')
    assert box.read("app/a.json") == '{\n  "a": "⚠ ✔"\n}\n'


def test_a_file_that_it_ignores_is_neither_linted_nor_formatted(box, agent):
    box.put("biome.json", '{"files": {"includes": ["**", "!out"]}}')
    result = agent.write("out/a.js", "1  ===  NaN")
    assert (result.agent, result.user, box.read("out/a.js")) == ("", "", "1  ===  NaN")


def test_a_file_over_its_size_limit_does_not_pass_for_clean(box):
    box.commit({"biome.json": '{"files": {"maxSize": 50}}'})
    box.put("a.js", "1 === NaN;\n" * 10)
    assert [outcome["status"] for outcome in box.check("--only=biome")["outcomes"]] == ["failed"]


def test_a_languages_own_formatter_does_not_hide_a_lint_error(box):
    box.commit({"biome.json": '{"javascript": {"formatter": {"enabled": true}}}'})
    box.put("a.js", "export const a = 'one';\na = 2;\n")
    assert places(box.check("--only=biome")) == [("a.js", 2, "lint/correctness/noConstAssign")]


def test_assists_do_not_count_where_the_project_only_lints(box):
    box.commit({"package.json": '{"scripts": {"lint": "biome lint ."}}'})
    box.put("a.ts", 'import { b, a } from "z";\n\nexport const c = a + b;\n')
    assert places(box.check("--only=biome")) == []
