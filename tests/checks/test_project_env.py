"""Every run sees the project's own code in the tree that is checked, and nowhere else."""

import json

import pytest

from tests.python_projects import (
    CALLER,
    DEBT,
    NEW_PRICES,
    STYLES,
    endings,
    enter_worktree,
    environment,
    litter,
    shop,
)
from tests.sandbox import places

CHECKERS = {
    "mypy": "[tool.mypy]\n",
    "pyright": '[tool.pyright]\nvenvPath = "."\nvenv = ".venv"\n',
    "ty": "[tool.ty]\n",
}
every_checker = pytest.mark.parametrize("checker", CHECKERS)


def team(*command):
    return {"oracles.toml": f"[oracle.team]\ncommand = {json.dumps(command)}\n"}


@pytest.mark.parametrize("style", STYLES)
def test_an_editable_install_does_not_make_a_new_failure_look_old(box, style):
    shop(box, files=team("python", "tests/test_prices.py"), tools=["pytest"], style=style)
    box.put("src/shop/prices.py", NEW_PRICES)
    assert "tax" in box.check("--only=team")["findings"][0]["message"]
    assert litter(box) == []


@pytest.mark.parametrize("style", ["pth", "finder"])
def test_a_module_deleted_in_a_worktree_is_not_found_in_the_main_checkout(box, style):
    test = {"tests/test_prices.py": CALLER + "\ndef test_nothing():\n    pass\n"}
    command = team("pytest", "-q", "-p", "no:cacheprovider")
    shop(box, files=command | test, tools=["pytest"], style=style)
    enter_worktree(box)
    box.git("rm", "src/shop/prices.py")
    assert "shop.prices" in box.check("--only=team")["findings"][0]["message"]


def test_the_environments_own_sitecustomize_and_the_users_pythonpath_still_apply(box):
    script = "import sys, extra, sitecustomize; assert sitecustomize.theirs; sys.exit(extra.STATUS)"
    packages = shop(box, files=team("python", "-c", script) | {"lib/extra.py": "STATUS = 0\n"})
    # Ahead of the standard library, where some systems have one too.
    box.put(packages / "site/sitecustomize.py", "theirs = True\n")
    box.env["PYTHONPATH"] = f"{box.root / 'lib'}:{packages / 'site'}"
    box.put("lib/extra.py", "STATUS = 1\n")
    assert places(box.check("--only=team")) == [("", 1, "team")]


def test_uv_is_kept_from_installing_the_copy_in_the_users_environment(box):
    box.commit(team("sh", "-c", f"echo \"[$UV_NO_SYNC]\" >> '{box.folder}/runs'; exit 1"))
    box.put("a.txt", "a")
    box.check("--only=team")
    assert (box.folder / "runs").read_text().split() == ["[]", "[1]"]


@every_checker
def test_a_checker_in_a_nested_worktree_sees_the_worktree_alone(box, checker):
    # No checker looks in `lib` by itself, so only the install leads there.
    files = {"lib/legacy.py": "", "tool.py": "import legacy\n"}
    packages = shop(box, CHECKERS[checker], files, tools=["basedpyright"], source="lib")
    box.put(packages / "vendor/__init__.py", "RATE = 1\n")
    box.put(packages / "vendor/py.typed", "")
    enter_worktree(box)
    box.git("rm", "lib/legacy.py")
    box.put("lib/shop/prices.py", f"from vendor import RATE\n{NEW_PRICES}{DEBT}tax: int = RATE\n")
    report = box.check(f"--only={checker}")
    blocking = [(f["path"], f["line"]) for f in report["findings"] if f["severity"] == "block"]
    assert blocking == [("tests/test_prices.py", 3), ("tool.py", 1)]
    assert (endings(report), litter(box)) == ([("ran", None)], [])


@every_checker
def test_a_checker_runs_only_where_it_is_configured(box, checker):
    box.commit({"api/pyproject.toml": CHECKERS[checker], "pyproject.toml": "[tool.ruff]\n"})
    box.put("web/a.py", DEBT)
    box.put("api/notes.txt", "")
    assert box.check(f"--only={checker}")["outcomes"] == []


@every_checker
def test_without_an_environment_a_checker_is_skipped_with_a_hint(box, checker):
    box.program("node_modules/.bin/pyright", "exit 9")
    box.commit({"pyproject.toml": CHECKERS[checker], "uv.lock": ""})
    box.commit({"a.py": "import not_installed\n"})
    box.put("a.py", "import os, not_installed\n")
    report = box.check(f"--only={checker}")
    ((status, reason),) = endings(report)
    assert (report["findings"], status) == ([], "skipped")
    assert "not_installed" in reason
    assert "`uv sync`" in reason


@every_checker
def test_a_checker_waits_for_trust_where_the_user_asks_for_that(box, checker):
    box.personal('project_tools = "trusted"\n')
    box.commit({"pyproject.toml": CHECKERS[checker]})
    box.put("a.py", DEBT)
    ((status, reason),) = endings(box.check(f"--only={checker}", env={"CLAUDECODE": "1"}))
    assert (status, "oracles trust" in reason) == ("skipped", True)


@pytest.mark.parametrize("oracle", [*CHECKERS, "vulture"])
@pytest.mark.parametrize("script", ["echo Something else entirely", "echo '[]'; exit 1"])
def test_strange_output_is_a_failure_and_never_clean(box, oracle, script):
    box.commit({"pyproject.toml": CHECKERS.get(oracle, ""), ".gitignore": ".venv", "a.py": ""})
    environment(box)
    box.program(f".venv/bin/{oracle.replace('pyright', 'basedpyright')}", script)
    box.put("a.py", "a = 1\n")
    report = box.check(f"--only={oracle}")
    assert (report["findings"], report["status"]) == ([], 2)
