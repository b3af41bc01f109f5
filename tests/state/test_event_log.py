import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from oracles.state import event_log
from oracles.state.event_log import LogEntry, Trouble
from tests.sandbox import eventually


def event(box, hook="Stop", **fields):
    return LogEntry(time.time(), event_log.project_of(box.root), hook, 1.0, **fields)


def hooks(box):
    return [entry.hook for entry in event_log.read(box.env)]


def test_the_last_hook_is_known_for_a_project_and_its_work_trees(box, agent):
    assert event_log.last_hook(box.env) is None
    box.commit()
    box.git("worktree", "add", "--quiet", box.folder / "linked")
    agent.write("notes.txt", "hello\n")

    last = event_log.last_hook(box.env, box.folder / "linked")
    assert (last.hook, last.project) == ("PostToolUse Write", str(box.root))
    assert event_log.last_hook(box.env, box.home) is None


def test_a_hook_is_recorded_without_the_daemon_and_with_it(box):
    agent = box.hooked_agent()
    agent.send("UserPromptSubmit", prompt="go")
    assert hooks(box) == ["UserPromptSubmit"]
    box.oracles("daemon", "start")
    agent.send("Stop")
    assert eventually(lambda: hooks(box) == ["Stop", "UserPromptSubmit"])


def test_a_hook_with_a_state_folder_of_its_own_is_not_the_last_one(box):
    users_env = dict(box.env)
    box.env["XDG_STATE_HOME"] = str(box.folder / "probe")
    box.agent().send("Stop")
    assert event_log.last_hook(box.env)
    assert event_log.last_hook(users_env) is None


def test_an_event_comes_back_intact_from_a_private_folder(box):
    runs, troubles = (("ruff", "edit", 9.5),), (("lsp", "edit", Trouble.DEFERRED),)
    written = event(box, runs=runs, troubles=troubles, failed=True)
    event_log.record(written, box.env)
    assert list(event_log.read(box.env)) == [written]
    assert event_log.folder(box.env).parent.stat().st_mode & 0o077 == 0


def test_writers_side_by_side_lose_nothing(box, monkeypatch):
    monkeypatch.setattr(event_log, "_FILE_BYTES", 20_000)
    monkeypatch.setattr(event_log, "_MAX_FILES", 1000)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: event_log.record(event(box, str(n)), box.env), range(800)))
    assert sorted(map(int, hooks(box))) == list(range(800))


def test_the_log_is_bounded_and_drops_the_oldest(box, monkeypatch):
    monkeypatch.setattr(event_log, "_FILE_BYTES", 1000)
    for number in range(400):
        event_log.record(event(box, str(number)), box.env)
    assert sum(file.stat().st_size for file in event_log.folder(box.env).iterdir()) < 20_000
    assert "399" in hooks(box)
    assert "0" not in hooks(box)


@pytest.mark.parametrize(
    "damage", [b'\n{"at":17', b"\0\xff" * 99, b"\n[]\n7\n{}", b"\n" + b"[" * 9999]
)
def test_damage_costs_only_its_own_line(box, damage):
    event_log.record(event(box, "first"), box.env)
    (file,) = event_log.folder(box.env).iterdir()
    file.write_bytes(file.read_bytes() + b"\n" + damage)
    event_log.record(event(box, "second"), box.env)
    assert hooks(box) == ["second", "first"]


def test_a_log_of_another_version_is_not_read_and_ages_out(box):
    event_log.record(event(box, "theirs"), box.env)
    (file,) = event_log.folder(box.env).iterdir()
    other = file.rename(file.with_name("2020-01-01.99.jsonl"))
    assert hooks(box) == []
    os.utime(other, (0, 0))
    event_log.record(event(box, "ours"), box.env)
    assert hooks(box) == ["ours"]
    assert not other.exists()


@pytest.mark.parametrize("obstacle", [os.mkfifo, os.mkdir, lambda path: path.touch(0o400)])
def test_a_log_that_cannot_be_written_disturbs_no_hook(box, agent, obstacle):
    agent.send("Stop")
    (file,) = event_log.folder(box.env).iterdir()
    file.unlink()
    obstacle(file)
    result = agent.write("a.py", "print(missing)\n")
    assert (result.blocked, result.user) == (True, "")
