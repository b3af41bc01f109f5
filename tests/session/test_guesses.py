from dataclasses import replace

import pytest

from tests.remotes import add_remote
from tests.sandbox import github_token

VALUE = github_token()[4:28]
PASSWORD = f'DB_PASSWORD = "{VALUE}"\n'
LOG = "import logging\n\n\ndef greet(user):\n    logging.info(user.email)\n"
BAD_IMPORT = "from shop import missing\n\nprint(missing)\n"


@pytest.fixture(autouse=True)
def project(box):
    box.commit({"shop.py": "A = 1\n"})


def test_a_guessed_secret_is_denied_once_and_then_shown_once_without_its_value(box, agent):
    first, second = agent.write("settings.py", PASSWORD), agent.write("settings.py", PASSWORD)
    assert first.denied
    assert "try it again" in first.agent
    assert (second.denied, second.blocked, second.agent) == (False, False, "")
    stop = agent.end_turn()
    assert not stop.blocked
    assert "settings.py:1" in stop.user
    assert VALUE not in first.agent + stop.user
    assert not agent.end_turn().user
    assert box.check()["status"] == 1


def test_another_value_another_file_and_another_session_are_each_denied(box, agent):
    assert agent.write("settings.py", PASSWORD).denied
    assert agent.write("settings.py", PASSWORD.replace(VALUE, VALUE[::-1])).denied
    assert agent.write("other.py", PASSWORD).denied
    assert box.agent().write("settings.py", PASSWORD).denied


def test_a_token_is_denied_every_time_and_alone_once_the_guess_beside_it_is_heard(agent):
    text = f'{PASSWORD}KEY = "{github_token(1)}"\n'
    assert "settings.py:1" in agent.write("settings.py", text).agent
    again = agent.write("settings.py", text)
    assert again.denied
    assert "settings.py:1" not in again.agent
    assert "try it again" not in again.agent


def test_a_guess_that_the_user_set_to_block_does_not_give_way(box, agent):
    box.commit({"oracles.toml": '[oracle.secrets]\nseverity = "block"\n'})
    assert all(agent.write("settings.py", PASSWORD).denied for _ in range(2))
    box.put("settings.py", PASSWORD)
    assert all(agent.bash("git add . && git commit -m x", box.env).denied for _ in range(2))


def test_a_guess_is_not_denied_where_nothing_can_be_remembered(box, agent):
    box.put(box.home / ".local/state/oracles", "a file")
    result = agent.write("settings.py", PASSWORD)
    assert (result.denied, result.blocked) == (False, True)


def test_a_denied_guess_passes_through_the_shell_a_commit_and_a_push(box, agent):
    add_remote(box)
    assert agent.write("settings.py", PASSWORD).denied
    assert not agent.bash(f"printf '{PASSWORD}' > settings.py", box.env).blocked
    commit = "git add . && git -c user.name=a -c user.email=a@example.com commit -m x"
    for command in (commit, "git push"):
        result = agent.bash(command, box.env)
        assert not result.denied
        assert "settings.py:1" in result.user
    assert not agent.end_turn().blocked


def test_a_denied_write_does_not_excuse_a_commit_of_the_file_that_it_copied(box, agent):
    box.put("local.py", PASSWORD)
    assert agent.write("settings.py", PASSWORD).denied
    assert agent.bash("git add . && git commit -m x", box.env).denied


@pytest.mark.parametrize(
    "command",
    [
        "true",
        "sed -i '1i import os' a.py",
        "sed -i s/logging.info/logging.warning/ a.py",
        "mv a.py b.py",
    ],
)
def test_a_guess_left_after_its_edit_does_not_wake_wherever_its_line_goes(box, agent, command):
    assert agent.write("a.py", LOG).blocked
    assert not agent.bash(command, box.env).blocked
    stop = agent.end_turn()
    assert not stop.blocked
    assert "written to a log" in stop.user


def test_a_guess_that_comes_back_is_advice_and_one_on_another_line_blocks(agent):
    agent.write("a.py", LOG)
    agent.write("a.py", "")
    again = agent.write("a.py", LOG)
    assert not again.blocked
    assert "(advice)" in again.agent
    assert agent.write("a.py", f"{LOG}    logging.error(user.email)\n").blocked


def test_each_suppression_on_a_line_of_its_own_blocks_once(agent):
    assert agent.write("a.ts", "// @ts-ignore\na();\n").blocked
    assert agent.write("a.ts", "// @ts-ignore\na();\n// @ts-ignore\nb();\n").blocked
    stop = agent.end_turn()
    assert not stop.blocked
    assert stop.user.count("a.ts:3") == 1


def test_a_guess_that_a_subagent_heard_does_not_wake_the_main_agent(agent):
    assert replace(agent, subagent="helper").write("a.py", LOG).blocked
    assert not agent.end_turn().blocked


def test_a_guess_first_seen_at_stop_wakes_once_and_is_left_out_of_later_wakes(box, agent):
    add_remote(box)
    agent.write("a.py", BAD_IMPORT)
    assert "a.py:1" in agent.end_turn().agent
    assert "a.py:1" in agent.end_turn().user
    assert not agent.bash("git push", box.env).denied
    agent.write("b.json", "{")
    stop = agent.end_turn()
    assert "b.json" in stop.agent
    assert "a.py" not in stop.agent


def test_a_guess_that_denied_a_push_does_not_wake(box, agent):
    add_remote(box)
    agent.write("a.py", BAD_IMPORT)
    assert agent.bash("git push", box.env).denied
    assert not agent.end_turn().blocked


def test_the_user_of_an_interactive_session_need_not_wait_for_the_gate(box, agent):
    box.env["CLAUDE_CODE_SESSION_ATTENDED"] = "1"
    agent.write("a.py", LOG)
    assert "a.py:5" in agent.end_turn().user
    assert not agent.send("Stop", "--background").blocked
    assert not agent.end_turn().user
