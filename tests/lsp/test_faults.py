"""A user-defined server, and one that misbehaves."""

import json
import sys
from pathlib import Path

import pytest

from oracles.lsp import pool
from tests.sandbox import eventually, is_alive


def table(mode):
    command = json.dumps([sys.executable, str(Path(__file__).with_name("fake_server.py")), mode])
    return f'[lsp.fake]\ncommand = {command}\nextensions = ["fake"]\n'


def pids(box):
    slots = [slot for slot in pool.slots() if slot.launch.root.is_relative_to(box.folder)]
    return [slot.server.connection.pid for slot in slots if slot.server]


@pytest.mark.parametrize("mode", ["works", "floods", "pushes", "pushes-late"])
def test_one_table_adds_a_server_whose_new_errors_block(box, agent, mode):
    box.personal(table(mode))
    box.commit({"a.fake": "BAD old\nfine\n"})
    result = agent.edit("a.fake", "fine", "BAD new")
    assert (result.agent.splitlines()[1:], result.user) == (["a.fake:2:1 fake BAD new"], "")
    assert agent.edit("a.fake", "BAD new", "fine").agent == ""


@pytest.mark.parametrize(
    ("mode", "cause"),
    [
        ("hangs", "no answer within the edit budget"),
        ("crashes", "fake does not work (it ended with status 1: out of cheese)"),
        ("garbage", "not the language server protocol"),
        ("nonsense", "not the language server protocol"),
        ("degraded", "fake is degraded (no workspace)"),
    ],
)
def test_a_bad_server_costs_one_notice_and_no_finding(box, agent, mode, cause):
    box.personal(table(mode))
    box.env["ORACLES_BUDGET_MS"] = "5500" if mode == "hangs" else "60000"
    result = agent.write("a.fake", "BAD\n")
    box.env["ORACLES_BUDGET_MS"] = "300" if mode == "hangs" else "60000"
    result += agent.write("b.fake", "BAD\n")
    assert result.agent == ""
    assert cause in result.user
    assert len(result.user.splitlines()) == 1 + (mode == "hangs")  # It names the budget.


def test_a_pyright_that_waits_for_its_settings_answers(box, agent):
    """Version 1.1.401 does."""
    box.personal(table("waits").replace("lsp.fake", "lsp.pyright"))
    box.env["ORACLES_BUDGET_MS"] = "20000"
    assert agent.write("a.fake", "BAD\n").blocked


def test_a_server_that_died_is_started_again_after_a_pause(box, agent):
    box.personal(table("works"))
    agent.write("a.fake", "fine\n")
    (old,) = pids(box)
    box.run("kill", "-9", old)
    assert eventually(lambda: "does not work" in agent.write("a.fake", "fine\n").user)
    assert pids(box) == []
    assert eventually(lambda: agent.write("a.fake", "fine\n") and pids(box))
    assert agent.write("a.fake", "BAD\n").blocked


def test_agent_sessions_share_a_server_which_leaves_when_idle(box, monkeypatch):
    box.personal(table("works"))
    for agent in (box.agent(), box.agent()):
        agent.write("a.fake", "fine\n")
    (pid,) = pids(box)
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0)
    pool.tidy()
    assert not is_alive(pid)


def test_tidying_up_loses_no_server_that_was_started_meanwhile(box, agent, monkeypatch):
    box.personal(table("works"))
    agent.write("a.fake", "fine\n")
    listed = [slot for slot in pool.slots() if slot.launch.root == box.root]
    pool.stop_all(under=box.root)
    agent.write("b.fake", "fine\n")
    (successor,) = [slot for slot in pool.slots() if slot.launch.root == box.root]
    with monkeypatch.context() as patch:
        patch.setattr(pool, "IDLE_SECONDS", 0)
        patch.setattr(pool, "slots", lambda: listed)
        pool.tidy()
    assert successor in pool.slots()


@pytest.mark.parametrize("cap", ["count", "setting", "container"])
def test_the_least_recently_used_server_makes_room(box, agent, monkeypatch, cap):
    if cap == "count":
        monkeypatch.setattr(pool, "MOST_SERVERS", 1)
    if cap == "container":
        monkeypatch.setattr(pool, "_CONTAINER_LIMITS", [box.put(box.folder / "max", "2000000\n")])
    box.personal(("server_memory_mb = 1\n" if cap == "setting" else "") + table("works"))
    box.git("init", "--quiet", box.folder / "other")
    agent.write("a.fake", "fine\n")
    (first,) = pids(box)
    agent.write("../other/a.fake", "fine\n")
    pool.tidy()
    assert not is_alive(first)
    assert len(pids(box)) == 1


def test_a_projects_server_needs_trust(box, agent):
    box.commit({"oracles.toml": table("works")})
    assert agent.write("a.fake", "BAD\n").user.count("oracles trust") == 1
    assert pids(box) == []
    box.trust()
    assert agent.write("b.fake", "BAD\n").blocked


def test_no_server_outlives_check_or_a_daemon_that_is_killed(box):
    box.personal(table("works").replace('"works"', f'"works", "{box.folder}"'))
    box.put("a.fake", "BAD\n")

    def running():
        return [
            row
            for row in box.run("ps", "-Aww", "-o", "args=").stdout.split("\n")
            if f"works {box.folder}" in row
        ]

    assert box.check()["status"] == 1
    assert eventually(lambda: not running())
    daemon = box.oracles("daemon", "start").stdout.split("pid ")[1].strip(").\n")
    assert box.hooked_agent().write("b.fake", "BAD\n").blocked
    assert running()
    box.run("kill", "-9", daemon)
    assert eventually(lambda: not running())


def test_a_server_whose_cache_folder_cannot_be_made_says_so(box, agent):
    box.personal(table("works") + 'env = { BUILD = "{cache}" }\n')
    box.env["XDG_CACHE_HOME"] = str(box.put(box.folder / "a file", ""))

    assert "a file/oracles cannot be used" in agent.write("a.fake", "BAD\n").user
