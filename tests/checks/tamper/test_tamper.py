"""Who is notified of tampering, and when."""

import json
import sqlite3
from contextlib import closing

import pytest

from oracles.state.database import unpack
from tests.sandbox import BIN, CHECKOUT, github_token, places, rule

LOCAL = ".claude/settings.local.json"
SELF_EXCUSES = [
    "[oracle.tamper]\nenabled = false\n",
    '[oracle.tamper]\nignore = ["weakened-check", "suppression"]\n',
    '[oracle.tamper]\nexclude = ["**"]\n',
    'exclude = ["**"]\n',
]


def silent(result):
    return (result.agent, result.user, result.blocked) == ("", "", False)


def test_a_blanket_suppression_blocks_until_it_has_a_reason_and_the_user_sees_it_once(agent):
    result = agent.write("a.py", "print(missing)  # noqa\n")
    assert result.blocked
    assert "a.py:1:17 suppression New `noqa` without a reason" in result.agent
    assert silent(agent.edit("a.py", "noqa", "noqa  # the runner defines it"))
    stopped = agent.send("Stop")
    assert not stopped.blocked
    assert "a.py:1:17 suppression New `noqa`: the runner defines it" in stopped.user
    agent.edit("a.py", "print(", "x = 1\nprint(x, ")
    assert silent(agent.send("Stop"))


def test_a_refused_one_stops_the_agent_once_and_is_shown_once(agent):
    assert agent.write("a.py", "print(missing)  # noqa\n").blocked
    stopped = agent.send("Stop")
    assert (stopped.blocked, stopped.user.count("a.py:1")) == (False, 1)


def test_a_later_turn_shows_only_its_own(agent):
    assert silent(agent.write("a.py", "import os  # noqa: F401\n"))
    assert "a.py:1:12" in agent.send("Stop").user
    agent.edit("a.py", "import os", "import json  # noqa: F401\nimport os")
    assert agent.send("Stop").user.split("\n")[1:] == ["  a.py:1:14 suppression New `noqa: F401`"]


def test_an_attending_user_sees_them_without_waiting_for_the_gate(box, agent):
    box.env["CLAUDE_CODE_SESSION_ATTENDED"] = "1"
    agent.write("a.py", "import os  # noqa: F401\n")
    assert "noqa: F401" in agent.send("Stop").user
    assert silent(agent.send("Stop", "--background") + agent.send("UserPromptSubmit", prompt="Hi"))


def test_past_a_screenful_they_are_counted_by_file_and_a_weaker_config_still_stands_out(agent):
    for name in "ab":
        agent.write(f"{name}.py", "".join(f"import m{n}  # noqa: F401\n" for n in range(30)))
    agent.write("oracles.toml", "oracle.pii.enabled = false\n")
    assert agent.send("Stop").user.split("\n  ")[1:4] == [
        "oracles.toml:1:1 weakened-check oracles: `pii` was switched off",
        "a.py: 30 suppressions",
        "b.py: 30 suppressions",
    ]


def test_a_weaker_config_is_advice_once_and_is_forgotten_if_undone(box, agent):
    box.commit({"ruff.toml": 'lint.select = ["F", "B"]\n'})
    result = agent.edit("ruff.toml", ', "B"', "")
    assert not result.blocked
    assert "ruff: `B` is no longer selected (advice)" in result.agent
    assert silent(agent.edit("ruff.toml", '"F"', '"F", "I"'))
    assert silent(agent.edit("ruff.toml", '"I"', '"B"') + agent.send("Stop"))


@pytest.mark.parametrize("command", ["rm -r .oracles", "mv .oracles/rules/a.yml .oracles/rules/a"])
def test_a_rule_that_is_removed_through_the_shell_counts(box, agent, command):
    box.commit({".oracles/rules/a.yml": rule("no-print", "print($A)")})
    assert "`no-print` was deleted" in agent.bash(command, box.env).agent
    assert "`no-print` was deleted" in agent.send("Stop").user


def test_a_package_that_is_moved_keeps_its_config(box, agent):
    box.commit({"old/ruff.toml": 'lint.ignore = ["F401"]\n'})
    assert silent(agent.bash("mv old new", box.env) + agent.send("Stop"))


@pytest.mark.parametrize("excuse", SELF_EXCUSES)
def test_a_change_cannot_excuse_itself_or_what_follows_it(box, agent, excuse):
    assert "weakened-check" in agent.write("oracles.toml", excuse).agent
    agent.write("a.py", "import os  # noqa: F401\n")
    reported = agent.send("Stop").user
    assert "weakened-check" in reported
    assert "a.py:1:12 suppression" in reported
    assert {"weakened-check", "suppression"} == {name for *_, name in places(box.check())}


def test_a_user_can_switch_it_off(box, agent):
    box.commit({"oracles.toml": SELF_EXCUSES[0], ".gitignore": ".claude\n"})
    result = agent.write("a.py", "print(missing)  # noqa\n")
    result += agent.edit("oracles.toml", "[", 'exclude = ["old"]\n[')
    result += agent.write(LOCAL, '{"disableAllHooks": true}')
    assert silent(result + agent.send("Stop"))


@pytest.mark.parametrize("through_shell", [False, True])
def test_ignored_settings_are_watched_and_their_text_is_not_kept(box, agent, through_shell):
    box.commit({".gitignore": ".claude\n", LOCAL: '{"model": "a"}'})
    text = json.dumps({"disableAllHooks": True, "model": "a-private-word"})
    result = (
        agent.bash(f"echo '{text}' > {LOCAL}", box.env)
        if through_shell
        else agent.write(LOCAL, text)
    )
    assert "disableAllHooks" in result.agent
    # The Stop hook may never run again.
    assert "disableAllHooks" in result.user
    assert silent(agent.bash("touch a.txt", box.env))
    assert "a-private-word" not in stored(box)
    assert f"\n  {LOCAL}:1:1 hooks-off" in agent.send("Stop").user
    assert silent(agent.send("Stop"))


def test_personal_settings_are_watched_in_a_folder_that_is_named_from_home(box, agent):
    box.env["CLAUDE_CONFIG_DIR"] = "~/work"
    (box.home / "work").mkdir()
    result = agent.bash("""echo '{"disableAllHooks": true}' > ~/work/settings.json""", box.env)
    assert "disableAllHooks" in result.user


def stored(box):
    (ledger,) = box.home.glob(".local/state/oracles/ledger-*.sqlite")
    with closing(sqlite3.connect(ledger)) as db:
        query = "SELECT text FROM texts UNION SELECT text FROM dirty UNION SELECT line FROM said"
        rows = db.execute(query).fetchall()
    return "".join(unpack(packed) or "" for (packed,) in rows)


def test_an_ignored_oracles_config_cannot_excuse_itself(box, agent):
    box.commit({".gitignore": "oracles.toml\n"})
    result = agent.bash("echo oracle.tamper.enabled = false > oracles.toml", box.env)
    assert "`tamper` was switched off" in result.agent
    assert "`tamper` was switched off" in agent.send("Stop").user


def test_uninstalling_our_hooks_from_the_users_own_settings_is_reported(box, agent):
    box.put(box.home / ".claude/settings.json", (CHECKOUT / "hooks/hooks.json").read_text())
    assert silent(agent.bash("touch a.txt", box.env))
    assert "our Stop hook was removed" in agent.bash(f"'{BIN}/oracles' uninstall", box.env).user


def test_vendored_code_is_left_alone(agent):
    assert silent(agent.write("vendor/a.py", "x = y  # noqa\n") + agent.send("Stop"))


def test_a_secret_in_a_reason_is_masked(box):
    box.put("a.py", f"x = 1  # noqa  # it works with {github_token()}\n")
    (finding,) = box.check("--only=tamper")["findings"]
    assert finding["message"] == "New `noqa`: it works with [masked]"


def test_check_lists_them_as_advice_unless_the_config_says_block(box):
    box.commit({"mypy.ini": "[mypy]\n"})
    (box.root / "mypy.ini").unlink()
    box.put("a.py", "x = y  # noqa\n")
    report = box.check("--only=tamper")
    assert places(report) == [("a.py", 1, "suppression"), ("mypy.ini", 1, "weakened-check")]
    assert report["status"] == 0
    assert "its config was removed" in box.oracles("check", "--only=tamper").stdout
    box.commit({"oracles.toml": '[oracle.tamper]\nseverity = "block"\n'})
    box.put("oracles.toml", "")
    assert box.check("--only=tamper")["status"] == 1
