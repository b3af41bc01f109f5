"""When a bundled row runs, and with which of the project's settings."""

import json

import pytest

from oracles.checks.rows import row as rows
from tests import tools
from tests.sandbox import places

ROWS = {row.name: row for row in rows.bundled()}
CRAMPED = "total=1\n"
MISSPELT = ROWS["typos"].sample["bad"]


def hook(name, **keys):
    entry = {"id": "check", "name": "check", "entry": name, "language": "system", **keys}
    return {".pre-commit-config.yaml": json.dumps({"repos": [{"repo": "local", "hooks": [entry]}]})}


def flagged(box, name, files):
    for path, text in files.items():
        box.put(path, text)
    report = box.check(f"--only={name}")
    assert {status for status, _ in tools.endings(report)} <= {"ran"}, report
    return sorted({item["path"] for item in report["findings"] if item["severity"] == "block"})


@pytest.mark.parametrize(
    "sign",
    [
        {"setup.cfg": "[flake8]\n"},
        {"pyproject.toml": "[dependency-groups]\nlint = ['flake8']\n"},
        {"oracles.toml": "[oracle.flake8]\nenabled = true\n"},
        hook("flake8"),
    ],
    ids=lambda sign: next(iter(sign)),
)
def test_a_tool_that_is_used_but_missing_is_named(box, sign):
    box.commit(sign)
    box.put("app/pay.py", CRAMPED)
    assert "flake8 is not available" in tools.skip_reason(box.check("--only=flake8"))


def test_a_tool_that_is_only_installed_or_pulled_in_by_another_does_not_run(box):
    tools.provide(box, "flake8", "isort")
    box.commit({"setup.cfg": "[metadata]\n", "requirements.txt": "isort==9.0.2\npylint==4.2.1\n"})
    box.put("pay.py", "import sys\nimport os\n" + CRAMPED)
    assert box.check("--only=flake8,isort")["outcomes"] == []


@pytest.mark.parametrize(
    ("name", "setup"),
    [
        ("flake8", {".flake8": "[flake8]\nextend-exclude =\n  docs,\n  old/\n"}),
        ("flake8", {".flake8": "[flake8]\nper-file-ignores = old/*:E225\n"}),
        ("flake8", hook("flake8", exclude="^old/")),
        ("flake8", hook("flake8 new", pass_filenames=False)),
        ("flake8", {"oracles.toml": "[oracle.flake8]\nenabled = true\npaths = ['new']\n"}),
        ("bandit", {".bandit": "[bandit]\nexclude = ./old\n"}),
        ("codespell", {".codespellrc": "[codespell]\nskip = ./old,*.lock\n"}),
        ("typos", {"typos.toml": "[files]\nextend-exclude = ['old/']\n"}),
        ("yamllint", {".yamllint": "ignore: /old/\nrules:\n  truthy: enable\n"}),
        ("markdownlint", {".markdownlintignore": "old/\n"}),
        ("isort", {".isort.cfg": "[settings]\nextend_skip = old\n"}),
        ("yapf", {".yapfignore": "old\n"}),
        ("taplo", {"taplo.toml": "exclude = ['old/**']\n"}),
        ("shfmt", {".editorconfig": "[*]\nshell_variant = bash\n[old/**]\nignore = true\n"}),
    ],
)
def test_what_the_project_leaves_out_is_not_checked(box, name, setup):
    sample = ROWS[name].sample
    tools.provide_linter(box, name)
    box.commit(sample["setup"] | setup)
    files = {f"{folder}/{sample['path']}": sample["bad"] for folder in ("old", "new")}
    assert flagged(box, name, files) == [f"new/{sample['path']}"]


def test_a_name_that_looks_like_a_glob_is_checked(box):
    sample = ROWS["markdownlint-cli2"].sample
    tools.provide_linter(box, "markdownlint-cli2")
    box.commit({".markdownlint-cli2.jsonc": '{"ignores": ["old/**"]}'})
    files = dict.fromkeys(["[id] (a)/a.md", "old/a.md"], sample["bad"])
    assert flagged(box, "markdownlint-cli2", files) == ["[id] (a)/a.md"]


def test_a_misspelt_file_name_is_a_finding(box):
    tools.provide_linter(box, "typos")
    box.commit({"typos.toml": ""})
    name = f"{MISSPELT.split()[1]}.txt"
    assert flagged(box, "typos", {"a.txt": "fine\n", name: "fine\n"}) == [name]


def test_each_package_gets_its_own_config_and_old_debt_stays_old(box, agent):
    tools.provide_linter(box, "flake8")
    config = "[flake8]\nper-file-ignores = jobs/*:E711\n"
    box.commit({"api/.flake8": config, "api/jobs/a.py": CRAMPED, "web/a.py": ""})
    assert not agent.write("web/a.py", CRAMPED).blocked
    assert not agent.write("api/jobs/a.py", f"import os\n{CRAMPED}a = total == None\n").blocked
    result = agent.edit("api/jobs/a.py", "None", "True")
    assert result.blocked
    assert "E712" in result.agent
    assert "E225" not in result.agent


def test_a_hook_gives_its_arguments_but_never_those_that_write(box):
    tools.provide_linter(box, "codespell")
    word = MISSPELT.split()[1]
    box.commit(hook("codespell", args=["--write-changes", "--skip", "*.log"]))
    assert flagged(box, "codespell", {"a.txt": word, "a.log": word}) == ["a.txt"]
    assert box.read("a.txt") == word


def test_a_config_that_asks_for_fixes_changes_nothing(box):
    tools.provide_linter(box, "codespell")
    box.commit({".codespellrc": "[codespell]\nwrite-changes =\n"})
    box.put("a.txt", MISSPELT)
    box.check("--only=codespell")
    assert box.read("a.txt") == MISSPELT


@pytest.mark.parametrize(("args", "blocked"), [([], ["b.yml"]), (["--strict"], ["a.yml", "b.yml"])])
def test_a_warning_blocks_only_where_the_project_is_strict(box, args, blocked):
    tools.provide_linter(box, "yamllint")
    config = "rules:\n  truthy: {level: warning}\n  colons: enable\n"
    box.commit({".yamllint": config, **hook("yamllint", args=args)})
    assert flagged(box, "yamllint", {"a.yml": "a: yes\n", "b.yml": "a:   1\n"}) == blocked


def test_another_version_than_the_pinned_one_only_advises(box):
    tools.provide(box, "flake8")
    box.commit({"requirements-dev.txt": "flake8==5.0.4\n"})
    box.put("pay.py", CRAMPED)
    report = box.check("--only=flake8")
    assert (places(report), report["status"]) == ([("pay.py", 1, "E225")], 0)
    assert [item["severity"] for item in report["findings"]] == ["advise"]


def test_a_config_that_would_use_the_network_is_a_skip(box):
    box.commit({".sqlfluff": "[sqlfluff]\ntemplater = dbt\n"})
    box.put("a.sql", "SELECT 1;\n")
    assert "network" in tools.skip_reason(box.check("--only=sqlfluff"))


def test_two_formatters_rewrite_one_file_in_turn(box, agent):
    tools.provide_linter(box, "isort")
    box.commit({"pyproject.toml": "[tool.black]\n[tool.isort]\nprofile = 'black'\n"})
    agent.write("a.py", "from os import sep\nfrom os import path\n\nprint( sep,path )\n")
    assert box.read("a.py") == "from os import path, sep\n\nprint(sep, path)\n"


@pytest.mark.parametrize(
    ("name", "text"), [("yapf", "def  pay(:\n"), ("shfmt", "if  true\n"), ("taplo", "a  = [\n")]
)
def test_a_formatter_leaves_a_text_that_does_not_parse(box, name, text):
    tools.provide_linter(box, name)
    box.commit(ROWS[name].sample["setup"])
    assert flagged(box, name, {ROWS[name].sample["path"]: text}) == []


def test_doctor_lists_only_the_rows_that_concern_the_project(box):
    tools.provide_linter(box, "yamllint")
    box.commit({".yamllint": "extends: default\n", ".flake8": "", "a.yml": "", "a.py": ""})
    checks = json.loads(box.oracles("doctor", "--format=json").stdout)["checks"]
    listed = {item["name"]: item["status"] for item in checks if item["name"] in ROWS}
    assert listed == {"yamllint": "ok", "flake8": "problem"}


def test_a_hook_for_another_subcommand_does_not_select_the_formatter(box):
    tools.provide_linter(box, "taplo")
    box.commit(hook("taplo lint"))
    assert flagged(box, "taplo", {"a.toml": "a=1\n"}) == []
    box.put(*hook("taplo fmt --check").popitem())
    assert flagged(box, "taplo", {}) == ["a.toml"]
