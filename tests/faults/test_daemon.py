"""A daemon that dies, freezes, is replaced or is not ours, and many hooks at once."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from oracles.daemon import client, lifecycle
from oracles.daemon.server import Server
from oracles.hosts.claude.simulator import FakeHost
from tests import forwarders
from tests.faults.harm import REPORTED, TYPO, faults, files_in, meddling_ruff
from tests.sandbox import CHECKOUT, eventually, github_token, is_alive


@pytest.fixture
def address(box):
    return client.address(box.env)


def answering(address):
    return eventually(lambda: lifecycle.status(address))


def started(box, address):
    lifecycle.spawn(address, box.env)
    return answering(address).pid


def daemons(box, address):
    return [
        row for row in box.run("ps", "-Aww", "-o", "args=").stdout.split("\n") if address in row
    ]


@forwarders.each()
def test_a_daemon_that_is_killed_mid_request_costs_no_finding_and_is_replaced(box, address):
    box.commit({"ruff.toml": "[format]", ".gitignore": ".venv/\n"})
    old = started(box, address)
    hooked, before = box.hooked_agent(), files_in(box.root)

    def hook(payload, args):
        if b"PostToolUse" in payload:
            meddling_ruff(box, "format", kill_parent(old))
        return hooked.hook(payload, args)

    agent = FakeHost(hook, box.root)

    heard = agent.write("a.py", "print( typo )\n")

    assert not is_alive(old)
    assert (REPORTED in heard.agent, heard.user) == (True, "")
    shutil.rmtree(box.root / ".venv")
    assert files_in(box.root) == before | {"a.py": TYPO.encode()}
    assert answering(address).pid != old
    assert REPORTED in agent.send("Stop").agent


@forwarders.each()
def test_a_daemon_that_is_killed_during_the_gate_costs_no_finding(box, address, agent):
    agent.write("a.py", TYPO)
    old = started(box, address)
    meddling_ruff(box, "check", kill_parent(old))
    hooked = box.hooked_agent()
    assert REPORTED in FakeHost(hooked.hook, box.root, agent.session).send("Stop").agent
    assert not is_alive(old)


def kill_parent(daemon):
    return f"[ $PPID != {daemon} ] || kill -KILL {daemon}"


@forwarders.each()
def test_a_frozen_daemon_does_not_hold_the_hook(box, address):
    pid = started(box, address)
    os.kill(pid, signal.SIGSTOP)
    try:
        assert box.hooked_agent().write("a.txt", github_token()).denied
        assert len(daemons(box, address)) == 1
    finally:
        os.kill(pid, signal.SIGCONT)


def test_twenty_hooks_at_once_all_answer_and_leave_one_daemon(box, address):
    with ThreadPoolExecutor(20) as pool:
        heard = list(
            pool.map(lambda n: box.hooked_agent().write("a.txt", github_token(n)), range(20))
        )
    assert all(item.denied for item in heard)
    assert answering(address)
    assert len(daemons(box, address)) == 1


def test_eight_agents_in_one_repository_each_answer_for_their_own(box, address):
    box.commit({"ruff.toml": "[format]", "shared.py": "print(debt)\n"})
    started(box, address)

    def work(number):
        agent = box.hooked_agent()
        edit = agent.write(f"edit_{number}.py", f"print( typo_{number} )\n")
        shell = agent.bash(f"echo 'print(typo_{number})' > shell_{number}.py", box.env)
        return edit, shell, agent.send("Stop")

    with ThreadPoolExecutor(8) as pool:
        turns = list(pool.map(work, range(8)))
    for number, turn in enumerate(turns):
        named = [
            [row.split(":")[0] for row in item.agent.split("\n") if "F821" in row] for item in turn
        ]
        own = [f"edit_{number}.py", f"shell_{number}.py"]
        assert named == [own[:1], own[1:], own]
        assert [item.user for item in turn] == ["", "", ""]
        assert [box.read(path) for path in own] == [f"print(typo_{number})\n"] * 2
    assert faults(box) == ""


def test_an_edit_whose_hook_has_yet_to_run_is_not_another_agents_command(box, agent):
    command = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "1"}
    write = {"tool_name": "Write", "tool_input": {"file_path": "a.py", "content": TYPO}}
    box.agent().send("PreToolUse", **write)
    agent.send("PreToolUse", **command)
    box.put("a.py", TYPO)
    box.put("made.py", TYPO)
    heard = agent.send("PostToolUse", **command)
    assert ("made.py" in heard.agent, "a.py" in heard.agent) == (True, False)


@contextlib.contextmanager
def stranger(address, *words):
    """Another program on our socket. It says `words`, and yields what it has been sent."""
    received = []

    def serve():
        with contextlib.suppress(OSError), listener.accept()[0] as connection:
            connection.sendall(b"".join(words))
            if words[1:]:
                connection.shutdown(socket.SHUT_WR)
            while chunk := connection.recv(65536):
                received.append(chunk)

    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen()
        listener.settimeout(60)
        thread = threading.Thread(target=serve)
        thread.start()
        yield received
        thread.join()


@pytest.mark.parametrize("greeting", [b"", b"220 ready\r\n", b"oracles/1"])
@forwarders.each()
def test_a_stranger_on_the_socket_is_sent_nothing(box, address, greeting):
    with stranger(address, greeting) as received:
        assert box.hooked_agent().write("a.txt", github_token()).denied
    assert received == []


@forwarders.each()
@pytest.mark.parametrize("answer", [b"?", b"=" + client.pack(b"", b"", b""), b"=\xff\xff\xff\xff"])
def test_an_answer_of_another_shape_is_not_taken_for_clean(box, address, answer):
    with stranger(address, client.GREETING, answer):
        assert box.hooked_agent().write("a.txt", github_token()).denied


def test_a_stale_socket_and_lock_are_taken_over_and_their_pid_is_left_alone(box, address):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        with socket.socket(socket.AF_UNIX) as stale:
            stale.bind(address)
        Path(address).with_suffix(".lock").write_text(str(bystander.pid))
        assert not lifecycle.stop(address)
        assert started(box, address)
        assert bystander.poll() is None


def test_a_daemon_whose_socket_is_now_anothers_leaves_it_alone(address):
    thread = threading.Thread(target=Server(address, {}).serve, args=[dict], daemon=True)
    thread.start()
    answering(address)
    with socket.socket(socket.AF_UNIX) as successor:
        successor.bind(f"{address}2")
        os.rename(f"{address}2", address)
        thread.join()
        assert os.path.exists(address)


@forwarders.each()
def test_a_socket_folder_that_others_can_enter_is_not_used(box, address):
    Path(address).parent.chmod(0o777)
    try:
        assert box.hooked_agent().write("a.txt", github_token()).denied
        assert not [file for file in Path(address).parent.iterdir() if not file.is_symlink()]
        assert "not a private folder" in box.oracles("daemon", "start").stderr
    finally:
        Path(address).parent.chmod(0o700)


def test_a_folder_too_long_for_a_socket_is_passed_over(box):
    # Short enough in characters, but not in bytes.
    long = box.folder / ("é" * 40)
    long.mkdir()
    box.env["XDG_RUNTIME_DIR"] = str(long)
    assert client.address(box.env).startswith(box.env["TMPDIR"])
    assert started(box, client.address(box.env))


def test_after_an_upgrade_no_hook_is_answered_by_the_old_code(box):
    package = shutil.copytree(CHECKOUT / "oracles", box.folder / "copy/oracles")
    (package.parent / "rules").symlink_to(CHECKOUT / "rules")
    boot = f"import sys; sys.path.insert(0, {str(package.parent)!r}); import oracles.{{0}}; {{1}}"

    def python(module, code):
        return [sys.executable, "-c", boot.format(module, code)]

    where = "import os; print(oracles.daemon.client.address(os.environ))"
    address = box.run(*python("daemon.client", where)).stdout.strip()
    command = python("serve", f"oracles.serve.main({address!r})")
    with subprocess.Popen(command, env=box.env) as old:
        try:
            assert answering(address)
            # As an installer that keeps the files' times would.
            for name in ("hook.py", "hosts/translation.py"):
                new = shutil.copy2(package / name, package / "new")
                os.rename(new, package / name)
            host = package / "hosts/translation.py"
            host.write_text(host.read_text().replace("oracles: ", "upgraded: "))

            agent = FakeHost.running(python("hook", "oracles.hook.main()"), box.root, box.env)
            assert agent.send_bytes(b"{").user.startswith("upgraded: ")
            assert old.wait() == 0
        finally:
            old.kill()
            lifecycle.stop(address)
