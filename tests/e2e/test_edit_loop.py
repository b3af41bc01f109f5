"""What reaches the model through the real client, for each way of setting up."""

import fnmatch
import json
import re
import shutil
import sys
import sysconfig
import venv

import pytest

from tests.e2e.client import Tool, bash, edit, play, write
from tests.sandbox import BIN, CHECKOUT, GUARD_RULE, github_token, notebook

LEGACY = "import os\n\n\ndef total(order):\n    return order.net + old_fee + old_tax\n"
JOB = "from app import guard, work\n\n\ndef nightly():\n    guard()\n    work()\n"


def by_command(box):
    assert box.oracles("install").returncode == 0
    return BIN


def by_hand(box):
    example = (CHECKOUT / "settings.example.json").read_text()
    example = example.replace("/path/to/oracles/.venv/bin/python", sys.executable)
    box.put(box.home / ".claude/settings.json", example.replace("/path/to/oracles", str(CHECKOUT)))
    return BIN


def from_a_wheel_of_the_sdist(box):
    # With neither `--sdist` nor `--wheel`, the wheel is built from the sdist.
    build = (sys.executable, "-m", "build", "--no-isolation", f"--outdir={box.folder}/dist")
    box.run(*build, _copy_of_the_checkout(box), check=True)
    return _install(box, *(box.folder / "dist").glob("*.whl"))


def from_a_git_url(box):
    clone = _copy_of_the_checkout(box)
    for command in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "--message=All"]):
        box.git(*command, cwd=clone)
    return _install(box, f"git+{clone.as_uri()}")


def from_a_wheel_without_a_compiler(box):
    box.env["CC"] = "/no/such/compiler"
    return from_a_wheel_of_the_sdist(box)


def from_a_git_url_with_a_broken_compiler(box):
    box.env["CC"] = "false"
    return from_a_git_url(box)


def _copy_of_the_checkout(box):
    def hidden(folder, names):
        return fnmatch.filter(names, ".*" if folder == str(CHECKOUT) else "__pycache__")

    return shutil.copytree(CHECKOUT, box.folder / "source", ignore=hidden)


def _install(box, requirement):
    """Into a new environment, which borrows the dependencies of this one but not its `oracles`."""
    prefix = box.folder / "an env"
    venv.create(prefix, symlinks=True)
    packages = next(prefix.glob("lib/python*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    for tool in ("ruff", "ast-grep", "ty", "vulture"):
        (prefix / "bin" / tool).symlink_to(BIN / tool)
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed")
    box.run(prefix / "bin/python", "-m", "pip", "install", *offline, requirement, check=True)
    shutil.rmtree(box.folder / "source")
    assert (packages / "oracles/_bundled/rules/rules").is_dir()
    assert (packages / "oracles/_bundled/plugin/.claude-plugin/plugin.json").is_file()
    box.run(prefix / "bin/oracles", "install", check=True)
    expected = "native" if shutil.which("cc") and "CC" not in box.env else "Python"
    assert re.search(f"forwarder +{expected}", box.run(prefix / "bin/oracles", "doctor").stdout)
    return prefix / "bin"


@pytest.mark.parametrize(
    "set_up",
    [
        by_command,
        by_hand,
        from_a_wheel_of_the_sdist,
        from_a_git_url,
        from_a_wheel_without_a_compiler,
        from_a_git_url_with_a_broken_compiler,
    ],
)
def test_the_model_hears_of_each_new_mistake_and_of_nothing_else(box, set_up):
    box.commit({"shop.py": LEGACY, "jobs/nightly.py": JOB, ".oracles/rules/guard.yml": GUARD_RULE})
    box.program(box.home / ".cargo/bin/only-in-cargo", "echo found-in-cargo")
    token = github_token()
    programs = set_up(box)

    try:
        harmless, typo, unguarded, bundled, denied, shell, stopped = play(
            box,
            edit(box.root / "shop.py", "order.net", "order.gross"),
            edit(box.root / "shop.py", "order.gross", "ordr.gross"),
            edit(box.root / "jobs/nightly.py", "    guard()\n", ""),
            write(box.root / "page.ts", "debugger;\n"),
            write(box.root / "deploy.py", f'TOKEN = "{token}"\n'),
            bash("only-in-cargo"),
        )
    finally:
        box.run(programs / "oracles", "daemon", "stop", check=True)

    assert "hook" not in harmless
    assert "oracles" not in harmless
    assert "the edit was applied" in typo
    assert "shop.py:5:12 F821 Undefined name `ordr`" in typo
    assert "`old_fee`" not in typo
    assert "jobs/nightly.py:4:1 job-needs-guard This job never calls guard()" in unguarded
    assert "page.ts:1:1 no-debugger-ts" in bundled
    assert "deploy.py:1:10" in denied
    assert token not in denied
    assert not (box.root / "deploy.py").exists()
    assert "found-in-cargo" in shell
    assert "Undefined name `ordr`" in stopped
    changed = box.git("status", "--porcelain", "--ignored").split()[1::2]
    assert changed == ["jobs/nightly.py", "shop.py", "page.ts"]


def test_the_next_edit_matches_the_reformatted_lines_that_the_model_was_shown(box):
    box.commit({"ruff.toml": "[format]", "a.py": b"x = 1\r\n"})
    by_command(box)

    reformatted, _ = play(
        box,
        edit(box.root / "a.py", "x = 1", "x = { 'a':1 }"),
        edit(box.root / "a.py", 'x = {"a": 1}', 'x = {"a": 2}'),
    )

    assert '1\tx = {"a": 1}' in reformatted
    assert box.read("a.py") == 'x = {"a": 2}\r\n'


def test_notebook_edits_are_guarded_and_linted(box):
    box.commit({"n.ipynb": notebook("# Notes", "print(old_debt)", "y = 1")})
    by_command(box)
    path, token = str(box.root / "n.ipynb"), github_token()

    def set_cell(source):
        return Tool("NotebookEdit", {"notebook_path": path, "cell_id": "c3", "new_source": source})

    *_, denied, typo, _ = play(
        box,
        Tool("ToolSearch", {"query": "select:NotebookEdit"}),
        Tool("Read", {"file_path": path}),
        set_cell(f'y = 1\nkey = "{token}"'),
        set_cell("y = 1\nprint(z)"),
    )

    assert "nothing was written" in denied
    assert "F821 Undefined name `z` (cell 3, line 2)" in typo
    assert "old_debt" not in typo
    assert json.loads(box.read("n.ipynb"))["cells"][2]["source"] == "y = 1\nprint(z)"
