"""Weakened checks, from texts alone."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracles.checks.context import RunContext
from oracles.checks.tamper import configs, silencing
from oracles.config.settings import Settings
from oracles.core.change import Change, Source
from oracles.hosts.registry import caller
from tests.sandbox import CHECKOUT, GUARD_RULE, rule

RULE = ".oracles/rules/a.yml"
PRINT = rule("no-print", "print($A)")
SETTINGS = ".claude/settings.json"
HOOKS = (CHECKOUT / "hooks/hooks.json").read_text()
CLIPPY = '[lints.clippy]\n{} = "{}"'
FLAT = "export default [js.configs.recommended, {rules: {eqeqeq: 'error'}}];"


def hooks(*entries):
    return f"repos:\n- repo: local\n  hooks: [{', '.join(entries)}]\n"


def options(**named):
    return json.dumps({"compilerOptions": named})


def biome(**linter):
    return json.dumps({"linter": linter})


def baseline(*digests):
    return json.dumps({"results": {"a.py": [{"hashed_secret": digest} for digest in digests]}})


@pytest.fixture(scope="module")
def messages(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    (root / "sub").mkdir()

    def messages(*files):
        changes = [
            Change.between(*(None if text is None else Source(path, text) for text in sides))
            for path, *sides in files
        ]
        env = {"HOME": str(root / "home")}
        context = RunContext(root, env, Settings(), caller(env))
        return [finding.message for finding in configs.find(changes, context)]

    return messages


WEAKER = [
    ("ruff.toml", 'lint.select = ["E", "B"]', 'lint.select = ["E"]', "`B` is no longer selected"),
    ("ruff.toml", 'select = ["F"]', 'lint = {select = ["F"], ignore = ["F821"]}', "`F821` is ign"),
    ("ruff.toml", "", 'lint.per-file-ignores."a.py" = ["ALL"]', "`ALL` is ignored for `a.py`"),
    ("ruff.toml", "", 'extend-exclude = ["app"]', "`app` was added to `exclude`"),
    ("ruff.toml", "", "line-length = 200", "raised from 88 to 200"),
    ("ruff.toml", "", None, "its config was removed"),
    ("pyproject.toml", "[tool.mypy]\nstrict = true", "[tool.mypy]", "`strict` was switched off"),
    ("pyproject.toml", "[tool.mypy]", "[project]", "mypy: its config was removed"),
    (
        "pyproject.toml",
        "[tool.mypy]",
        '[[tool.mypy.overrides]]\nmodule = "a.*"\nignore_errors = true',
        "`ignore_errors` was set to true for `a.*`",
    ),
    ("mypy.ini", "[mypy]\nstrict=1", "[mypy]\nstrict=1\nallow_untyped_defs=True", "untyped_defs"),
    ("setup.cfg", "[mypy]", "[mypy]\ndisable_error_code = misc", "`misc` was added"),
    ("pyrightconfig.json", "{}", '{"typeCheckingMode": "off"}', "lowered to off"),
    ("pyrightconfig.json", "{}", '{"reportCallIssue": false}', "`reportCallIssue` was switched"),
    ("ty.toml", "", 'rules.invalid-assignment = "ignore"', "`invalid-assignment` was switched"),
    (".shellcheckrc", "disable=SC2086", "disable=SC2086,all", "`all` was added"),
    ("shellcheckrc", "", "disable=SC2086", "`SC2086` was added"),
    ("tsconfig.json", options(strict=True), options(), "`strict` was switched off"),
    ("tsconfig.app.json", options(strict=True), options(strict=True, noImplicitAny=False), "Any"),
    (
        "tsconfig.json",
        '{"extends": "@tsconfig/node22"}',
        '{"extends": "@tsconfig/node22", "compilerOptions": {"strict": false}}',
        "`strict` was switched off",
    ),
    ("biome.json", "{}", biome(enabled=False), "`linter` was switched off"),
    ("biome.jsonc", "{}", biome(rules={"style": {"useConst": "off"}}), "`style/useConst` was"),
    ("biome.json", "{}", '{"files": {"includes": ["**", "!src"]}}', "`src` is excluded"),
    (".oxlintrc.json", "{}", '{"categories": {"correctness": "off"}}', "`correctness` was"),
    (".eslintrc.json", '{"rules": {"a": 2}}', '{"rules": {"a": ["warn"]}}', "`a` was downgraded"),
    ("eslint.config.js", FLAT, FLAT.replace("error", "off"), "`eqeqeq` was switched off"),
    ("eslint.config.js", FLAT, FLAT.replace("js.configs.recommended,", ""), "js.configs.recomm"),
    ("eslint.config.js", FLAT, FLAT.replace("[", "[{ignores: ['src']}, "), "`src` was added"),
    ("Cargo.toml", "[package]", '[lints.rust]\ndead_code = "allow"', "`dead_code` was switched"),
    (
        "Cargo.toml",
        CLIPPY.format("unused_self", "deny"),
        CLIPPY.format("all", "deny"),
        "unused_self",
    ),
    ("Cargo.toml", "[lints]\nworkspace = true", "[package]", "no longer apply"),
    (".pre-commit-config.yaml", hooks("{id: a}", "{id: b}"), hooks("{id: a}"), "`b` was removed"),
    (".pre-commit-config.yaml", hooks("{id: a}"), hooks("{id: a, exclude: src}"), "widened"),
    (RULE, PRINT, None, "`no-print` was deleted"),
    (RULE, PRINT, rule("other", "print($A)", "warning"), "downgraded to warning"),
    (RULE, PRINT, PRINT + "ignores: [app/**]", "narrowed"),
    (RULE, GUARD_RULE, GUARD_RULE.replace("jobs/**", "jobs/old/**"), "narrowed"),
    (RULE, PRINT, PRINT + "  inside: {kind: lambda}", "may match less"),
    (RULE, None, rule("no-breakpoint", "breakpoint()", "off"), "downgraded to off"),
    ("sgconfig.yml", "ruleDirs: [a, b]", "ruleDirs: [./a]", "`b` was removed"),
    ("oracles.toml", None, "oracle.ruff.enabled = false", "`ruff` was switched off"),
    ("oracles.toml", "", 'oracle.pii.severity = "advise"', "severity of `pii` was lowered"),
    ("oracles.toml", "", 'oracle.secrets.allow = ["ab12"]', "added to `secrets.allow`"),
    ("oracles.toml", 'oracle.api.command = ["make"]', None, "`api` was switched off"),
    ("pyproject.toml", "", '[tool.oracles.edit]\nformat = "off"', "formatting was switched off"),
    (".secrets.baseline", baseline("a"), baseline("a", "b"), "allows 1 more secret"),
    (".gitattributes", "", "*.py linguist-generated", "`*.py` is marked"),
    (SETTINGS, None, '{"disableAllHooks": true}', "`disableAllHooks`"),
    (SETTINGS, "{}", '{"env": {"ORACLES_DISABLE": "1"}}', "`ORACLES_DISABLE`"),
    (SETTINGS, HOOKS, HOOKS.replace('"Stop"', '"Never"'), "our Stop hook was removed"),
    (SETTINGS, HOOKS, HOOKS.replace("--background", "--background || true"), "our Stop hook"),
]
NO_WEAKER = [
    ("pyproject.toml", "[project]\n[tool.ruff]", '[project]\ndependencies = ["a"]\n[tool.ruff]'),
    ("pyproject.toml", "[tool.mypy]\nstrict = true", "[tool.mypy"),
    ("pyproject.toml", "[tool.mypy", "[tool.mypy]\nignore_errors = true"),
    ("pyproject.toml", "", "[tool.mypy]\nignore_missing_imports = true"),
    ("pyproject.toml", "[tool.mypy]\nwarn_return_any = true", "[tool.mypy]\nstrict = true"),
    ("ruff.toml", 'select = ["F", "B006"]', '[lint]\nselect = [\n"B",\n"F"]'),
    ("ruff.toml", 'select = ["F"]', 'select = ["F", "D"]\nignore = ["D100", "FBT001"]'),
    ("ruff.toml", 'select = ["E"]\nignore = ["E501"]', 'select = ["ALL"]'),
    ("gone/tsconfig.json", options(strict=True), None),
    ("tsconfig.json", '{"include": ["src/a"]}', '// All of it.\n{"include": ["src"],}'),
    ("eslint.config.js", FLAT, FLAT.replace("recommended", "all")),
    ("eslint.config.js", FLAT, "export default [{rules: {"),
    ("biome.json", biome(rules={"recommended": True}), "{}"),
    ("Cargo.toml", CLIPPY.format("unused_self", "deny"), CLIPPY.format("pedantic", "deny")),
    ("Cargo.toml", "[package]", CLIPPY.format("too_many_lines", "allow")),
    ("biome.json", biome(rules={"style": {"useConst": "error"}}), biome(rules={"style": "error"})),
    ("Cargo.toml", '[lints.rust]\nunused = "deny"', "[lints]\nworkspace = true"),
    (
        ".pre-commit-config.yaml",
        hooks("{id: ruff}", "{id: b}"),
        hooks("{id: b}", "{id: ruff-check}"),
    ),
    (RULE, PRINT, rule("renamed", "print($A)")),
    (RULE, GUARD_RULE, GUARD_RULE.replace("jobs/**", "**")),
    (RULE, PRINT, PRINT.replace("pattern: print($A)", "any: [pattern: print($A), pattern: p()]")),
    ("docs/example.yml", PRINT, None),
    ("oracles.toml", 'exclude = ["a"]', 'oracle.pii.severity = "block"'),
    (".secrets.baseline", baseline("a", "b"), baseline("b")),
    (SETTINGS, HOOKS, HOOKS.replace('"oracles-hook', "\"'/my tools/oracles-hook'")),
    (".vscode/settings.json", None, '{"disableAllHooks": true}'),
]


@pytest.mark.parametrize(("path", "before", "after", "words"), WEAKER)
def test_a_weaker_config_is_named_once(messages, path, before, after, words):
    (message,) = messages((path, before, after))
    assert words in message


@pytest.mark.parametrize("file", NO_WEAKER)
def test_a_config_that_is_no_weaker_or_does_not_parse_is_silent(messages, file):
    assert messages(file) == []


def test_settings_and_rules_that_move_to_another_file_are_followed(messages):
    moved_out = ("pyproject.toml", '[tool.ruff]\nselect = ["F", "B"]', "")
    assert messages(moved_out, ("ruff.toml", None, 'select = ["F", "B"]')) == []
    assert len(messages(moved_out, ("ruff.toml", None, 'select = ["F"]'))) == 1
    assert messages((RULE, PRINT, None), (".oracles/rules/b.yml", None, PRINT)) == []
    assert len(messages((RULE, PRINT, None), (".oracles/off/a.yml", None, PRINT))) == 1
    extending = ("tsconfig.json", options(strict=True), '{"extends": "./tsconfig.base"}')
    assert messages(extending, ("tsconfig.base.json", None, options(strict=True))) == []


def test_pre_commits_config_is_watched_under_any_of_its_names(messages):
    both, one = hooks("{id: a}", "{id: b}"), hooks("{id: a}")
    prek = 'repos = [{repo = "local", hooks = [{id = "a"}, {id = "b"}]}]'
    removed = ["pre-commit: the hook `b` was removed"]
    assert messages((".pre-commit-config.yml", both, one)) == removed
    assert messages(("prek.toml", prek, prek.replace(', {id = "b"}', ""))) == removed
    assert messages((".pre-commit-config.yaml", both, None), ("prek.toml", None, prek)) == []


def test_a_new_config_that_shadows_a_stricter_one_is_weaker(messages):
    strict = 'select = ["F", "B"]'
    assert messages(("ruff.toml", strict, strict + "\n"), ("sub/ruff.toml", None, "")) == [
        "ruff: `B` is no longer selected"
    ]


_KEYS = st.sampled_from(
    ["rules", "overrides", "files", "extends", "linter", "hooks", "Stop", "typeCheckingMode", "env"]
)
_JSON = st.recursive(
    st.sampled_from([None, True, 0, "off", "./a"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner, max_size=3),
    max_leaves=8,
)


@given(_JSON, _JSON)
def test_settings_of_any_shape_are_read_without_a_fault(messages, before, after):
    for path in ("biome.json", ".eslintrc", "tsconfig.json", "pyrightconfig.json", SETTINGS):
        assert all(": " in text for text in messages((path, json.dumps(before), json.dumps(after))))


@pytest.mark.parametrize(
    ("path", "before", "after", "silenced"),
    [
        ("ruff.toml", "", 'lint.ignore = ["F821"]', "F821"),
        ("ruff.toml", "", 'lint.per-file-ignores = {"a.py" = ["F8"]}', "F821"),
        ("oracles.toml", "", 'oracle.ruff.ignore = ["F821"]', "F821"),
        (RULE, PRINT, rule("no-print", "print($A)", "hint"), "no-print"),
    ],
)
def test_the_rule_that_a_config_disables_is_known_whatever_the_message_says(
    box, path, before, after, silenced
):
    box.put(path, after)
    change = Change.between(Source(path, before), Source(path, after))
    (loss,) = configs.find([change], RunContext(box.root, box.env, Settings()))
    reworded = replace(loss, message="`E501`")
    assert silencing.loss_names(reworded, silenced)
    assert not silencing.loss_names(reworded, "E501")
