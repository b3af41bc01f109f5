"""A state or cache folder that is damaged, foreign, locked, read-only or full."""

import random
import shutil
import sqlite3
from contextlib import closing, nullcontext

import pytest

from oracles.state import prune
from oracles.state.database import Database
from oracles.system import dirs
from tests.faults.harm import REPORTED, TYPO, full_disk, is_caught, read_only

LOST = "was lost or damaged"


def ledger_file(box):
    return next(dirs.state(box.env).glob("ledger*.sqlite"))


def sql(script):
    def damage(file):
        with closing(sqlite3.connect(file)) as db:
            db.executescript(script)

    return damage


def of_another_program(file):
    file.unlink()
    sql("CREATE TABLE steps (name); CREATE TABLE said (what)")(file)


def past_the_first_page(file):
    data = file.read_bytes()
    file.write_bytes(data[:4096] + random.Random(0).randbytes(len(data) - 4096))


DAMAGE = {
    "rubbish": lambda file: file.write_bytes(b"rubbish" * 1000),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:6000]),
    "garbled pages": past_the_first_page,
    "garbled schema": lambda file: file.write_bytes(
        file.read_bytes().replace(b"TABLE steps", b"\xffABLE steps")
    ),
    "deleted": lambda file: shutil.rmtree(file.parent),
    "unknown version": sql("PRAGMA user_version = 99"),
    "other tables": of_another_program,
    "missing table": sql("DROP TABLE said"),
    "other columns": sql("ALTER TABLE steps RENAME COLUMN first TO second"),
    "garbled text": sql("UPDATE texts SET text = x'789c0102'"),
    "text for bytes": sql("UPDATE texts SET text = 'plain'"),
    "not UTF-8": sql("UPDATE steps SET after = CAST(x'ff' AS TEXT)"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_ledger_is_recreated_and_its_loss_is_reported_once(box, agent, damage):
    agent.write("old.py", TYPO)
    DAMAGE[damage](ledger_file(box))
    heard = agent.send("Stop") + agent.send("Stop")
    assert LOST in heard.user
    assert "\n" not in heard.user
    assert is_caught(agent)


@pytest.mark.parametrize("damage", ["rubbish", "other columns", "garbled text"])
def test_the_edit_that_meets_the_damage_is_checked_and_remembered(box, agent, damage):
    agent.write("a.py", "print(1)\n")
    DAMAGE[damage](ledger_file(box))
    assert REPORTED in agent.edit("a.py", "1", "typo").agent
    assert REPORTED in agent.send("Stop").agent


def test_a_loss_is_told_to_each_session_that_was_under_way_and_to_no_later_one(box, agent):
    agent.write("a.py", TYPO)
    DAMAGE["rubbish"](ledger_file(box))
    with closing(Database(box.env)) as database:
        prune.prune(database, box.env)
    later = box.agent()
    assert later.send("SessionStart", source="startup").user == ""
    assert later.send("Stop").user == ""
    assert LOST in agent.send("Stop").user


def test_a_mark_that_is_garbled_while_its_command_runs_is_told(box, agent):
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "1"}
    agent.send("PreToolUse", **call)
    sql("UPDATE marks SET mark = '{\"root\": 3'")(ledger_file(box))
    box.put("old.py", TYPO)
    assert LOST in (agent.send("PostToolUse", **call) + agent.send("Stop")).user
    assert REPORTED in agent.bash("echo 'print(typo)' > a.py", box.env).agent


def test_a_locked_ledger_is_told_and_left_whole(box, agent):
    agent.write("old.py", TYPO)
    with closing(sqlite3.connect(ledger_file(box))) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        edit, stop = agent.write("a.py", TYPO), agent.send("Stop")
    assert REPORTED in edit.agent
    assert all("database is locked" in item.user for item in (edit, stop))
    assert f"old.py:1:7 {REPORTED}" in agent.send("Stop").agent


def test_a_background_gate_that_found_the_ledger_locked_says_so_later(box, agent, monkeypatch):
    box.env["CLAUDE_CODE_SESSION_ATTENDED"] = "1"
    agent.write("a.py", TYPO)
    holder = sqlite3.connect(ledger_file(box))
    holder.execute("BEGIN EXCLUSIVE")
    close = Database.close
    # The lock goes just as the gate has given up on it.
    monkeypatch.setattr(Database, "close", lambda self: (holder.close(), close(self)))
    assert not agent.send("Stop", "--background").blocked
    assert "database is locked" in agent.send("UserPromptSubmit", prompt="Go on").user


def in_the_way(folder):
    shutil.rmtree(folder)
    folder.write_text("a file in the way")
    return nullcontext()


@pytest.mark.parametrize("harm", [in_the_way, read_only])
def test_a_state_folder_that_cannot_be_written_is_told_and_edits_are_checked(box, agent, harm):
    agent.write("old.py", "x = 1\n")
    with harm(dirs.state(box.env)):
        heard = agent.write("a.py", TYPO)
        assert REPORTED in heard.agent
        assert "cannot be used" in heard.user
        assert "cannot be used" in agent.bash("echo 'print(typo)' > b.py", box.env).user
        assert "cannot be used" in agent.send("Stop").user


def test_a_ledger_that_cannot_grow_is_told_and_left_whole(box, agent):
    agent.write("old.py", TYPO)
    with full_disk(room=100):
        heard = agent.write("a.py", TYPO)
    assert REPORTED in heard.agent
    assert "cannot be used" in heard.user
    assert f"old.py:1:7 {REPORTED}" in agent.send("Stop").agent


@pytest.fixture
def slow_check(box, agent):
    """A check of the whole tree that has run once, so that it has a copy and kept results."""
    box.personal('[oracle.todo]\ncommand = ["sh", "-c", "! grep -Hn TODO *.txt"]\nparser = "lines"')
    box.commit({"old.txt": "TODO: old\n"})
    agent.write("a.txt", "TODO: first\n")
    assert "a.txt:1" in agent.send("Stop").agent


@pytest.mark.parametrize("content", [b"", b"\xff\0rubbish", b"{}", b'{"a.txt": 1, "old.txt": [1]}'])
def test_a_damaged_cache_only_costs_a_run(box, agent, slow_check, content):
    for file in dirs.cache(box.env).rglob("*"):
        if file.is_file() and not file.is_symlink():
            file.write_bytes(content)
    assert "a.txt:1" in agent.send("Stop").user
    agent.write("b.txt", "TODO: second\n")
    heard = agent.send("Stop")
    assert "b.txt:1" in heard.agent
    assert "old.txt" not in heard.agent


@pytest.mark.parametrize("harm", [in_the_way, read_only])
def test_a_cache_folder_that_cannot_be_written_is_named(box, agent, slow_check, harm):
    with harm(dirs.cache(box.env)):
        assert REPORTED in agent.write("a.py", TYPO).agent
        assert REPORTED in agent.send("Stop").agent
        told = agent.send("Stop").user
    assert f"todo failed: {dirs.cache(box.env)}" in told
    assert "a fault in oracles" not in told
