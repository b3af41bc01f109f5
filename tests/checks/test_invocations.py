"""A tool gets the options and the files that the project gives it."""

import json

import pytest

from tests import tools
from tests.sandbox import places

CONFIG = ".pre-commit-config.yaml"
UNTIDY, TIDY = "a  = 'b'\n", 'a = "b"\n'
WORKFLOW = ".github/workflows/ci.yml"


def hooks(*entries, **top):
    repo = {"repo": "local", "hooks": [{"id": "any", **entry} for entry in entries]}
    return {CONFIG: json.dumps({**top, "repos": [repo]})}


def test_an_entry_gives_its_options_and_files_but_never_writes(box):
    entry = {"entry": "uv run --frozen ruff check --fix -o out.txt", "args": ["--select", "F,T20"]}
    box.commit(hooks(entry | {"files": "^src/", "exclude_types": ["pyi"]}, exclude="_pb2"))
    for path in ("src/a.py", "src/a.pyi", "src/a_pb2.py", "b.py"):
        box.put(path, "import os\n\nprint(1)\n")
    before = tools.contents(box.root)
    assert places(box.check("--only=ruff")) == [("src/a.py", 1, "F401"), ("src/a.py", 3, "T201")]
    assert tools.contents(box.root) == before


def test_an_entry_that_sorts_imports_does_not_hide_the_one_that_lints(box):
    entries = hooks({"entry": "ruff check --select=I"}, {"entry": "ruff check --config=ci/r.toml"})
    box.commit({**entries, "ci/r.toml": 'lint.select = ["T20"]'})
    box.put("a.py", "import sys\nimport os\n\nprint(os, sys)\n")
    assert places(box.check("--only=ruff")) == [("a.py", 1, "I001"), ("a.py", 4, "T201")]


def test_an_entry_without_file_names_checks_its_own_targets(box):
    entry = {"entry": "bash -c 'ruff check src'", "pass_filenames": False}
    box.commit({**hooks(entry), "src/a.py": ""})
    box.put("src/a.py", "print(missing)\n")
    box.put("b.py", "print(missing)\n")
    assert places(box.check("--only=ruff")) == [("src/a.py", 1, "F821")]


@pytest.mark.parametrize(
    ("files", "flagged"),
    [
        ({"ruff.toml": 'lint.select = ["I"]'}, ["a.py", "conf/a.py"]),
        ({"ruff.toml": 'lint.select = ["I"]\nlint.ignore = ["F82"]'}, []),
        ({"ruff.toml": 'extend = "b.toml"', "b.toml": 'lint.extend-ignore = ["F821"]'}, []),
        (hooks({"entry": "ruff check --select I --ignore F"}), []),
        ({"setup.cfg": "[flake8]\nper-file-ignores =\n  x.py: E1,W2\n  conf/*:F821\n"}, ["a.py"]),
        ({"tox.ini": "[flake8]\nexclude = .git,\n  conf\n"}, ["a.py"]),
        ({".flake8": "[flake8]\nbuiltins = N_, gettext\n"}, []),
        (hooks({"entry": "flake8", "args": ["--builtins=gettext"]}), []),
    ],
)
def test_a_certain_bug_blocks_unless_it_is_ignored_on_purpose(box, files, flagged):
    box.commit(files)
    box.put("a.py", "gettext('a')\n")
    box.put("conf/a.py", "gettext('b')\n")
    assert [path for path, *_ in places(box.check("--only=ruff"))] == flagged


def test_the_oldest_supported_python_decides_what_is_valid(box, agent):
    box.put("new/pyproject.toml", '[tool.poetry.dependencies]\npython = "^3.14"\n')
    box.put("old/setup.cfg", "[options]\npython_requires = >=3.9\n")
    later_name = "def run(task: Task): ...\n\n\nclass Task: ...\n"
    assert not agent.write("new/a.py", later_name).blocked
    assert agent.write("old/a.py", later_name).blocked
    assert "Python 3.9" in agent.write("old/b.py", "type Id = int\n").agent


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"ruff.toml": "line-length = 99"}, UNTIDY),
        ({"pyproject.toml": '[dependency-groups]\ndev = [\n  "black",\n  "ruff",\n]\n'}, UNTIDY),
        ({WORKFLOW: "steps:\n- run: pip install black -U\n# - run: ruff format .\n"}, UNTIDY),
        ({"Makefile": "lint:\n\tblack --check src\n", "src/b.py": ""}, UNTIDY),
        ({"ruff.toml": "[format]", **hooks({"entry": "autopep8 -i"})}, UNTIDY),
        ({"ruff.toml": "[format]", **hooks({"entry": "ruff format", "exclude": "a.py"})}, UNTIDY),
        ({"pyproject.toml": "[tool.ruff.format]\n"}, TIDY),
        ({WORKFLOW: "steps:\n- run: uv run ruff format --check .\n"}, TIDY),
        ({WORKFLOW: "- uses: astral-sh/ruff-action@v3\n  with:\n    args: format --diff\n"}, TIDY),
        ({"noxfile.py": 'def lint(s):\n    session.run("ruff", "format", "--check")\n'}, TIDY),
        ({"tox.ini": "[testenv]\ncommands = black --check -S .\n"}, "a = 'b'\n"),
        ({"Makefile": "lint:\n\t@$(BIN)/black -Sl 99 --check .\n"}, "a = 'b'\n"),
        (
            {
                "pyproject.toml": "[tool.black]\nskip-string-normalization = true\n",
                **hooks({"entry": "ruff format"}),
            },
            TIDY,
        ),
    ],
)
def test_python_is_formatted_only_as_the_project_shows(box, agent, files, expected):
    box.commit(files)
    assert agent.write("a.py", UNTIDY).user == ""
    assert box.read("a.py") == expected


@pytest.mark.parametrize(
    "files",
    [
        {"Makefile": "lint:\n\tblack --check --exclude '(migrations|old)' . | tee log\n"},
        {"package.json": json.dumps({"scripts": {"lint": 'black --exclude "/(new|old)/" .'}})},
        {"noxfile.py": 'session.run("black", "--exclude", "migrations|old", ".")\n'},
        hooks({"entry": """bash -c "black --exclude 'migrations|old' ." """}),
    ],
)
def test_a_bar_inside_quotes_does_not_end_the_command(box, agent, files):
    box.commit(files)
    for path in ("a.py", "old/a.py"):
        agent.write(path, UNTIDY)
    assert [(box.root / path).read_text() for path in ("a.py", "old/a.py")] == [TIDY, UNTIDY]


@pytest.mark.parametrize(
    "launcher", ["uv run --env-file .env --no-group docs", "conda run -n dev", "nice -n 5 uvx"]
)
def test_a_tool_is_found_behind_a_launchers_own_options(box, launcher):
    box.commit(hooks({"entry": f"{launcher} ruff check --select T20"}))
    box.put("a.py", "print(1)\n")
    assert places(box.check("--only=ruff")) == [("a.py", 1, "T201")]


def test_a_file_is_not_formatted_into_a_style_that_the_linter_refuses(box, agent):
    config = '[lint]\nselect = ["Q"]\nflake8-quotes.inline-quotes = "single"\n[format]\n'
    box.commit({"ruff.toml": config})
    assert agent.write("a.py", "a = 'b'\n").agent == ""
    assert box.read("a.py") == "a = 'b'\n"
    assert not agent.end_turn().blocked


def test_prettier_is_chosen_by_a_script_and_gets_its_options(box, agent):
    tools.provide(box, "prettier", "biome")
    scripts = {"lint": "biome lint .", "style": 'prettier --no-semi --check "src/**/*.js"'}
    box.commit({"package.json": json.dumps({"scripts": scripts}), "biome.json": "{}"})
    for path in ("src/a.js", "b.js"):
        agent.write(path, "export const a  = 1;\n")
    assert box.read("src/a.js") == "export const a = 1\n"
    assert box.read("b.js") == "export const a  = 1;\n"


def test_a_formatter_deletes_no_import_before_the_end_of_the_turn(box, agent):
    tools.provide(box, "prettier")
    plugin = """
        import { parsers as stock } from "prettier/plugins/babel";
        const preprocess = (text) => text.replace(/^import .*unused.*\\n/m, "");
        export const parsers = { babel: { ...stock.babel, preprocess } };
    """
    box.commit({"plugin.mjs": plugin, ".prettierrc": '{"plugins": ["./plugin.mjs"]}'})
    text = 'import { unused } from "./b";\nexport const a = 1;\n'
    result = agent.write("a.js", text)
    assert (result.agent, result.user, box.read("a.js")) == ("", "", text)
    assert "not formatted" in agent.end_turn().agent


def test_eslint_blocks_on_warnings_where_its_entry_does(box):
    tools.provide(box, "eslint")
    entry = {"entry": "npx eslint --fix --max-warnings 0", "exclude": "^old/"}
    config = 'export default [{ rules: { "no-debugger": "warn" } }];\n'
    box.commit({"eslint.config.mjs": config, **hooks(entry)})
    box.put("a.js", "debugger;\n")
    box.put("old/a.js", "debugger;\n")
    report = box.check("--only=eslint")
    assert (places(report), report["status"]) == ([("a.js", 1, "no-debugger")], 1)


@pytest.mark.parametrize(
    ("config", "script", "is_given"),
    [
        ({}, "eslint .", False),
        ({}, "eslint --ext .js,.ts .", True),
        ({}, "eslint 'src/**/*.{js,ts}'", True),
        ({"overrides": [{"files": ["*.ts"]}]}, "eslint .", True),
    ],
)
def test_under_eslintrc_another_suffix_is_linted_only_if_named(box, config, script, is_given):
    manifest = json.dumps({"scripts": {"lint": script}})
    box.commit({".eslintrc.json": json.dumps(config), "package.json": manifest})
    box.put("src/a.ts", "export const a: number = 1;\n")
    assert bool(box.check("--only=eslint")["outcomes"]) == is_given


def test_shellcheck_follows_its_entry(box):
    tools.provide(box, "shellcheck")
    box.commit(hooks({"entry": "shellcheck", "args": ["-e", "SC2164"]}))
    box.put("a.sh", "#!/bin/sh\ncd /tmp\necho $1\n")
    report = box.check("--only=shellcheck")
    assert (places(report), report["status"]) == ([("a.sh", 3, "SC2086")], 1)


def test_a_formatter_that_the_user_turns_on_needs_no_other_sign(box, agent):
    box.personal("[oracle.ruff-format]\nenabled = true\n")
    agent.write("a.py", UNTIDY)
    assert box.read("a.py") == TIDY
