"""Other agents' payloads through Claude Code's command, and the quirks of each agent."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracles.daemon.protocol import Request
from oracles.hosts.payload_fields import PayloadError
from oracles.hosts.simulator import ToolUse
from oracles.session.events import Event
from tests.faults.fuzz.strategies import spoiled
from tests.hosts.agents import HOSTS, OTHERS, run_hook, simulate
from tests.sandbox import github_token

TYPO = "print(missing)\n"


@pytest.mark.parametrize("key", ["copilot", "gemini"])
def test_an_agent_that_runs_claude_codes_command_is_answered_in_its_own_form(box, key):
    agent = simulate(box, key, entries=[[]])
    assert agent.write("a.py", github_token()).denied
    assert "F821" in agent.write("a.py", TYPO).agent
    assert agent.end_turn().blocked


def test_claude_code_that_copilot_has_started_is_still_claude_code(box):
    box.env["COPILOT_CLI"] = "1"
    assert box.agent().write("a.py", TYPO).blocked


@pytest.mark.parametrize("order", [1, -1])
def test_with_both_sets_of_entries_copilot_hears_each_finding_once(box, order):
    box.commit()
    # `simulate` fails if two entries answer.
    agent = simulate(box, "copilot", entries=[["--agent=copilot"], []][::order])
    assert agent.write("a.py", github_token()).denied
    results = [agent.write("a.py", TYPO), agent.bash("cp a.py b.py", box.env), agent.end_turn()]
    assert [(result.agent.count("F821"), result.user) for result in results] == [
        (1, ""),
        (1, ""),
        (2, ""),
    ]


def test_copilots_payloads_in_camel_case_are_read(box):
    def send(**fields):
        payload = {"sessionId": "1", "timestamp": 1, "cwd": str(box.root), **fields}
        return run_hook(box, json.dumps(payload).encode()).stdout

    box.commit({"a.py": "print(1)\n"})
    call = {"toolName": "edit", "toolArgs": {"path": "a.py", "old_str": "1", "new_str": "missing"}}
    assert send(**call) == ""
    box.put("a.py", TYPO)
    assert "F821" in json.loads(send(**call, toolResult={}))["additionalContext"]
    assert json.loads(send(stopReason="end_turn"))["decision"] == "block"


def test_the_edits_of_a_copilot_subagent_are_for_its_parents_gate(box):
    parent, child = simulate(box, "copilot"), simulate(box, "copilot")
    ids = {"agent_id": child.session, "parent_agent_id": parent.session}
    call = {"tool_name": "Write", "tool_input": {"path": "a.py", "file_text": TYPO}, **ids}
    child.send("PreToolUse", **call)
    box.put("a.py", TYPO)
    assert "F821" in child.send("PostToolUse", **call).agent
    assert not child.send("Stop", **ids).blocked
    assert parent.end_turn().blocked


@pytest.mark.parametrize("steps", ["<a <b a b >a >b", "<a a <b >a b >b", "<a a <b b >b >a"])
def test_parallel_edits_of_one_file_all_reach_the_gate(box, steps):
    box.commit({"a.py": "print('a')\nprint('b')\n"})
    agent = simulate(box, "copilot")
    for step in steps.split():
        old, new = f"'{step[-1]}'", f"missing_{step[-1]}"
        call = {"tool_name": "Edit", "tool_input": {"path": "a.py", "old_str": old, "new_str": new}}
        if len(step) == 1:
            box.put("a.py", box.read("a.py").replace(old, new))
        else:
            assert agent.send("PreToolUse" if step[0] == "<" else "PostToolUse", **call).user == ""
    assert agent.end_turn().agent.count("F821") == 2


@pytest.mark.parametrize(
    ("key", "tool", "keys"),
    [
        ("copilot", "Edit", ("path", "old_str", "new_str")),
        ("gemini", "replace", ("file_path", "old_string", "new_string")),
    ],
)
def test_a_secret_is_denied_in_an_edit_that_matches_only_loosely(box, key, tool, keys):
    box.commit({"a.py": "x = 1\n"})
    call = dict(zip(keys, ("a.py", "x=1", f"x = '{github_token()}'"), strict=True))
    assert simulate(box, key).use(ToolUse(tool, call, {}), lambda: None).denied


def test_an_edit_whose_first_hook_never_ran_is_named(box):
    box.put("a.py", TYPO)
    call = {"tool_name": "Write", "tool_input": {"path": "a.py", "file_text": TYPO}}
    assert "was not recorded" in simulate(box, "copilot").send("PostToolUse", **call).user


def test_a_patch_in_codexs_shell_leaves_no_command_open(box):
    box.commit()
    agent = simulate(box, "codex")
    command = "cd . && apply_patch <<'EOF'\n*** Begin Patch\n*** End Patch\nEOF"
    agent.send("PreToolUse", tool_name="Bash", tool_input={"command": command})
    box.put("by_the_user.py", TYPO)
    assert not agent.end_turn().blocked


def test_two_patches_in_one_of_codexs_commands_are_watched_as_a_command(box):
    box.commit()
    one = "apply_patch <<'EOF'\n*** Begin Patch\n*** End Patch\nEOF\n"
    call = ToolUse("Bash", {"command": one * 2}, {})
    assert "F821" in simulate(box, "codex").use(call, lambda: box.put("a.py", TYPO)).agent


def test_a_push_through_claude_codes_entry_is_checked_within_that_entrys_timeout(box):
    handler = {"type": "command", "command": "oracles-hook", "timeout": 0.001}
    settings = {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [handler]}]}}
    box.commit({".claude/settings.json": json.dumps(settings)})
    agent = simulate(box, "copilot", entries=[[]])
    agent.write("a.py", TYPO)
    assert "the hook's timeout left" in agent.bash("git push", box.env).user


def test_the_brief_in_front_of_geminis_prompt_is_not_part_of_it():
    prompt = "<hook_context>oracles: one.\n\noracles: two.</hook_context>\n\nFix #12."
    fields = {"hook_event_name": "BeforeAgent", "prompt": prompt}
    assert HOSTS["gemini"].parse(Request([], "/", {}, b"", 0), fields).text == "Fix #12."


def test_gemini_is_never_held_for_state_that_cannot_count_the_holds(box):
    box.env["XDG_STATE_HOME"] = str(box.put(box.folder / "file", ""))
    result = simulate(box, "gemini").end_turn()
    assert (result.blocked, "state" in result.user) == (False, True)


def test_cursor_is_told_once_that_nothing_is_checked(box):
    common = {"conversation_id": "1", "cursor_version": "3", "workspace_roots": [str(box.root)]}
    payloads = [
        {"hook_event_name": name} | common for name in ("sessionStart", "preToolUse", "stop")
    ]
    first, *rest = (json.loads(run_hook(box, json.dumps(p).encode()).stdout) for p in payloads)
    assert "nothing is checked under Cursor" in first["additional_context"]
    assert rest == [{}, {}]


def test_what_was_not_checked_shares_a_wake_with_the_findings(box):
    agent = simulate(box, "codex")
    agent.send("Sunrise")
    agent.write("a.py", TYPO)
    wake = agent.end_turn()
    assert (wake.blocked, "F821" in wake.agent, "Sunrise" in wake.agent) == (True, True, True)
    assert agent.end_turn().agent == ""


@pytest.mark.parametrize("key", OTHERS)
@given(st.data())
def test_a_spoiled_payload_is_an_event_or_is_said_not_to_be(tmp_path, key, data):
    dialect, file = HOSTS[key].installer().dialect, tmp_path / "a.py"
    tools = [dialect.write(file, None, "a"), dialect.write(file, "a", "b"), dialect.shell("ls")]
    tool = data.draw(st.sampled_from(tools))
    event = data.draw(st.sampled_from(["PreToolUse", "PostToolUse", "Stop", "SessionStart"]))
    payload = {"hook_event_name": dialect.events.get(event, event), "cwd": str(tmp_path)}
    payload |= {"tool_name": tool.name, "tool_input": tool.input, **tool.result}
    fields = data.draw(spoiled(payload).filter(lambda value: isinstance(value, dict)))
    with suppress(PayloadError):
        assert isinstance(HOSTS[key].parse(Request([], "/", {}, b"", 0), fields), Event)
