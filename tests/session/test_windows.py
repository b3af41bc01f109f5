"""Writers other than Edit and a plain command, and calls whose second hook never came."""

import json
import time
from dataclasses import replace

import pytest

from oracles.daemon.protocol import Request
from oracles.hosts.hook_handler import handle
from oracles.system import files
from tests.sandbox import github_token

TYPO = "print(typo)\n"
RUNNING = [{"type": "shell", "status": "running"}]


@pytest.fixture(autouse=True)
def project(box):
    box.commit({"a.py": "x = 1\n"})


def call(tool, **tool_input):
    return {"tool_name": tool, "tool_input": tool_input, "tool_use_id": "1"}


def start_in_background(agent, command="make watch", **fields):
    fields = call("Bash", command=command, **fields)
    agent.send("PreToolUse", **fields)
    agent.send("PostToolUse", **fields)


def test_an_mcp_tools_write_is_reported_with_its_call_in_the_tree_that_it_names(box, agent):
    box.git("worktree", "add", "--quiet", box.folder / "w")
    fields = call("mcp__files__write", path=str(box.folder / "w/a.py"))
    agent.send("PreToolUse", **fields)
    box.put("../w/a.py", TYPO)
    assert "w/a.py:1:7 F821" in agent.send("PostToolUse", **fields).agent
    assert agent.send("Stop").blocked


@pytest.mark.parametrize("how", [{"run_in_background": True}, {"command": "nohup make &"}])
def test_a_background_commands_write_is_not_blamed_on_the_next_call_but_blocks_at_stop(
    box, agent, how
):
    start_in_background(agent, **how)
    box.put("a.py", TYPO)
    assert agent.bash("touch other.txt", box.env).agent == ""
    assert "a.py:1:7" in agent.send("Stop").agent


@pytest.mark.parametrize(
    ("tasks", "attended", "blocks"), [(RUNNING, "0", True), ([], "0", False), (RUNNING, "1", False)]
)
def test_an_edit_between_turns_counts_only_if_a_command_runs_on_with_no_user_present(
    box, agent, tasks, attended, blocks
):
    box.env["CLAUDE_CODE_SESSION_ATTENDED"] = attended
    gate = ["--background"] if attended == "1" else []
    start_in_background(agent, run_in_background=True)
    agent.send("Stop", *gate, background_tasks=tasks)
    box.put("a.py", TYPO)
    agent.send("UserPromptSubmit", prompt="Go on")
    assert agent.send("Stop", *gate).blocked is blocks


@pytest.mark.parametrize("tool", ["Bash", "Write"])
@pytest.mark.parametrize("was_made", [True, False])
def test_a_call_without_its_second_hook_is_checked_if_it_wrote(box, agent, tool, was_made):
    file = str(box.root / "a.py")
    agent.send("PreToolUse", **call(tool, command="make", file_path=file, content=TYPO))
    if was_made:
        box.put("a.py", TYPO)
    agent.send("SessionStart", source="resume")
    box.put("a.py", box.read("a.py") + "print(users)\n")
    woken = agent.send("Stop").agent
    assert ("typo" in woken, "users" in woken) == (was_made, False)


def test_a_call_without_its_first_hook_is_reported_as_unchecked(agent):
    assert "was not recorded" in agent.send("PostToolUse", **call("Bash", command="make")).user


def test_what_the_user_saves_during_a_permission_prompt_is_not_the_commands(
    box, agent, monkeypatch
):
    monkeypatch.setattr(files, "CLOCK_SECONDS", 0)
    fields = call("Bash", command="make")
    agent.send("PreToolUse", **fields)
    time.sleep(0.05)
    box.put("a.py", TYPO)
    assert agent.send("PostToolUse", **fields, duration_ms=0).agent == ""


def test_a_hook_that_was_slow_to_start_still_sees_the_commands_edit(box, agent, monkeypatch):
    fields = call("Bash", command="make")
    agent.send("PreToolUse", **fields)
    time.sleep(0.05)
    box.put("a.py", TYPO)
    payload = {"session_id": agent.session, "hook_event_name": "PostToolUse", "duration_ms": 50}
    stdin = json.dumps(payload | fields).encode()
    request = Request([], str(box.root), box.env, stdin, time.monotonic())
    monkeypatch.setattr(files, "CLOCK_SECONDS", 0.3)
    time.sleep(0.5)
    assert "typo" in handle(request).stdout


@pytest.mark.parametrize("known_by", ["SessionEnd", "process id"])
def test_clear_hands_on_the_edits_that_no_gate_has_seen(box, agent, known_by):
    if known_by == "process id":
        box.env["CLAUDE_PID"] = "12345"
    agent.send("SessionStart", source="startup")
    agent.write("seen.py", "print(seen)\n")
    agent.send("Stop")
    agent.write("a.py", TYPO)
    box.agent().write("other.py", "print(others)\n")
    if known_by == "SessionEnd":
        agent.send("SessionEnd", reason="clear")
    successor = replace(agent, session="next")
    successor.send("SessionStart", source="clear")
    assert [line.split(":")[0] for line in successor.send("Stop").agent.split("\n")[1:]] == ["a.py"]


def test_clear_hands_on_the_commits_that_no_gate_has_seen(box, agent):
    box.put("../save.sh", f"echo {github_token()} > k.txt; git add k.txt; git commit -qm x")
    box.git("config", "user.name", "Tests")
    box.git("config", "user.email", "tests@example.com")
    agent.bash("sh ../save.sh; git rm -q k.txt; git commit -qm y", box.env)
    agent.send("SessionEnd", reason="clear")
    successor = replace(agent, session="next")
    successor.send("SessionStart", source="clear")
    assert "k.txt:1:1 github-token" in successor.send("Stop").agent


def test_the_users_commit_between_turns_is_not_a_background_commands(box, agent):
    box.env["CLAUDE_CODE_SESSION_ATTENDED"] = "1"
    start_in_background(agent, run_in_background=True)
    agent.send("Stop", "--background", background_tasks=RUNNING)
    box.commit({"k.txt": github_token()})
    agent.send("UserPromptSubmit", prompt="Go on")
    assert not agent.send("Stop", "--background").blocked


def test_a_push_is_denied_for_a_call_without_its_second_hook(box, agent):
    agent.send("PreToolUse", **call("Bash", command="make"))
    box.put("a.py", TYPO)
    push = call("Bash", command="git push") | {"tool_use_id": "2"}
    assert "typo" in agent.send("PreToolUse", **push).agent


def test_a_command_that_stays_in_the_worktree_that_it_made_is_seen(box, agent):
    command = "git worktree add -q w && cd w && echo 'print(typo)' > a.py"
    agent.send("PreToolUse", **call("Bash", command=command))
    box.run("sh", "-c", command, check=True)
    moved = replace(agent, cwd=box.root / "w")
    assert "typo" in moved.send("PostToolUse", **call("Bash", command=command)).agent
