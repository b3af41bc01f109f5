"""The `pre-commit` oracle, with both real runners."""

import json

import pytest

from tests import tools
from tests.sandbox import BIN, places

CONFIG = ".pre-commit-config.yaml"
NO_TABS = {"id": "no-tabs", "entry": r"\t", "language": "pygrep", "types": ["markdown"]}
TRIM = {"id": "trim", "entry": "sed -i 's/ *$//'", "language": "system", "files": "md$"}


def config(*hooks, repos=(), **top):
    local = {"repo": "local", "hooks": [{"name": hook["id"], **hook} for hook in hooks]}
    return {CONFIG: json.dumps({"repos": [local, *repos], **top})}


def install(box, runner="pre-commit"):
    box.program(box.folder / "bin" / runner, f'exec "{BIN / runner}" "$@"')
    box.env["PATH"] += f":{box.folder}/bin"
    box.personal("[oracle.pre-commit]\nenabled = true\n")
    return runner


@pytest.fixture(params=["pre-commit", "prek"])
def runner(request, box):
    return install(box, request.param)


def check(box):
    return box.check("--only=pre-commit")


def test_only_new_complaints_and_rewrites_are_reported_and_no_file_changes(box, runner):
    on_main = {"id": "no-commit-to-branch", "entry": "false", "language": "system"}
    manual = on_main | {"id": "by-hand", "stages": ["manual"]}
    old = "old \n\told\n"
    box.commit(config(on_main, manual, TRIM, NO_TABS, fail_fast=True) | {"a.md": old, "b.md": old})
    box.put("a.md", f"fine\n{old}")
    box.put("b.md", f"{old}\tnew\n")
    box.put("new é.md", "fine\none \ntwo \n")
    before = tools.contents(box.root)
    report = check(box)
    assert places(report) == [("b.md", 3, "no-tabs"), ("new é.md", 2, "trim")]
    assert report["findings"][1]["remedy"] == f"Run `{runner} run trim --files 'new é.md'`."
    assert tools.contents(box.root) == before


def test_a_published_hook_runs_once_it_is_installed_and_is_named_until_then(box, runner):
    source = box.folder / "published"
    box.put(source / ".pre-commit-hooks.yaml", json.dumps([{"name": "Tabs", **NO_TABS}]))
    for command in ("init", "add --all", "commit --message=Hooks", "tag v1"):
        box.git(*command.split(), cwd=source)
    published = {"repo": str(source), "rev": "v1", "hooks": [{"id": "no-tabs"}]}
    missing = {"id": "gone", "entry": "no-such-linter", "language": "system", "files": "md$"}
    box.commit(config(missing, repos=[published]))
    box.put("a.md", "\ta\n")
    box.put("a.txt", "\ta\n")
    report = check(box)
    assert report["findings"] == []
    assert "`no-tabs` is not installed" in str(tools.endings(report))
    assert "needs no-such-linter" in str(tools.endings(report))
    box.run(runner, "install-hooks", check=True)
    assert places(check(box)) == [("a.md", 1, "no-tabs")]


def test_doctor_names_a_hook_that_is_not_installed(box):
    install(box)
    published = {"repo": str(box.folder / "absent"), "rev": "v1", "hooks": [{"id": "no-tabs"}]}
    box.commit(config(TRIM, repos=[published]) | {"a.md": ""})
    checks = json.loads(box.oracles("doctor", "--format=json").stdout)["checks"]
    (row,) = (row for row in checks if row["name"] == "pre-commit")
    assert "`no-tabs` is not installed; run `pre-commit install-hooks`" in row["detail"]


def test_a_hook_that_takes_no_files_is_compared_even_if_only_a_new_file_calls_for_it(box):
    install(box, "prek")
    box.program("audit.sh", "! cat ./*.list | grep bad")
    hook = {"id": "audit", "entry": "audit.sh", "language": "script", "pass_filenames": False}
    box.commit(config(hook | {"files": "list$"}) | {"a.list": "bad apple\n"})
    box.put("b.list", "good\n")
    assert check(box)["findings"] == []
    box.put("b.list", "bad pear\n")
    (finding,) = check(box)["findings"]
    assert (finding["path"], finding["message"]) == ("", "the hook `audit` fails: bad pear")


def test_a_nested_config_sees_paths_from_its_own_folder(box, runner):
    box.commit({f"web/{CONFIG}": config(NO_TABS | {"files": "^docs/"})[CONFIG]})
    box.put("web/docs/a.md", "\ta\n")
    assert places(check(box)) == [("web/docs/a.md", 1, "no-tabs")]


def test_a_tool_that_another_oracle_runs_is_not_run_twice(box):
    install(box, "prek")
    box.program(box.folder / "bin/ruff", f'exec "{BIN}/ruff" "$@"')
    hook = {"id": "lint", "entry": "ruff check", "language": "system", "types": ["python"]}
    box.commit(config(hook) | {"ruff.toml": ""})
    box.put("a.py", "print(totl)\n")
    assert "pre-commit" not in {finding["oracle"] for finding in box.check()["findings"]}


def test_no_hook_runs_without_consent_nor_one_that_the_agent_wrote(box):
    install(box, "prek")
    touch = {"id": "touch", "entry": f"touch {box.folder}/ran", "language": "system"}
    box.commit(config(NO_TABS))
    agent = box.agent()
    agent.write(CONFIG, config(NO_TABS, touch)[CONFIG])
    agent.write("a.md", "\ta\n")
    assert "a.md:1:1 no-tabs" in agent.end_turn().agent
    box.personal("")
    assert "pre-commit" not in {outcome["oracle"] for outcome in box.check()["outcomes"]}
    assert not (box.folder / "ran").exists()
