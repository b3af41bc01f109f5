"""The session layer on its own: neutral events in, a response out, and no host's payload."""

import time

import pytest

from oracles.config.caller import Caller
from oracles.core.errors import OraclesError
from oracles.daemon.protocol import Request
from oracles.session import dispatch, events
from oracles.session.events import Capabilities, Write
from oracles.session.hook_call import Call
from tests.sandbox import github_token

TYPO = "print(missing)\n"


@pytest.fixture
def send(box):
    def send(event_type, *, notices_with_wake=True, **fields):
        event = event_type(name=event_type.__name__, session="one", cwd=box.root, **fields)
        request = Request([], str(box.root), box.env, b"", time.monotonic())
        capabilities = Capabilities(turn_end_seconds=60, notices_with_wake=notices_with_wake)
        response = dispatch.respond(Call(request, event, Caller(is_agent=True), capabilities))
        response.record()
        return response

    return send


def test_a_secret_in_one_of_several_files_denies_the_write(box, send):
    clean = Write(box.root / "a.py", None, "x = 1\n")
    leak = Write(box.root / "b.py", None, f'TOKEN = "{github_token()}"\n')
    assert not send(events.BeforeWrite, writes=(clean,)).blocks

    response = send(events.BeforeWrite, writes=(clean, leak))
    assert response.blocks
    assert "b.py:1:" in response.to_agent
    assert "a.py" not in response.to_agent
    assert github_token() not in response.to_agent


def test_every_file_of_a_write_is_checked_and_only_new_findings_are_reported(box, send):
    old = "print(old_debt)\n"
    box.commit({"a.py": old})
    writes = (
        Write(box.put("a.py", old + TYPO), old),
        Write(box.put("b.py", TYPO), None),
        Write(box.put("c.py", "x = 1\n"), None),
    )
    for response in (send(events.AfterWrite, writes=writes), send(events.TurnEnd)):
        assert response.blocks
        assert "a.py:2:7 F821" in response.to_agent
        assert "b.py:1:7 F821" in response.to_agent
        assert "old_debt" not in response.to_agent
        assert "c.py" not in response.to_agent


def test_a_file_written_during_a_shell_command_is_checked(box, send):
    call = {"command": "make", "call_id": "1"}
    send(events.BeforeShell, **call)
    box.put("a.py", TYPO)
    assert "a.py:1:7 F821" in send(events.AfterShell, **call).to_agent


def test_a_notice_waits_for_an_event_that_can_show_it(send):
    error = OraclesError("the input is incomplete")
    assert not send(events.InvalidEvent, error=error, can_notify=False).notices
    assert list(send(events.Event).notices.values()) == ["the input is incomplete"]
    assert not send(events.InvalidEvent, error=error).notices


@pytest.mark.parametrize("notices_with_wake", [True, False])
def test_a_wake_carries_notices_only_if_the_host_shows_them(box, send, notices_with_wake):
    send(events.AfterWrite, writes=(Write(box.put("a.py", TYPO), None),))
    send(events.InvalidEvent, error=OraclesError("queued"), can_notify=False)

    wake = send(events.TurnEnd, notices_with_wake=notices_with_wake)
    assert wake.blocks
    assert bool(wake.notices) == notices_with_wake
    assert bool(send(events.Prompt, text="Go on").notices) != notices_with_wake
