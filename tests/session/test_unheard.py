"""Notices of what was not checked, where no user is there to read them."""

import json

import pytest

from tests.sandbox import BIN


@pytest.fixture
def broken_check(box):
    script = f"[ -e '{box.folder}/fixed' ] || exit 127"
    box.personal(f"[oracle.audit]\ncommand = {json.dumps(['sh', '-c', script])}")
    box.commit()


def next_attended_session(box):
    box.env["CLAUDE_CODE_SESSION_ATTENDED"] = "1"
    return box.agent().send("SessionStart", source="startup").user


def test_a_headless_agent_is_told_once_without_a_block(agent, broken_check):
    agent.write("a.txt", "a")
    first, second = agent.send("Stop"), agent.send("Stop", stop_hook_active=True)
    assert not first.blocked
    assert "audit failed" in first.agent
    assert "audit failed" in first.user
    assert second.agent == ""


def test_an_error_that_never_reads_the_same_does_not_keep_the_agent_going(box, agent):
    box.personal('[oracle.audit]\ncommand = ["sh", "-c", "echo process $$ >&2; exit 127"]')
    box.commit()
    agent.write("a.txt", "a")
    told = [bool(agent.send("Stop", stop_hook_active=True).agent) for _ in range(4)]
    assert told == [True, True, True, False]
    agent.send("UserPromptSubmit", prompt="Go on")
    assert "audit" in agent.send("Stop").agent


@pytest.mark.parametrize("through_shell", [True, False])
def test_a_headless_agent_is_told_of_a_file_that_was_too_large(box, agent, through_shell):
    box.commit()
    if through_shell:
        agent.bash("seq 500000 > big.py", box.env)
    else:
        agent.write("big.py", "a = 1\n" * 500_000)
    assert "big.py" in agent.send("Stop").agent


def test_it_is_told_after_a_wake_too(agent, broken_check):
    agent.write("a.py", "print(typo)\n")
    assert agent.send("Stop").blocked
    assert "audit failed" in agent.send("Stop", stop_hook_active=True).agent


def test_check_and_the_next_attended_session_each_show_it_once(box, agent, broken_check):
    agent.write("a.txt", "a")
    agent.send("Stop")
    box.commit()
    assert "audit" not in box.oracles("check", env={"CLAUDECODE": "1"}).stderr
    assert ["audit failed" in box.oracles("check").stderr for _ in "12"] == [True, False]
    assert ["audit failed" in next_attended_session(box) for _ in "12"] == [True, False]


def test_nothing_is_kept_once_a_later_gate_has_run_the_check(box, agent, broken_check):
    agent.write("a.txt", "a")
    agent.send("Stop")
    box.put("../fixed", "")
    agent.send("Stop")
    assert next_attended_session(box) == ""


@pytest.mark.parametrize("stops", [True, False])
def test_a_session_that_ends_in_the_middle_of_a_turn_leaves_a_notice(box, agent, stops):
    agent.write("a.txt", "a")
    if stops:
        agent.send("Stop")
    agent.send("SessionEnd", reason="other")
    assert ("were never checked" in next_attended_session(box)) is not stops


def test_an_attended_agent_is_woken_once_for_a_skip_that_it_can_fix(box, agent):
    box.env["CLAUDE_CODE_SESSION_ATTENDED"] = "1"
    box.commit({"package.json": '{"devDependencies": {"typescript": "5"}}', "tsconfig.json": "{}"})
    results = []
    for number in range(2):
        agent.write("a.ts", f"export const a = {number};\n")
        results.append(agent.send("Stop", "--background"))
    assert [result.blocked for result in results] == [True, False]
    assert "npm" in results[0].agent


def test_the_user_is_told_once_that_install_would_widen_old_settings(box):
    hook = {"type": "command", "command": str(BIN / "oracles-hook")}
    settings = {"hooks": {"PreToolUse": [{"matcher": "Edit|Write|Bash", "hooks": [hook]}]}}
    box.put(box.home / ".claude/settings.json", json.dumps(settings))
    assert ["`oracles install`" in next_attended_session(box) for _ in "12"] == [True, False]
