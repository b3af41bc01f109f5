"""What holds under every host."""

import json

import pytest

from oracles.hosts import registry
from tests.hosts.agents import HOSTS, run_hook, simulate
from tests.sandbox import github_token

TYPO = "print(missing)\n"
LEAK = f'TOKEN = "{github_token()}"\n'


@pytest.fixture(params=HOSTS)
def key(request):
    return request.param


@pytest.fixture
def agent(box, key):
    box.personal("oracle.vulture.enabled = false")
    box.commit({"app.py": "print(old_debt)\n"})
    return simulate(box, key)


def test_a_clean_edit_beside_old_debt_is_silent(agent):
    result = agent.write("app.py", "print(1)\nprint(old_debt)\n") + agent.end_turn()
    assert (result.agent, result.user, result.blocked, result.denied) == ("", "", False, False)


def test_a_secret_is_denied_every_time_unless_git_ignores_its_file(box, agent):
    box.commit({".gitignore": ".env\n"})
    for path in ("new.py", "app.py", "new.py"):
        result = agent.write(path, LEAK)
        assert result.denied
        assert f"{path}:1:" in result.agent
        assert github_token() not in result.agent
    assert box.git("status", "--short") == ""
    result = agent.write(".env", LEAK)
    assert (result.denied, result.agent, result.user) == (False, "", "")


def test_findings_reach_the_model_and_leave_the_tools_result_alone(box, agent, key):
    edited = agent.write("app.py", f"print(old_debt)\n{TYPO}")
    by_shell = agent.bash("echo 'print(absent)' > b.py; false", box.env)
    assert "app.py:2:7 F821" in edited.agent
    assert "b.py:1:7 F821" in by_shell.agent
    assert "old_debt" not in edited.agent
    # Only under Claude Code does a block come beside the result.
    assert key == "claude" or not (edited.blocked or by_shell.blocked)


def test_an_edit_is_formatted(box, agent):
    box.commit({"ruff.toml": "[format]"})
    assert "1\tprint(1)" in agent.write("new.py", "print( 1 )\n").agent
    assert box.read("new.py") == "print(1)\n"


def test_a_line_that_the_user_adds_between_two_edits_is_not_the_agents(box, agent):
    agent.write("new.py", "print(1)\n")
    box.put("new.py", f"print(1)\n{TYPO}")
    assert agent.write("new.py", f"print(2)\n{TYPO}").agent == ""
    assert not agent.end_turn().blocked


def test_the_gate_wakes_once_for_each_finding(box, agent):
    agent.write("a.py", TYPO)
    wake = agent.end_turn()
    assert wake.blocked
    assert "a.py:1:7 F821" in wake.agent

    agent.send("UserPromptSubmit", prompt=wake.agent)
    agent.write("clean.py", "print(1)\n")
    left = agent.end_turn()
    assert not left.blocked
    assert "a.py:1:7 F821" in left.user
    agent.write("b.py", TYPO)
    assert agent.end_turn().blocked


def test_a_wake_that_comes_back_as_a_prompt_grants_no_more_wakes(agent, key):
    wakes = []
    for number in range(4):
        agent.write(f"a{number}.py", TYPO)
        wakes.append(agent.end_turn())
        prefix = "<task-notification>" if key == "claude" else ""
        agent.send("UserPromptSubmit", prompt=prefix + wakes[0].agent)
    assert [wake.blocked for wake in wakes] == [True, True, True, False]
    agent.send("UserPromptSubmit", prompt="Go on.")
    assert agent.end_turn().blocked


def test_the_gate_runs_before_a_push(box, agent):
    agent.write("a.py", TYPO)
    result = agent.bash("git push origin main", box.env)
    assert result.denied
    assert "a.py:1:7 F821" in result.agent


def test_the_next_session_is_briefed_at_its_start(box, agent, key):
    agent.write("a.py", TYPO)
    agent.end_turn()
    assert "a.py" in simulate(box, key).send("SessionStart", source="startup").agent


def test_an_unknown_editing_tool_is_watched_and_named_once(box, agent):
    call = {"tool_name": "rewrite", "tool_input": {"path": "a.py", "content": TYPO}}
    before = agent.send("PreToolUse", **call)
    box.put("a.py", TYPO)
    after = agent.send("PostToolUse", **call)
    assert "this call of rewrite" in before.user
    assert ("F821" in after.agent, after.user) == (True, "")


def test_what_could_not_be_checked_reaches_an_unattended_agent_once(agent):
    assert "event Sunrise" in agent.send("Sunrise").user
    assert "event Sunrise" in agent.end_turn().agent
    assert agent.end_turn().agent == ""


def test_a_call_that_names_no_tool_is_a_notice(agent):
    assert "has no `tool_name`" in agent.send("PreToolUse", toolName="write").user


@pytest.mark.parametrize("payload", [b"", b"{", b"[]", b'{"hook_event_name": 3}'])
def test_a_bad_payload_is_a_notice(box, key, payload):
    reply = run_hook(box, payload, f"--agent={key}")
    assert (reply.status, reply.stderr) == (0, "")
    assert "nothing was checked" in reply.stdout


def test_removing_our_hooks_is_reported(box, agent, key):
    box.oracles("install", f"--agent={key}", "--scope=project", check=True)
    (settings,) = HOSTS[key].caller(box.env).host_settings
    box.commit()
    result = agent.write(settings.project_files[0], "{}\n") + agent.end_turn()
    assert "hook was removed" in result.agent + result.user


def test_an_edit_of_an_ignored_config_is_compared_with_its_earlier_text(box, agent):
    box.commit({".gitignore": "oracles.toml\n"})
    old = "oracle.pii.enabled = false\n"
    box.put("oracles.toml", old)
    result = agent.write("oracles.toml", f"{old}oracle.ruff.enabled = false\n") + agent.end_turn()
    assert "ruff" in result.user
    assert "pii" not in result.user


def test_stats_name_the_agent(box, agent, key):
    agent.write("a.py", LEAK)
    (row,) = json.loads(box.oracles("stats", "--format=json").stdout)["hooks"]
    assert (row["agent"], row["calls"], row["blocked"]) == (key, 1, 1)


@pytest.mark.parametrize("variable", ["CLAUDECODE", "CODEX_THREAD_ID", "COPILOT_CLI", "GEMINI_CLI"])
def test_each_agents_shell_counts_as_an_agents(variable):
    assert registry.caller({variable: "1"}).is_agent
    assert not registry.caller({}).is_agent
