"""The real executable, with the daemon and without."""

import os
import subprocess
import sys
import threading

import pytest

from oracles.daemon import client, lifecycle
from oracles.daemon.protocol import Reply
from oracles.daemon.server import Server
from oracles.hosts.claude.simulator import FakeHost
from tests import forwarders
from tests.sandbox import BIN, eventually, is_alive


@pytest.fixture
def address(box):
    return client.address(box.env)


def answering(address):
    return eventually(lambda: lifecycle.status(address))


def parent_noting_ruff(box):
    """Wrap ruff, and return a function that lists the processes that started it."""
    box.program(".venv/bin/ruff", f"echo $PPID >> '{box.folder}/parents'; exec '{BIN}/ruff' \"$@\"")
    return lambda: [int(pid) for pid in (box.folder / "parents").read_text().split()]


@forwarders.each()
def test_the_findings_are_the_same_with_the_daemon_and_without(box, address):
    parents = parent_noting_ruff(box)
    text = "breakpoint()\nprint(missing)\n"
    assert box.oracles("daemon", "status").returncode == 1
    assert box.oracles("daemon", "start").returncode == 0
    pid = lifecycle.status(address).pid
    assert box.oracles("daemon", "status").stdout == f"The daemon is running (pid {pid}).\n"

    warm = box.hooked_agent().write("a.py", text)
    # Once for both hooks: the run that began before the write was reused after it.
    assert parents() == [pid]
    assert box.oracles("daemon", "stop").stdout == "Stopped the daemon.\n"
    assert not is_alive(pid)

    (box.root / "a.py").unlink()
    assert warm.blocked
    assert box.agent().write("a.py", text).agent == warm.agent


@forwarders.each()
def test_session_start_starts_a_daemon_that_holds_none_of_its_environment(box, address):
    box.env["PRIVATE_VALUE"] = "not for the daemon"
    result = box.hooked_agent().send("SessionStart", source="startup")
    assert (result.agent, result.user) == ("", "")
    process = box.run("ps", "eww", "-p", answering(address).pid).stdout
    assert "HOME=" in process
    assert "PRIVATE_VALUE" not in process


@forwarders.each()
def test_each_request_brings_its_own_environment(box, address):
    lifecycle.spawn(address, box.env)
    answering(address)
    box.env["ORACLES_BUDGET_MS"] = "soon"
    assert "ORACLES_BUDGET_MS must be" in box.hooked_agent().write("a.txt", "a").user


def test_an_idle_daemon_leaves(address):
    thread = threading.Thread(target=Server(address, {}, idle_seconds=0.1).serve, args=[dict])
    thread.start()
    thread.join(60)
    assert not thread.is_alive()
    assert not os.path.exists(address)


@pytest.mark.parametrize("with_daemon", [True, False])
@forwarders.each()
def test_ending_the_hook_ends_the_tools_that_it_started(box, address, with_daemon):
    box.program(".venv/bin/ruff", f"echo $$ > '{box.folder}/pid'; exec sleep 600")
    if with_daemon:
        lifecycle.spawn(address, box.env)
        answering(address)
    hook = subprocess.Popen([box.hook], stdin=subprocess.PIPE, env=box.env)

    def leave_running(payload, args):
        if b"PostToolUse" in payload:
            hook.stdin.write(payload)
            hook.stdin.close()
        return Reply()

    FakeHost(leave_running, box.root).write("a.py", "x = 1\n")
    pid = box.folder / "pid"
    tool = eventually(lambda: pid.exists() and pid.read_text().strip())
    hook.terminate()
    hook.wait(30)
    assert eventually(lambda: not is_alive(tool), 30)


def test_the_hook_imports_next_to_nothing(box):
    script = (
        "import sys; had = set(sys.modules); import oracles.hook; print(*set(sys.modules) - had)"
    )
    loaded = set(box.run(sys.executable, "-c", script).stdout.split())
    assert loaded == {
        "_socket",
        "oracles",
        "oracles.daemon",
        "oracles.daemon.client",
        "oracles.hook",
    }


@forwarders.each()
def test_whatever_it_is_given_the_hook_exits_with_zero(box):
    result = box.run(box.hook, "--no-such-flag", input="{")
    assert (result.returncode, result.stderr) == (0, "")
    assert "systemMessage" in result.stdout
