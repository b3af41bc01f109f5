"""The gate, with a team's own command as the slow oracle."""

import json
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from oracles.hosts.claude.host import GATE_SECONDS
from tests.sandbox import BIN, CHECKOUT, eventually, github_token, is_alive, rule

WAKE = "<task-notification>\n<summary>Stop hook feedback</summary>"


def slow(box, script, names=("slow",), extra=""):
    """Run `script` at Stop, and return a function that lists where it was started."""
    runs = box.folder / "runs"
    command = json.dumps(["sh", "-c", f"pwd >> '{runs}'; {script}"])
    box.personal(extra + "".join(f"\n[oracle.{name}]\ncommand = {command}" for name in names))
    return lambda: runs.read_text().splitlines() if runs.exists() else []


def held(box):
    """Return a script that waits until the test releases it."""
    return f"until [ -e '{box.folder}/go' ]; do sleep 0.02; done"


def silent(result):
    return (result.agent, result.user, result.blocked) == ("", "", False)


def test_nothing_runs_without_touched_files_or_with_the_same_fingerprint(box, agent):
    runs = slow(box, "true")
    assert silent(agent.send("Stop"))
    assert runs() == []
    agent.write("a.txt", "a")
    assert silent(agent.send("Stop") + agent.send("Stop"))
    assert len(runs()) == 1
    agent.write("a.txt", "b")
    agent.send("Stop")
    box.put("oracles.toml", 'exclude = ["old"]')
    agent.send("Stop")
    assert len(runs()) == 3


def test_an_import_that_is_still_unused_wakes_the_agent_and_the_fix_is_checked(box, agent):
    box.commit({"ruff.toml": 'lint.select = ["F"]', "a.py": "import sys\n"})
    assert silent(agent.edit("a.py", "import sys\n", "import sys\nimport os\n"))
    woken = agent.send("Stop")
    assert woken.blocked
    assert [line for line in woken.agent.split("\n") if "F401" in line] == [
        "a.py:2:8 F401 `os` imported but unused"
    ]
    agent.edit("a.py", "import os", "import re")
    assert "`re` imported" in agent.send("Stop", stop_hook_active=True).agent
    agent.edit("a.py", "import re\n", "")
    assert silent(agent.send("Stop", stop_hook_active=True))


def test_the_same_findings_wake_it_once_and_then_the_user_is_notified_once(agent):
    agent.write("a.py", "print(missing)\n")
    assert agent.send("Stop").blocked
    agent.edit("a.py", "print", "# It is defined elsewhere.\nprint")
    refused = agent.send("Stop")
    assert not refused.blocked
    assert "1 finding left:\n  a.py:2:7 F821" in refused.user
    agent.send("UserPromptSubmit", prompt="Go on")
    assert silent(agent.send("Stop"))


def test_a_finding_that_is_fixed_and_comes_back_wakes_it_again(agent):
    for text, wakes in (("missing", True), ("1", False), ("missing", True)):
        agent.write("a.py", f"print({text})\n")
        assert agent.send("Stop").blocked is wakes


def test_three_wakes_at_most_for_each_prompt_from_the_user(agent):
    wakes = []
    for name in "abcd":
        agent.write("a.py", f"print({name})\n")
        wakes.append(agent.send("Stop"))
        agent.send("UserPromptSubmit", prompt=WAKE)
    assert [result.blocked for result in wakes] == [True, True, True, False]
    assert "Undefined name `d`" in wakes[-1].user
    agent.send("UserPromptSubmit", prompt="Go on")
    assert agent.send("Stop").blocked


def test_advice_never_wakes_it(box, agent):
    box.commit({".oracles/rules/a.yml": rule("no-print", "print($A)", "warning")})
    assert "no-print" in agent.write("a.py", "print(1)\n").agent
    assert silent(agent.send("Stop"))


def test_a_failed_run_is_a_notice_and_is_not_remembered_as_a_pass(box, agent):
    slow(box, f"[ -e '{box.folder}/fixed' ] || exit 127; [ ! -e a.txt ]")
    agent.write("a.txt", "a")
    failed = agent.send("Stop")
    assert not failed.blocked
    assert "slow failed" in failed.user
    box.put(box.folder / "fixed", "")
    assert agent.send("Stop").blocked


def test_a_commit_hides_nothing_and_a_users_work_is_not_held_against_it(box, agent):
    box.commit({"a.py": "x = 1\n\ny = 2\n"})
    agent.edit("a.py", "1", "agents")
    box.commit({"a.py": box.read("a.py") + "z = users\n", "b.py": "print(users)\n"})
    woken = agent.send("Stop").agent
    assert "`agents`" in woken
    assert "users" not in woken


def test_each_agent_is_blamed_for_what_it_touched_in_every_work_tree(box, agent):
    box.commit()
    box.git("worktree", "add", "--quiet", box.folder / "w")
    other = box.agent()
    other.write("tidy.py", "x = 1\n")
    agent.write("a.py", "print(here)\n")
    agent.write("../w/a.py", "print(there)\n")
    assert silent(other.send("Stop"))
    woken = agent.send("Stop").agent
    assert "\na.py:1:7 F821" in woken
    assert f"\n{box.folder}/w/a.py:1:7 F821" in woken


def test_a_leak_is_fixed_by_having_git_ignore_the_file(box, agent):
    assert agent.bash(f"echo KEY={github_token()} > .env", box.env).blocked
    agent.write(".gitignore", ".env\n")
    assert silent(agent.send("Stop"))
    (ledger,) = (box.home / ".local/state/oracles").glob("*.sqlite")
    assert sqlite3.connect(ledger).execute("SELECT path FROM steps").fetchall() == [
        (b".gitignore",)
    ]


def test_it_waits_for_subagents_but_not_for_a_server_left_running(agent):
    agent.write("a.py", "print(missing)\n")
    assert silent(agent.send("Stop", background_tasks=[{"type": "subagent", "status": "running"}]))
    assert agent.send("Stop", background_tasks=[{"type": "shell", "status": "running"}]).blocked


@pytest.mark.parametrize(("attended", "in_background"), [("1", True), ("0", False), ("", False)])
def test_exactly_one_of_the_two_entries_runs_the_gate(box, agent, attended, in_background):
    box.env["CLAUDE_CODE_SESSION_ATTENDED"] = attended
    agent.write("a.py", "print(missing)\n")
    idle, acting = ([], ["--background"]) if in_background else (["--background"], [])
    assert silent(agent.send("Stop", *idle))
    assert agent.send("Stop", *acting).blocked


def test_what_the_background_cannot_say_comes_with_the_next_hook(box, agent):
    box.env["CLAUDE_CODE_SESSION_ATTENDED"] = "1"
    slow(box, "exit 127")
    agent.write("a.txt", "a")
    assert silent(agent.send("Stop", "--background"))
    assert "slow failed" in agent.send("UserPromptSubmit", prompt="Go on").user


def test_an_attending_user_is_notified_at_once_of_a_refused_finding(box, agent):
    box.env["CLAUDE_CODE_SESSION_ATTENDED"] = "1"
    agent.write("a.py", "print(missing)\n")
    assert agent.send("Stop", "--background").blocked
    assert "1 finding left" in agent.send("Stop").user
    assert silent(agent.send("Stop", "--background") + agent.send("UserPromptSubmit", prompt="Hi"))


@pytest.mark.parametrize("by_agent", [True, False])
def test_a_stale_result_is_never_delivered(box, agent, by_agent):
    runs = slow(box, held(box))
    agent.write("a.py", "print(stale)\nprint(lasting)\n")
    with ThreadPoolExecutor() as pool:
        stopping = pool.submit(agent.send, "Stop")
        assert eventually(runs)
        (agent.write if by_agent else box.put)("a.py", "print(1)\nprint(lasting)\n")
        box.put(box.folder / "go", "")
    result = stopping.result()
    assert "stale" not in result.agent + result.user
    # An agent at work will stop again; after a user's edit, the gate has to look again itself.
    assert "lasting" in (agent.send("Stop") if by_agent else result).agent


def test_two_stops_at_once_run_once_and_wake_once(box, agent):
    runs = slow(box, held(box))
    agent.write("a.py", "print(missing)\n")
    with ThreadPoolExecutor() as pool:
        stops = [pool.submit(agent.send, "Stop") for _ in range(2)]
        assert eventually(runs)
        box.put(box.folder / "go", "")
    assert sorted(stop.result().blocked for stop in stops) == [False, True]
    assert len(runs()) == 1


@pytest.mark.parametrize(("extra", "limit"), [("", 2), ("slow_oracles = 1", 1)])
def test_only_so_many_slow_oracles_run_at_once(box, agent, extra, limit):
    busy = box.folder / "busy"
    busy.mkdir()
    script = f"cd '{busy}'; touch $$; sleep 0.3; ls | wc -l >> ../counts; rm $$"
    slow(box, script, names="abcd", extra=extra)
    agent.write("a.txt", "a")
    assert silent(agent.send("Stop"))
    counts = [int(count) for count in (box.folder / "counts").read_text().split()]
    assert len(counts) == 4
    assert max(counts) <= limit


@pytest.mark.parametrize("with_daemon", [True, False])
def test_sigterm_in_mid_run_leaves_no_child_lock_or_result(box, agent, with_daemon):
    pid = box.folder / "pid"
    slow(box, f"echo $$ > '{pid}'; {held(box)}; [ ! -e a.txt ]")
    agent.write("a.txt", "a")
    if with_daemon:
        box.oracles("daemon", "start", check=True)
    payload = {"hook_event_name": "Stop", "session_id": agent.session, "cwd": str(box.root)}
    with subprocess.Popen([BIN / "oracles-hook"], stdin=subprocess.PIPE, env=box.env) as hook:
        hook.stdin.write(json.dumps(payload).encode())
        hook.stdin.close()
        tool = eventually(lambda: pid.exists() and pid.read_text().strip())
        hook.terminate()
    assert eventually(lambda: not is_alive(tool))
    box.put(box.folder / "go", "")
    assert agent.send("Stop").blocked


def test_our_deadline_expires_before_the_hooks_own():
    (group,) = json.loads((CHECKOUT / "hooks/hooks.json").read_text())["hooks"]["Stop"]
    assert [handler["timeout"] > GATE_SECONDS for handler in group["hooks"]] == [True, True]


def test_what_a_user_breaks_in_a_file_that_the_agent_made_is_not_held_against_it(box, agent):
    box.commit({"mypy.ini": "[mypy]\n"})
    agent.write("n.py", "import os\n\n\ndef g(a: int) -> None:\n    print(os.sep, agents)\n")
    box.put("n.py", box.read("n.py").replace("import os", "") + '    print(1)\n\n\ng("user")\n')
    woken = agent.send("Stop").agent.splitlines()[1:]
    assert woken
    assert all("agents" in line for line in woken)


def test_the_same_mistake_in_a_file_of_the_same_name_wakes_it(agent):
    agent.write("p/models.py", "print(missing)\n")
    assert agent.send("Stop").blocked
    agent.write("p/models.py", "print(1)\n")
    agent.write("q/models.py", "print(missing)\n")
    assert agent.send("Stop").blocked


def test_a_check_that_keeps_rewriting_a_file_is_reported(box, agent):
    slow(box, "echo $$ >> a.txt")
    agent.write("a.txt", "a\n")
    assert "kept changing" in agent.send("Stop").user


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("ruff.toml", 'lint.select = ["T20"]'),
        (".oracles/rules/a.yml", rule("no-print", "print($A)")),
    ],
)
def test_a_config_that_appears_after_a_quiet_stop_is_noticed(box, agent, path, text):
    agent.write("src/a.py", "print(1)\n")
    assert silent(agent.send("Stop") + agent.send("Stop") + agent.send("Stop"))
    box.put(path, text)
    assert agent.send("Stop").blocked
