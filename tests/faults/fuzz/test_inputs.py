"""What reaches us from the host, the socket, a config or git."""

import json
import os
import shutil
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracles.checks import registry
from oracles.config import loader
from oracles.daemon import client
from oracles.daemon.protocol import Request
from oracles.git import git_status
from oracles.git.repo import Git
from oracles.hosts import payload_fields
from oracles.hosts.claude import payload
from oracles.system.deadline import Deadline
from tests.faults.fuzz.strategies import CONFIG, FEW, ODD_VALUES, as_toml, soup, spoiled
from tests.faults.harm import faults, files_in
from tests.sandbox import notebook

EDIT = {"file_path": "a.py", "old_string": "1", "new_string": "2", "replace_all": False}
CELL = {"notebook_path": "a.ipynb", "cell_id": "c1", "new_source": "x", "edit_mode": "insert"}
TOOLS = {
    "Edit": (EDIT, {"originalFile": "x = 0\n"}),
    "Write": ({"file_path": "a.py", "content": "x = 1\n"}, {"type": "update", "originalFile": ""}),
    "NotebookEdit": (CELL, {"original_file": notebook("x")}),
    "Bash": ({"command": "cd ./src && make"}, {"stdout": ""}),
}
PAYLOADS = [
    *(
        {"hook_event_name": event, "tool_name": tool, "tool_input": call, "tool_response": response}
        for event in ("PreToolUse", "PostToolUse")
        for tool, (call, response) in TOOLS.items()
    ),
    {"hook_event_name": "SessionStart", "source": "compact", "transcript_path": "a.py"},
    {"hook_event_name": "UserPromptSubmit", "prompt": "Go on"},
    {"hook_event_name": "InstructionsLoaded", "file_path": "CLAUDE.md", "load_reason": "include"},
    {"hook_event_name": "SubagentStart", "agent_type": "Explore", "agent_id": "1"},
    {
        "hook_event_name": "Stop",
        "last_assistant_message": "Done",
        "background_tasks": [{"type": "shell", "status": "running"}],
    },
]


@given(st.data())
def test_a_spoiled_payload_is_answered_without_a_fault_or_a_write(box, agent, data):
    box.put("a.py", "x = 1\n")
    box.put("a.ipynb", notebook("x = 1"))
    before = files_in(box.root)
    valid = data.draw(st.sampled_from(PAYLOADS)) | {"session_id": "1", "cwd": str(box.root)}
    heard = agent.send_bytes(json.dumps(data.draw(spoiled(valid))).encode())
    noted = faults(box)
    shutil.rmtree(box.home / ".local", ignore_errors=True)
    assert noted == ""
    assert not heard.denied
    assert files_in(box.root) == before


@given(
    st.binary(max_size=20)
    | soup('{"hook_event_name":', '"Stop"', ',"cwd":', '"\\ud83d"', "}", "1").map(str.encode)
)
def test_any_bytes_are_a_payload_or_are_said_not_to_be(data):
    try:
        event = payload.parse(Request([], "/", {}, data, 0), payload_fields.load(data)).name
    except payload_fields.PayloadError:
        return
    assert event == json.loads(data)["hook_event_name"]


WORD = st.text(st.characters(), max_size=5)


@given(st.lists(st.binary(), min_size=1), st.integers(0, 40))
def test_a_message_arrives_whole_or_not_at_all(message, lost):
    packed = client.pack(*message)
    ours, theirs = socket.socketpair()
    with ours, theirs:
        theirs.sendall(packed[: max(0, len(packed) - lost)])
        theirs.shutdown(socket.SHUT_WR)
        if lost:
            with pytest.raises(ConnectionError):
                client.receive(ours, len(message))
        else:
            assert client.receive(ours, len(message)) == message


@FEW
@given(st.data(), st.booleans())
def test_a_spoiled_config_gives_problems_that_name_the_file_and_no_error(box, data, personal):
    valid = CONFIG | ({"project": {str(box.root): CONFIG}} if personal else {})
    table = data.draw(spoiled(valid, [item for item in ODD_VALUES if item != "\ud83d"]))
    rows = table.items() if isinstance(table, dict) else [("unknown", table)]
    text = "".join(f"{key} = {as_toml(value)}\n" for key, value in rows)
    box.personal(text * personal)
    box.put("oracles.toml", "" if personal else text)

    settings = loader.load(box.root, box.env, registry.CONFIG_KEYS, needs_trust=True)

    assert all("oracles.toml: " in item and len(item) < 1000 for item in settings.problems)
    assert settings.budget_ms > 0
    assert settings.format in ("fix", "check", "off")
    assert personal or not any(item.command or item.args for item in settings.oracles.values())


FILE_NAMES = soup("a", "1 ", "? ", "# branch.oid ", '"', "u ", "-", ":", "*", most=4).map(
    lambda name: name.replace("\0", "") + "x"
)


@FEW
@given(st.dictionaries(FILE_NAMES, st.booleans(), max_size=6))
def test_git_status_gives_back_any_file_name(box, staged):
    for name in staged:
        box.put(name, "text")
    added = [name for name in staged if staged[name]]
    box.git("update-index", "--add", "--", *added)
    status = git_status.status(Git(box.root, box.env, Deadline()))
    for name in (*staged, *[".git/index"] * bool(added)):
        os.unlink(box.root / name)
    assert status.head is None
    assert {path: entry.as_staged for path, entry in status.dirty.items()} == staged
