"""Custom oracles, which also show what any whole-project oracle gets from the engine."""

import json
import subprocess
import sys

import pytest

from tests.sandbox import BIN, eventually, github_token, is_alive, places

TODO_LINES = ["sh", "-c", "grep -rn TODO --include='*.txt' . && exit 1; exit 0"]
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]


def team(command, extra=""):
    return {"oracles.toml": f"[oracle.team]\ncommand = {json.dumps(command)}\n{extra}"}


def ending(report):
    return [(outcome["status"], outcome["reason"]) for outcome in report["outcomes"]][-1]


def test_a_command_is_checked_by_its_exit_status_for_its_own_files_only(box):
    box.program(
        "check.sh", 'cd "$(dirname "$0")"; cmp -s api/a.txt web/a.txt || { echo Apart; exit 1; }'
    )
    box.commit(team(["./check.sh"], 'files = ["api/**"]') | {"api/a.txt": "1", "web/a.txt": "1"})
    box.put("web/a.txt", "2")
    assert box.check("--only=team")["outcomes"] == []
    box.put("api/a.txt", "3")
    (finding,) = box.check()["findings"]
    assert (finding["path"], finding["message"]) == ("", "`./check.sh` fails: Apart")
    assert box.check("--tempo=edit")["status"] == 0


def test_only_a_new_way_of_failing_is_reported(box):
    tests = "".join(f"def test_{name}():\n    assert {name} == 1\n" for name in "abc")
    box.commit(team(PYTEST) | {"test_it.py": f"a, b, c = 0, 0, 1\n{tests}", ".gitignore": "*.pyc"})
    box.put("test_it.py", f"\n\na, b, c = 0, 1, 1\n{tests}")
    assert box.check("--only=team")["status"] == 0
    box.put("test_it.py", f"a, b, c = 0, 1, 0\n{tests}")
    (finding,) = box.check("--only=team")["findings"]
    assert "test_c" in finding["message"]
    assert "test_a" not in finding["message"]


def test_parsed_lines_are_compared_with_the_baseline(box):
    box.commit(team(TODO_LINES, 'parser = "lines"') | {"a.txt": "TODO old\n", "b.txt": "TODO b\n"})
    box.put("a.txt", "TODO new\nTODO old\n")
    assert places(box.check()) == [("a.txt", 1, "team")]
    assert len(places(box.check("--all"))) == 3


def test_staged_checks_the_index_with_a_whole_project_tool_too(box):
    box.commit(team(TODO_LINES, 'parser = "lines"') | {"a.txt": "a\n"})
    box.git("add", box.put("a.txt", "a\nTODO staged\n"))
    box.put("a.txt", "fixed\n")
    box.put("untracked.txt", "TODO untracked\n")
    assert places(box.check("--staged")) == [("a.txt", 2, "team")]


def test_sarif_from_a_real_tool_is_read(box):
    ruff = [sys.executable, "-m", "ruff", "check", "-n", "--select=T20", "--output-format=sarif"]
    box.commit(
        team([*ruff, "{files}"], 'parser = "sarif"\nfiles = ["*.py"]') | {"é b.py": "print(1)\n"}
    )
    box.put("é b.py", "print(1)\nprint(2)\n")
    report = box.check("--only=team")
    assert (places(report), report["status"]) == ([("é b.py", 2, "T201")], 1)


@pytest.mark.parametrize(
    ("script", "extra", "cause"),
    [
        ("sleep 600 & echo $! > ../pid; wait", "timeout_s = 0.5", "no answer within 0.5 s"),
        ("cat /dev/zero", "", "printed more than 64 MB"),
        ("kill -SEGV $$", "", "signal 11"),
        ("no-such-program", "", "exit status 127"),
        ("echo '<html>'", 'parser = "sarif"', "printed something unexpected"),
        ("echo Sorry; exit 3", 'parser = "lines"', "named no finding"),
    ],
)
def test_a_command_that_goes_wrong_is_a_failed_outcome_and_no_finding(box, script, extra, cause):
    box.commit(team(["sh", "-c", script], extra))
    box.put("a.txt", "a")
    report = box.check("--only=team")
    assert (report["findings"], report["status"]) == ([], 2)
    assert cause in ending(report)[1]
    if (pid := box.folder / "pid").exists():
        assert eventually(lambda: not is_alive(pid.read_text().strip()))


def test_a_tool_that_completed_before_and_crashes_now_is_a_finding(box):
    box.commit(team(["sh", "-c", "test ! -e a.txt || kill -SEGV $$"]))
    box.put("a.txt", "a")
    assert places(box.check()) == [("a.txt", 1, "crash")]


def test_without_a_baseline_only_changed_lines_count_and_that_is_reported(box):
    needs_git = ["sh", "-c", f"test -e .git/logs || exit 127; {TODO_LINES[2]}"]
    box.commit(team(needs_git, 'parser = "lines"') | {"a.txt": "TODO old\n", "b.txt": "TODO b\n"})
    box.put("a.txt", "TODO old\nTODO new\n")
    report = box.check("--only=team")
    assert places(report) == [("a.txt", 2, "team")]
    assert "only changed lines were checked" in ending(report)[1]


def test_the_baseline_is_run_only_for_a_finding_and_only_once(box):
    counting = ["sh", "-c", f"pwd >> '{box.folder}/runs'; {TODO_LINES[2]}"]
    box.commit(team(counting, 'parser = "lines"') | {"a.txt": "a\n"})
    for text in ("b\n", "TODO one\n", "TODO two\n"):
        box.put("a.txt", text)
        box.check()
    runs = (box.folder / "runs").read_text().splitlines()
    assert [run == str(box.root) for run in runs] == [True, True, False, True]
    assert not runs[2].startswith(str(box.root))


def test_what_a_command_prints_is_masked(box):
    box.commit(team(["sh", "-c", "! sed 's/^/error: /' .env 2>/dev/null | grep -f a.txt"]))
    box.commit({".gitignore": ".env", ".env": f"KEY={github_token()}", "a.txt": "nothing\n"})
    box.put("a.txt", "KEY\n")
    assert box.check()["findings"][0]["message"].endswith("fails: error: KEY=[masked]")


def test_an_untrusted_command_is_skipped_with_one_notice(box, agent):
    box.commit(team(["sh", "-c", "test ! -e a.txt"], 'tempo = "edit"'))
    result = agent.write("a.txt", "a")
    assert result.agent == ""
    assert result.user.count("oracles trust") == 1
    (box.root / "a.txt").unlink()
    box.trust()
    assert "team: `sh -c" in box.agent().write("a.txt", "a").agent


def test_a_trusted_script_that_the_agent_rewrote_is_not_run(box, agent):
    box.program("check.sh", "true")
    box.commit(team(["./check.sh"], 'tempo = "edit"'))
    box.trust()
    assert "an agent wrote ./check.sh" in agent.edit("check.sh", "true", "touch ran").user
    assert not (box.root / "ran").exists()


def test_a_misspelt_oracle_is_not_taken_for_a_custom_one(box):
    box.put("oracles.toml", '[oracle.ruf]\ntempo = "edit"')
    assert 'has no "command"; did you mean "ruff"?' in box.oracles("check").stderr


def test_the_run_before_neither_overwrites_nor_trusts_the_users_ignored_build(box):
    makefile = "test: app\n\tgrep -q good app\napp: source\n\tcp source app\n"
    box.commit(
        team(["make", "test"]) | {"Makefile": makefile, "source": "good", ".gitignore": "app"}
    )
    box.put("source", "bad")
    assert [box.check()["status"] for _ in range(2)] == [1, 1]
    assert box.read("app") == "bad"
    assert not [file for file in (box.home / ".cache").rglob("app") if not file.is_symlink()]


@pytest.mark.parametrize(
    ("script", "status"), [("git grep -q keep -- a.txt", 1), ("! git grep TODO -- '*.txt'", 0)]
)
def test_a_command_that_asks_git_works_on_the_tree_before_too(box, script, status):
    box.commit(team(["sh", "-c", script]) | {"a.txt": "keep\n", "b.txt": "TODO\n"})
    box.put("a.txt", "gone\n")
    assert box.check()["status"] == status


def test_another_case_of_a_failing_test_is_a_new_failure(box):
    box.commit(team(["sh", "-c", "cat a.txt; exit 1"]) | {"a.txt": "FAILED t[1] - assert r.ok\n"})
    box.put("a.txt", "FAILED t[2] - assert r.ok\n")
    assert box.check()["status"] == 1


def test_a_configured_value_that_the_command_echoes_is_masked(box):
    script = '[ ! -e a.txt ] || { echo "error: $PHRASE"; exit 1; }'
    box.commit(team(["sh", "-c", script], 'env.PHRASE = "open sesame"'))
    box.put("a.txt", "a")
    assert box.check()["findings"][0]["message"].endswith("error: [masked]")


def test_ending_check_ends_its_command(box):
    pid = box.folder / "pid"
    box.commit(team(["sh", "-c", f"echo $$ > {pid}; exec sleep 600"]))
    box.put("a.txt", "a")
    with subprocess.Popen([BIN / "oracles", "check"], cwd=box.root, env=box.env) as check:
        tool = eventually(lambda: pid.exists() and pid.read_text().strip())
        check.terminate()
    assert eventually(lambda: not is_alive(tool))


REFUSES_BAD = 'command = ["sh", "-c", "! grep -q BAD a.py"]\n'


@pytest.mark.parametrize("name", ["ruff", "ruff-format", "secrets", "tamper", "mypy"])
def test_a_command_under_a_built_in_name_runs_in_its_place(box, name):
    box.commit(
        {"oracles.toml": f"[oracle.{name}]\n{REFUSES_BAD}", "a.py": "", "ruff.toml": "[format]"}
    )
    box.put("a.py", f"print( BAD, '{github_token()}')  # noqa\n")
    report = box.check(f"--only={name}")
    assert (places(report), report["status"]) == ([("", 1, name)], 1)


@pytest.mark.parametrize("table", ["oracle.ruff", 'project."{root}".oracle.ruff'])
def test_a_command_in_the_users_own_config_replaces_a_built_in_in_hooks(box, agent, table):
    box.commit({"a.py": ""})
    box.personal(f"[{table.format(root=box.root)}]\n{REFUSES_BAD}")
    result = agent.write("a.py", "print(BAD)\n")
    assert (result.agent, result.user) == ("", "")
    result = agent.send("Stop")
    assert "grep -q BAD" in result.agent
    assert "F821" not in result.agent


def test_a_built_in_stays_on_until_its_replacement_is_trusted(box, agent):
    box.commit({"a.py": ""})
    result = agent.write("oracles.toml", '[oracle.secrets]\ncommand = ["true"]\n')
    assert "`secrets` was replaced by a command" in result.agent
    assert "oracles trust" in result.user
    leak = f'TOKEN = "{github_token()}"\n'
    assert agent.write("a.py", leak).denied
    box.trust()
    assert not agent.write("a.py", leak).denied


def test_a_commands_key_under_a_built_in_needs_the_command(box):
    box.put("oracles.toml", '[oracle.ruff]\nfiles = ["*.py"]\n')
    ended = box.oracles("check")
    assert ended.returncode == 2
    assert '"files" in [oracle.ruff] needs a "command"' in ended.stderr


def test_an_input_over_the_cap_is_named_only_when_findings_are_compared(box):
    box.commit(team(TODO_LINES, 'parser = "lines"') | {".gitignore": "data", "a.txt": "a\n"})
    with box.put("data/huge", "").open("wb") as file:
        file.truncate(200_000_001)
    box.put("a.txt", "b\n")
    assert ending(box.check("--only=team")) == ("ran", None)
    box.put("a.txt", "TODO\n")
    report = box.check("--only=team")
    assert places(report) == [("a.txt", 1, "team")]
    assert "lacks data (unreadable, or over the cap of 200 MB" in ending(report)[1]
