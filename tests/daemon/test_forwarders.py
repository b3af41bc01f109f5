"""What reaches the daemon and what comes back, through each forwarder."""

import json
import os
import subprocess
import threading
import time
from contextlib import contextmanager

import pytest

from oracles.daemon import client, forwarder, lifecycle
from oracles.daemon.protocol import Reply
from oracles.daemon.server import Server
from tests import forwarders, tools
from tests.sandbox import eventually, github_token

PAYLOAD = bytes(range(256)) * 20_000


@contextmanager
def serving(box, handler):
    address = client.address(box.env)
    server = Server(address, {"hook": handler})
    thread = threading.Thread(target=server.serve, args=[dict])
    thread.start()
    try:
        assert eventually(lambda: lifecycle.status(address))
        yield
    finally:
        server.stopping.set()
        thread.join()


def call(box, *args, env=None, payload=b"", **options):
    command, env = [box.hook, *args], box.env | (env or {})
    options.setdefault("cwd", box.root)
    return subprocess.run(command, env=env, input=payload, capture_output=True, **options)


def stand_in_for_python(box, script):
    python = box.hook.with_name(forwarders.PYTHON.name)
    python.unlink()
    box.program(python, script)


@forwarders.each()
@pytest.mark.parametrize("payload", [b"", PAYLOAD], ids=["empty", "5 MB"])
def test_the_call_and_its_reply_pass_unchanged(box, payload):
    requests, args = [], ["--agent", "", "é $x", os.fsdecode(b"\xff")]
    env = {"ODD": os.fsdecode(b"a=b\n\xfe"), "EMPTY": "", "LONG": "x" * 100_000}
    reply = Reply("é\0" * 100_000, "woken\n", 2)
    with serving(box, lambda request: requests.append(request) or reply):
        began = time.monotonic()
        ended = call(box, *args, env=env, payload=payload)
    assert (ended.stdout, ended.stderr, ended.returncode) == (*reply.output, 2)
    (request,) = requests
    assert (request.args, request.cwd, request.stdin) == (args, str(box.root), payload)
    assert request.env == box.env | env
    assert began - 1 < request.started < time.monotonic()


@forwarders.each()
def test_heartbeats_are_not_taken_for_the_answer(box):
    with serving(box, lambda request: time.sleep(0.35) or Reply("late")):
        assert call(box).stdout == b"late"


@forwarders.each()
@pytest.mark.parametrize(("value", "answer"), [("1", b""), ("0", b"checked"), ("", b"checked")])
def test_the_user_can_switch_the_hooks_off(box, value, answer):
    with serving(box, lambda request: Reply("checked")):
        assert call(box, env={"ORACLES_DISABLE": value}).stdout == answer


@forwarders.each()
def test_a_hook_without_stdin_or_a_folder_still_answers(box):
    script = 'mkdir gone; cd gone; rmdir ../gone; exec "$0" <&-'
    with serving(box, lambda request: Reply(f"{request.cwd} {request.stdin}")):
        assert box.run("sh", "-c", script, box.hook).stdout == "/ b''"


@forwarders.each(forwarders.NATIVE)
def test_a_link_to_the_forwarder_reaches_the_daemon_without_python(box):
    stand_in_for_python(box, "echo Python")
    (box.root / "link").symlink_to(box.hook)
    with serving(box, lambda request: Reply("daemon")):
        assert box.run(box.root / "link").stdout == "daemon"


@forwarders.each(forwarders.NATIVE)
@pytest.mark.parametrize("payload", [b"", PAYLOAD], ids=["empty", "5 MB"])
def test_without_a_daemon_python_gets_the_whole_call(box, payload):
    stand_in_for_python(box, 'cat; printf "%s|" "$@" "$ODD" "$PWD" >&2; exit 2')
    ended = call(box, "a b", "", env={"ODD": "é"}, payload=payload)
    assert (ended.stdout, ended.returncode) == (payload, 2)
    assert ended.stderr.decode() == f"a b||é|{box.root}|"


@forwarders.each(forwarders.NATIVE)
def test_a_python_that_does_not_read_leaves_nothing_waiting(box):
    stand_in_for_python(box, "echo done")
    assert call(box, payload=PAYLOAD, timeout=60).stdout == b"done\n"


@forwarders.each(forwarders.NATIVE)
def test_a_missing_python_is_reported_and_blocks_nothing(box):
    box.hook.with_name(forwarders.PYTHON.name).unlink()
    heard = box.hooked_agent().write("a.txt", "a")
    assert "oracles-hook-python does not start), so nothing is checked" in heard.user
    assert (heard.blocked, heard.denied) == (False, False)
    assert json.loads(call(box, env={"COPILOT_CLI": "1"}).stdout)["message"] in heard.user


def test_the_installed_hook_needs_no_python_once_the_daemon_runs(box):
    tools.find("cc")
    assert forwarder.is_native()
    box.oracles("daemon", "start", check=True)
    box.env["PYTHONHOME"] = "/no/such/python"
    assert box.hooked_agent().write("a.txt", github_token()).denied


@forwarders.each(forwarders.NATIVE)
def test_a_stdin_that_does_not_block_is_read_to_its_end(box):
    reader, writer = os.pipe()
    os.set_blocking(reader, False)
    with serving(box, lambda request: Reply(request.stdin.decode())):
        hook = subprocess.Popen([box.hook], stdin=reader, stdout=subprocess.PIPE, env=box.env)
        os.close(reader)
        for part in (b"late ", b"and later"):
            time.sleep(0.1)
            os.write(writer, part)
        os.close(writer)
        assert hook.communicate()[0] == b"late and later"
