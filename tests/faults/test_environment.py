"""Variables and locales that were meant for other programs."""

import shutil

import pytest

from oracles.daemon import client, lifecycle
from tests.faults.harm import REPORTED, TYPO, files_in, is_caught
from tests.sandbox import eventually, places

pytestmark = pytest.mark.real_executable

MEANT_FOR_OTHERS = {
    "git": {
        "GIT_DIR": "{other}/.git",
        "GIT_WORK_TREE": "{other}",
        "GIT_COMMON_DIR": "{other}/.git",
        "GIT_INDEX_FILE": "{other}/.git/index",
        "GIT_OBJECT_DIRECTORY": "{other}/.git/objects",
        "GIT_CEILING_DIRECTORIES": "{other}/..",
        "GIT_ICASE_PATHSPECS": "1",
        "GIT_NOGLOB_PATHSPECS": "1",
        "GIT_TRACE": "1",
        "GIT_PAGER": "false",
        "GIT_EXTERNAL_DIFF": "false",
        "GIT_CONFIG_PARAMETERS": "'color.ui=always' 'status.showUntrackedFiles=no'",
    },
    "colour, ruff and folders": {
        "FORCE_COLOR": "1",
        "CLICOLOR_FORCE": "1",
        "MYPY_FORCE_COLOR": "1",
        "NO_COLOR": "",
        "TERM": "xterm-256color",
        "COLUMNS": "10",
        "RUFF_OUTPUT_FORMAT": "github",
        "RUFF_OUTPUT_FILE": "{other}/report",
        "RUFF_CACHE_DIR": "{other}/cache",
        "RUFF_NO_CACHE": "true",
        "XDG_STATE_HOME": "state",
        "XDG_CACHE_HOME": "",
        "XDG_CONFIG_HOME": ".",
        "TMPDIR": "/no/such/folder",
    },
}


@pytest.mark.parametrize("kind", MEANT_FOR_OTHERS)
def test_variables_for_other_programs_change_no_verdict_and_no_file(box, agent, kind):
    other = box.folder / "other"
    box.git("init", "--quiet", other)
    config = {"ruff.toml": "[format]", ".gitignore": "out/\n", "old.py": "print(debt)\n"}
    box.commit(config)
    box.env |= {name: item.format(other=other) for name, item in MEANT_FOR_OTHERS[kind].items()}

    assert is_caught(agent)
    assert agent.write("out/a.py", TYPO).agent == ""
    shell = agent.bash("echo 'print(typo)' >> old.py", box.env)
    assert (REPORTED in shell.agent, "debt" in shell.agent, shell.user) == (True, False, "")
    assert places(box.check()) == [("a.py", 1, "F821"), ("old.py", 2, "F821")]
    broken = agent.write("b.py", "def f(:\n")
    assert (broken.blocked, broken.user, "\x1b" in broken.agent) == (True, "", False)
    assert set(files_in(box.root)) == {*config, "a.py", "b.py", "out/a.py"}
    assert files_in(other) == {}


def test_modules_on_pythonpath_do_not_take_the_place_of_ours(box):
    for name in ("json", "yaml", "typer", "sqlite3", "random"):
        box.put(f"src/{name}.py", "raise SystemExit('the project was imported')\n")
    box.commit()
    box.env["PYTHONPATH"] = "src"
    assert is_caught(box.hooked_agent())
    assert places(box.check()) == [("a.py", 1, "F821")]


def test_a_daemon_serves_a_hook_whatever_python_it_was_told_of(box):
    address = client.address(box.env)
    wrong = {"PYTHONHOME": "/no/such/python", "PYTHONPATH": str(box.root), "PYTHONSTARTUP": "a.py"}
    box.put("json.py", "raise SystemExit\n")
    lifecycle.spawn(address, box.env | wrong)
    assert eventually(lambda: lifecycle.status(address))


def test_a_tool_that_pythonhome_breaks_is_told(box, agent):
    box.commit({"mypy.ini": "[mypy]\n"})
    box.env["PYTHONHOME"] = "/no/such/python"
    agent.write("a.py", "x: int = 'text'\n")
    assert "mypy failed" in agent.send("Stop").user


def ascii_locale(box):
    return {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def latin_1_locale(box):
    name = "en_US.ISO8859-1"
    if not shutil.which("localedef"):
        return {"LC_ALL": name}
    made = box.run("localedef", "-i", "en_US", "-f", "ISO-8859-1", box.folder / name)
    if made.returncode:
        pytest.skip("the sources of locales are not installed")
    return {"LC_ALL": name, "LOCPATH": str(box.folder)}


@pytest.mark.parametrize("locale", [ascii_locale, latin_1_locale])
def test_accented_paths_work_in_a_locale_that_is_not_utf8(box, locale):
    box.commit({"ruff.toml": "[format]"})
    box.env |= locale(box)
    agent, path = box.hooked_agent(), "été/日本.py"

    alone = agent.write(path, "print( typo, 'é€' )\n")
    assert (f"{path}:1:7 {REPORTED}" in alone.agent, alone.user) == (True, "")
    assert box.read(path) == 'print(typo, "é€")\n'
    assert eventually(lambda: lifecycle.status(client.address(box.env)))
    assert f"{path}:1:7 {REPORTED}" in agent.send("Stop").agent
    assert places(box.check()) == [(path, 1, "F821")]


def test_a_git_in_the_project_is_not_run_though_path_names_the_current_folder(box):
    box.program("git", f"touch '{box.folder}/ran'; exit 1")
    box.env["PATH"] = f".:{box.env['PATH']}"

    assert is_caught(box.hooked_agent())
    assert not (box.folder / "ran").exists()
