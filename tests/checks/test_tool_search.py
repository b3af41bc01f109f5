"""The project's own tool runs, at its version. Any other only stands in."""

import json
import shlex

import pytest

from oracles.checks import fetched_tools
from tests import tools
from tests.sandbox import BIN, places

STRICT = '[lint]\nselect = ["F", "T20"]\n'
MISTAKES = "print(missing)\n"
MIRROR = "https://github.com/astral-sh/ruff-pre-commit"
PINS = {
    "uv.lock": 'version = 1\n\n[[package]]\nname = "ruff"\nversion = "0.4.1"\n',
    "poetry.lock": '[[package]]\r\nname = "ruff"\r\nversion = "0.4.1"\r\n',
    "Pipfile.lock": '{"develop": {"ruff": {"version": "==0.4.1"}}}',
    "requirements-dev.txt": "Ruff == 0.4.1 \\\n  --hash=sha256:00\n",
    "requirements/lint.txt": "ruff~=0.4.0  # lint\n",
    "pyproject.toml": '[dependency-groups]\ndev = ["ruff>=0.4,<0.5"]\n',
    "tox.ini": "[testenv]\ndeps =\n    pytest\n    lint: ruff==0.4.1\n",
    "ruff.toml": f'required-version = "0.4.1"\n{STRICT}',
    "prek.toml": f'[[repos]]\nrepo = "{MIRROR}"\nrev = "v0.4.1"\nhooks = [{{\n id = "ruff",\n}}]\n',
    ".pre-commit-config.yaml": f"repos:\n- repo: {MIRROR}\n  rev: {'a' * 40}  # frozen: v0.4.1\n"
    "  hooks:\n  - id: ruff-check\n",
}


def install_ruff(box, prefix, version):
    """The real ruff, under the metadata of `version`. Returns a file that shows that it ran."""
    mark = box.folder / f"ran-{version}"
    box.program(prefix / "bin/ruff", f'touch {mark}; exec {BIN / "ruff"} "$@"')
    box.put(prefix / f"lib/python3.12/site-packages/ruff-{version}.dist-info/METADATA", "")
    return mark


def blocking(box, only="ruff"):
    findings = box.check(f"--only={only}")["findings"]
    return [finding["rule"] for finding in findings if finding["severity"] == "block"]


@pytest.mark.parametrize("file", PINS)
def test_another_version_blocks_only_on_certain_bugs_and_says_so_once(box, agent, file):
    box.commit({"ruff.toml": STRICT, file: PINS[file]})
    first, second = agent.write("a.py", "print(1)\n"), agent.write("b.py", MISTAKES)
    assert not first.blocked
    assert "stands in for" in first.user
    assert file in first.user
    assert (second.blocked, second.user) == (True, "")


def test_a_ruff_from_before_its_options_were_renamed_is_run_with_the_old_names(box):
    box.commit({"ruff.toml": STRICT, "requirements.txt": "ruff==0.0.274\n", ".gitignore": ".venv"})
    install_ruff(box, box.root / ".venv", "0.0.274")
    cases = "--output-format*) exit 2;; --format=*) a=--output-${a#--};;"
    renamed = f'for a; do shift; case $a in {cases} esac; set -- "$@" "$a"; done'
    box.program(".venv/bin/ruff", f'{renamed}; {BIN / "ruff"} "$@"')
    box.put("a.py", MISTAKES)
    assert blocking(box) == ["T201", "F821"]


def test_the_bundled_tool_is_the_projects_if_it_is_within_the_range(box, agent):
    box.commit({"ruff.toml": STRICT, "requirements.txt": "ruff>=0.4\n"})
    result = agent.write("a.py", "print(1)\n")
    assert (result.blocked, result.user) == (True, "")


def test_a_stand_in_keeps_what_is_ignored_or_excluded_and_formats_nothing(box, agent):
    config = 'exclude = ["old"]\n[lint.per-file-ignores]\n"conf/*" = ["F8"]\n[format]\n'
    box.commit({"ruff.toml": config, "uv.lock": PINS["uv.lock"]})
    assert agent.write("old/a.py", MISTAKES).agent == ""
    assert agent.write("conf/deep/a.py", MISTAKES).agent == ""
    assert agent.write("a.py", "a  = 1\n").agent == ""


def test_the_pinned_version_wins_over_a_stale_environment(box):
    box.commit({"ruff.toml": STRICT, "uv.lock": PINS["uv.lock"], ".gitignore": ".venv\n"})
    install_ruff(box, box.root / ".venv", "0.3.0")
    folder = fetched_tools.folder("ruff", "0.4.1", box.env)
    pinned = install_ruff(box, folder, "0.4.1")
    box.put("a.py", MISTAKES)
    assert (blocking(box), pinned.exists()) == (["F821"], False)
    box.put(folder / fetched_tools.READY, "")
    assert (blocking(box), pinned.exists()) == (["T201", "F821"], True)


def test_the_activated_environment_comes_before_the_bundled_tool(box):
    mark = install_ruff(box, box.folder / "env", "0.4.1")
    box.env["VIRTUAL_ENV"] = str(box.folder / "env")
    box.put("a.py", MISTAKES)
    assert (blocking(box), mark.exists()) == (["F821"], True)


@pytest.mark.parametrize("runner", ["pre-commit install-hooks", "prek prepare-hooks"])
def test_a_hooks_installed_environment_is_found_in_its_runners_store(box, runner):
    hooks = box.folder / "ruff-pre-commit"
    manifest = "- {id: ruff, name: ruff, entry: ruff check, language: node}\n"
    box.put(hooks / ".pre-commit-hooks.yaml", manifest)
    box.put(hooks / "package.json", '{"name": "hooks", "version": "1.0.0", "bin": {"ruff": "r"}}')
    mark = box.folder / "ran"
    box.program(hooks / "r", f'touch {mark}; exec {BIN / "ruff"} "$@"')
    for command in ("init", "add .", "commit -m Hooks", "tag v0.4.1"):
        box.git(*command.split(), cwd=hooks)
    config = f"default_language_version: {{node: system}}\nrepos:\n- repo: {hooks}\n  rev: v0.4.1\n"
    box.commit({".pre-commit-config.yaml": f"{config}  hooks: [id: ruff]\n", "ruff.toml": STRICT})
    tools.provide(box, "node", "npm")
    box.put("a.py", MISTAKES)
    assert blocking(box) == ["F821"]
    name, *args = shlex.split(runner)
    installed = box.run(BIN / name, *args, env={"npm_config_offline": "true"})
    assert installed.returncode == 0, installed.stdout + installed.stderr
    assert (blocking(box), mark.exists()) == (["T201", "F821"], True)


def test_a_stand_in_for_mypy_advises_on_all_but_certain_bugs(box):
    box.commit({"mypy.ini": "[mypy]\n", "requirements.txt": "mypy==1.8.0\n"})
    box.put("a.py", 'count: int = "one"\nprint(missing)\n')
    report = box.check("--only=mypy")
    assert [finding["severity"] for finding in report["findings"]] == ["advise", "block"]


def test_an_installed_linter_that_is_behind_the_lock_file_only_advises(box):
    tools.provide(box, "oxlint")
    lock = {"packages": {"node_modules/oxlint": {"version": "9.0.0"}}}
    config = '{"rules": {"no-debugger": "error"}}'
    box.commit({".oxlintrc.json": config, "package-lock.json": json.dumps(lock)})
    box.put("a.js", "debugger;\n")
    assert places(box.check("--only=oxlint")) == [("a.js", 1, "no-debugger")]
    assert blocking(box, "oxlint") == []


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"yarn.lock": ""}, "yarn install"),
        ({"bun.lock": ""}, "bun install"),
        ({"package.json": '{"packageManager": "pnpm@9.0.0"}'}, "pnpm install"),
    ],
)
def test_a_hint_names_the_projects_package_manager(box, files, command):
    box.commit({"package.json": "{}", "web/.oxlintrc.json": "{}", **files})
    box.put("web/a.js", "debugger;\n")
    assert f"`{command}`" in tools.skip_reason(box.check("--only=oxlint"))


def test_a_config_that_cannot_be_read_is_named(box, agent):
    box.commit({".pre-commit-config.yaml": "repos:\n- repo: local\n  hooks: [{id: a, files: (}]\n"})
    result = agent.write("a.py", MISTAKES)
    assert result.blocked
    assert ".pre-commit-config.yaml cannot be read" in result.user


def test_toml_1_1_is_valid_and_is_read(box, agent):
    config = '[tool.ruff]\nformat = {\n  quote-style = "single", # ours\n}\n'
    assert not agent.write("pyproject.toml", config).blocked
    agent.write("a.py", 'a = "b"\n')
    assert box.read("a.py") == "a = 'b'\n"
