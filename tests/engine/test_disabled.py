"""A change that puts an oracle out of action is a finding. An old gap stays a skip."""

import json
import shutil

import pytest

from oracles.config.caller import Caller
from oracles.core.finding import Tempo
from oracles.engine import git_range, project_loader, runner, selections
from tests import tools
from tests.checks.javascript.test_tsc import CHANGED, LIB, caller, config
from tests.sandbox import places

CRATE = '[package]\nname = "one"\nversion = "0.1.0"\nedition = "2021"\n'


def manifest(*names):
    return json.dumps({"dependencies": dict.fromkeys(names, "1")}, indent=1)


def web(box, *dependencies, folder="."):
    tools.provide(box, "tsc")
    files = {"tsconfig.json": config(), "src/a.ts": LIB, "src/b.ts": caller("./a")}
    files["package.json"] = manifest(*dependencies)
    box.commit({f"{folder}/{name}": text for name, text in files.items()})


def blocked(box, oracles):
    report = box.check(f"--only={oracles}")
    assert report["status"] == 1
    return places(report)


def test_a_package_that_is_added_blocks_at_its_line_until_it_is_installed(box, agent):
    web(box, "typescript")
    agent.write("package.json", manifest("typescript", "coins"))
    agent.write("src/a.ts", f"{LIB}// more\n")
    told = agent.send("Stop").agent
    assert "package.json:4:1 disabled tsc worked before" in told
    assert "run `npm install`" in told
    box.put("node_modules/coins/package.json", "{}")
    assert agent.send("Stop").agent == ""


def test_a_package_that_was_missing_before_is_a_skip_that_the_agent_can_fix(box):
    web(box, "coins")
    box.commit({"src/b.ts": ""})
    box.put("src/a.ts", f"{LIB}one(1);\n")
    context = project_loader.open_project(box.root, box.root, box.env, Caller())
    oracles = runner.enabled_oracles(context, Tempo.STOP, ["tsc"])
    verdict, _ = git_range.check_range(selections.Selection(), context, Tempo.STOP, oracles)
    (outcome,) = verdict.outcomes
    assert (verdict.findings, outcome.status, outcome.agent_can_fix) == ((), "skipped", True)


def test_a_new_project_that_is_not_installed_yet_is_a_skip(box):
    web(box, folder="old")
    box.put("new/package.json", manifest("coins"))
    box.put("new/tsconfig.json", config())
    box.put("new/src/a.ts", 'export * from "coins";\n')
    assert "coins is not installed" in tools.skip_reason(box.check("--only=tsc"))


def test_uninstalling_the_tool_blocks_at_the_manifest(box):
    web(box, "typescript")
    shutil.rmtree(box.root / "node_modules")
    box.put("package.json", manifest())
    assert blocked(box, "tsc") == [("package.json", 1, "disabled")]


def test_deleting_a_config_blocks_unless_its_code_goes_too(box, agent):
    web(box, folder="one")
    web(box, folder="two")
    agent.bash("rm one/tsconfig.json", box.env)
    assert "one/tsconfig.json:1:1 disabled" in agent.send("Stop").agent
    assert blocked(box, "tsc") == [("one/tsconfig.json", 1, "disabled")]
    shutil.rmtree(box.root / "one")
    report = box.check("--only=tsc")
    assert (report["findings"], tools.endings(report)) == ([], [("ran", None)])


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("[tool.mypy]\n=", "crash"),
        ('[tool.mypy]\nplugins = ["absent"]\n', "disabled"),
        ("[tool.other]\n", "disabled"),
    ],
)
def test_a_config_that_is_broken_or_emptied_blocks_at_the_gate(box, agent, text, rule):
    box.commit({"pyproject.toml": "[tool.mypy]\n", "a.py": ""})
    agent.write("pyproject.toml", text)
    assert f"pyproject.toml:1:1 {rule} mypy worked before" in agent.send("Stop").agent
    assert blocked(box, "mypy") == [("pyproject.toml", 1, rule)]


def test_moving_to_another_type_checker_is_no_loss(box):
    box.commit({"pyproject.toml": "[tool.mypy]\n", "a.py": ""})
    box.put("pyproject.toml", "[tool.ty]\n")
    assert box.check("--only=mypy")["findings"] == []


def test_a_crate_blocks_where_its_lock_falls_behind_or_its_manifest_goes(box):
    tools.provide(box, "cargo")
    box.commit({"Cargo.toml": CRATE, "src/lib.rs": ""})
    box.run("cargo", "generate-lockfile", "--offline", check=True)
    box.commit()
    box.put("Cargo.toml", CRATE.replace("one", "two"))
    assert blocked(box, "cargo") == [("Cargo.toml", 1, "disabled")]
    box.run("cargo", "fetch", "--offline", check=True)
    assert box.check("--only=cargo")["status"] == 0
    (box.root / "Cargo.toml").unlink()
    assert blocked(box, "cargo") == [("Cargo.toml", 1, "disabled")]


@pytest.mark.parametrize("is_direct", [True, False])
def test_deleting_the_script_of_a_custom_oracle_blocks(box, is_direct):
    command = ["./check.sh"] if is_direct else ["sh", "-c", "./check.sh"]
    script = box.program("check.sh", "true")
    box.commit({"oracles.toml": f"[oracle.team]\ncommand = {json.dumps(command)}\n"})
    script.unlink()
    assert [path for path, _, _ in blocked(box, "team")] == ["check.sh"]


def test_a_command_that_never_worked_is_not_held_against_a_new_file(box):
    box.commit({"oracles.toml": '[oracle.team]\ncommand = ["sh", "-c", "exit 127", "{files}"]\n'})
    box.put("a.txt", "a")
    report = box.check("--only=team")
    assert (report["findings"], report["status"]) == ([], 2)


def test_a_config_that_stops_a_linter_and_a_formatter_blocks_only_at_the_end_of_a_turn(box):
    box.commit({"ruff.toml": "[format]", "a.py": "", "b.py": ""})
    box.put("ruff.toml", "no-such-key = 1\n[format]\n")
    for name in ("a.py", "b.py"):
        box.put(name, "A = 1\n")
    assert blocked(box, "ruff,ruff-format") == [("ruff.toml", 1, "crash")] * 2
    assert box.check("--only=ruff", "--tempo=edit")["findings"] == []


def test_a_plugin_that_is_made_up_or_uninstalled_blocks(box):
    tools.provide(box, "eslint")
    rules = "export default [{}];\n"
    box.commit({"eslint.config.mjs": rules, "package.json": manifest("eslint-plugin-x")})
    box.put("eslint.config.mjs", f'import "eslint-plugin-x";\n{rules}')
    assert blocked(box, "eslint") == [("eslint.config.mjs", 1, "crash")]
    box.commit()
    box.put("package.json", manifest())
    box.put("a.js", "")
    assert blocked(box, "eslint") == [("package.json", 1, "crash")]


def test_a_project_that_needs_a_checker_without_an_oracle_is_named(box):
    checker = "@astrojs/check"
    web(box, checker, folder="site")
    box.put("site/src/a.ts", CHANGED)
    reason = tools.skip_reason(box.check("--only=tsc"))
    assert f"site/tsconfig.json was not checked, as it needs {checker}" in reason


def test_a_package_without_a_project_is_named(box):
    web(box, folder="site")
    box.commit({"jobs/package.json": "{}"})
    box.put("jobs/run.ts", LIB)
    assert "jobs/run.ts was not compiled" in tools.skip_reason(box.check("--only=tsc"))
