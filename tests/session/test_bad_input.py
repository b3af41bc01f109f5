"""Whatever goes wrong, the agent's work goes on and the user is notified once."""

import json
import os

import pytest

from oracles.session import dispatch, events
from oracles.system.files import SIZE_LIMIT
from tests.sandbox import eventually, github_token, is_alive, rule


def written(agent, path):
    call = {"file_path": str(agent.cwd / path), "content": ""}
    return agent.send(
        "PostToolUse", tool_name="Write", tool_input=call, tool_response={"type": "create"}
    )


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        (b"", "is empty"),
        (b'{"hook_event_name": "PostTo', "is not complete JSON"),
        (b"\xff\xfe\x00", "is not complete JSON"),
        (b"[1]", "names no event"),
        (b'{"hook_event_name": "Sunrise"}', "event Sunrise"),
        (b'{"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": 3}', "`file_path`"),
    ],
)
def test_a_bad_payload_is_one_notice(agent, payload, cause):
    result = agent.send_bytes(payload)
    assert (result.agent, result.blocked, result.denied) == ("", False, False)
    assert cause in result.user
    assert "\n" not in result.user


def test_a_tool_that_writes_no_file_is_none_of_our_business(agent):
    result = agent.send("PostToolUse", tool_name="Read", tool_input={"file_path": "a.py"})
    assert (result.agent, result.user) == ("", "")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda file: None, "it is no longer there"),
        (lambda file: file.write_bytes(b"\x7fELF\0\0\1\0\xff"), "it is binary"),
        (lambda file: file.write_bytes(b"#" * (SIZE_LIMIT + 1)), "it is over the limit of 2 MB"),
        (os.mkfifo, "it is not a regular file"),
        (lambda file: file.symlink_to(file), "it cannot be read"),
    ],
)
def test_a_file_that_cannot_be_checked_is_reported_once_with_the_reason(box, agent, make, cause):
    make(box.root / "a.py")
    result = written(agent, "a.py")
    assert result.agent == ""
    assert f"skipped: a.py: {cause}" in result.user
    assert "\n" not in result.user
    assert written(agent, "a.py").user == ""


def test_a_file_that_is_not_utf8_is_checked_and_not_harmed(box, agent):
    data = "x = { 'é':missing }\n".encode("latin-1")
    box.put("ruff.toml", "[format]")
    box.put("a.py", data)
    result = written(agent, "a.py")
    assert "Undefined name `missing`" in result.agent
    assert (
        result.user == "oracles: a.py is not UTF-8; it was read as latin-1 and is not reformatted"
    )
    assert (box.root / "a.py").read_bytes() == data


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo 'out of cheese' >&2; exit 3", "exit status 3: out of cheese"),
        ("kill -SEGV $$", "signal 11"),
        ("echo 'not JSON'", "ruff printed something unexpected"),
        ("echo '[{}]'", "ruff printed something unexpected"),
        ("exit 1", "ruff printed something unexpected"),
    ],
)
def test_a_crashing_tool_is_a_notice_and_the_others_still_run(box, agent, script, cause):
    box.program(".venv/bin/ruff", script)
    result = agent.write("a.py", "breakpoint()\n")
    assert "no-breakpoint" in result.agent
    assert "ruff" not in result.agent
    assert cause in result.user
    assert agent.write("b.py", "x = 1\n").user == ""


def test_a_hanging_tool_is_ended_at_the_budget_and_the_others_still_run(box, agent):
    box.env["ORACLES_BUDGET_MS"] = "3000"
    box.put("ruff.toml", "[format]")
    box.program(".venv/bin/ruff", f"sleep 600 & echo $! >> '{box.folder}/pids'; wait")

    result = agent.write("a.py", "breakpoint( )\n")

    assert "no-breakpoint" in result.agent
    assert "ruff-format, ruff skipped: no answer within the edit budget of 3000 ms" in result.user
    assert box.read("a.py") == "breakpoint( )\n"
    assert eventually(lambda: not any(map(is_alive, (box.folder / "pids").read_text().split())))


def test_an_oracle_that_is_always_late_is_not_waited_for_until_it_is_in_time(box, agent):
    box.env["ORACLES_BUDGET_MS"] = "1500"
    box.personal("oracle.rules.enabled = false")
    box.program(".venv/bin/ruff", f"echo $$ > '{box.folder}/pid'; exec sleep 600")
    for number in range(3):
        agent.write("a.py", f"x = {number}\n")
        assert eventually(lambda: not is_alive(int((box.folder / "pid").read_text())))

    released = box.folder / "released"
    box.program(
        ".venv/bin/ruff", f"until [ -e {released} ]; do sleep 0.01; done; echo >> {released}"
    )
    agent.write("a.py", "x = 4\n")
    released.touch()
    # Had the hook waited for it, it would have been ended by now.
    assert eventually(released.read_text, seconds=10)

    (box.root / ".venv/bin/ruff").unlink()
    names = (f"print(missing_{number})\n" for number in range(10**6))
    assert eventually(lambda: "F821" in agent.write("a.py", next(names)).agent)


@pytest.mark.parametrize("script", ["true", "echo 'Welcome to the wrapper script'"])
def test_a_formatter_that_prints_something_else_never_overwrites_the_file(box, agent, script):
    box.put("ruff.toml", "[format]")
    box.program(".venv/bin/ruff", f'if [ "$1" = format ]; then {script}; else echo "[]"; fi')
    result = agent.write("a.py", "x = 1\n")
    assert box.read("a.py") == "x = 1\n"
    assert "ruff-format failed" in result.user


def test_a_broken_config_leaves_the_checks_on(box, agent):
    box.put("oracles.toml", "[edit\n")
    result = agent.write("a.py", "print(missing)\n")
    assert "F821" in result.agent
    assert result.user.startswith("oracles: oracles.toml: not valid TOML")
    assert "\n" not in result.user


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ("id: [", "not valid YAML on line 1"),
        ("language: python", "needs an `id`"),
        ("id: odd\nlanguage: python\nrule: {kind: nope}", "Kind `nope` is invalid"),
        ("id: odd\nlanguage: klingon\nrule: {kind: call}", "`odd` is broken"),
        (rule("odd", "f()", extra="files: ['[']"), "`odd` is broken"),
        (rule("good", "g()"), "already used in .oracles/rules/a.yml"),
    ],
)
def test_a_broken_rule_is_named_and_the_others_still_run(box, agent, broken, cause):
    box.put(".oracles/rules/a.yml", rule("good", "print($A)"))
    box.put(".oracles/rules/b.yml", broken)
    result = agent.write("a.py", "print(1)\n")
    assert "good matched" in result.agent
    assert "rules failed: .oracles/rules/b.yml: " in result.user
    assert cause in result.user


def test_an_internal_error_is_a_notice_and_a_log_entry_without_the_text(box, agent, monkeypatch):
    def faulty(event, call):
        raise KeyError(github_token())

    monkeypatch.setitem(dispatch._HANDLERS, events.AfterWrite, faulty)
    result = agent.write("a.py", "x = 1\n")
    log = (box.home / ".local/state/oracles/faults.log").read_text()
    assert not result.blocked
    assert "a fault in oracles itself (KeyError)" in result.user
    assert "in faulty" in log
    assert github_token() not in log + result.user


def test_half_a_surrogate_pair_is_only_text(box, agent):
    call = {"file_path": str(box.root / "a.py"), "content": f"'\ud83d {github_token()}'"}
    payload = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": call}
    assert agent.send_bytes(json.dumps(payload).encode()).denied
