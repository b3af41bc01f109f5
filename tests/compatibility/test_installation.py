"""What a release put in Claude Code's settings keeps working, and can be upgraded or removed."""

import json

import pytest

from tests.compatibility.clients import is_denied, mcp_server, reply, send, write_call
from tests.compatibility.release import link_installation
from tests.sandbox import BIN, CHECKOUT, github_token

_SETTINGS = ".claude/settings.json"
_PLUGIN = ".claude/skills/oracles"


@pytest.fixture
def installed(box, release):
    link_installation(box)
    release.restore(box, "written/project", "recorded/trust", "recorded/install")


@pytest.fixture
def by_hand(box, release):
    settings = json.loads((release.folder / "recorded/settings-by-hand.json").read_text())
    for _, handler in _handlers(settings):
        command = handler["command"].replace("/path/to/oracles/.venv/bin", str(BIN))
        handler["command"] = command.replace("/path/to/oracles", str(CHECKOUT))
    box.put(box.home / _SETTINGS, json.dumps({"model": "opus"} | settings))


@pytest.fixture(params=["installed", "by_hand"])
def settings(request, box, release):
    request.getfixturevalue(request.param)
    return _load(box, _SETTINGS)


def _load(box, name):
    return json.loads((box.home / name).read_text())


def _handlers(settings):
    for event, groups in settings["hooks"].items():
        for group in groups:
            yield from ((event, handler) for handler in group["hooks"])


def test_the_hooks_in_old_settings_still_deny_block_and_wake(box, settings):
    commands = {}
    for event, handler in _handlers(settings):
        commands.setdefault(event, []).append(handler["command"])
    (before,), (after,) = commands.pop("PreToolUse"), commands.pop("PostToolUse")
    plain_stop, background_stop = commands.pop("Stop")
    attended = {"CLAUDE_CODE_SESSION_ATTENDED": "1"}

    assert is_denied(send(box, "PreToolUse", write_call(box, "a.txt", github_token()), before))
    box.put("a.json", "{")
    edited = send(box, "PostToolUse", write_call(box, "a.json", "{"), after)
    assert reply(edited)["decision"] == "block"
    assert send(box, "Stop", command=plain_stop, env=attended).returncode == 0
    assert send(box, "Stop", command=background_stop, env=attended).returncode == 2
    for event, (command,) in commands.items():
        reply(send(box, event, command=command))


def test_uninstall_removes_the_old_hooks_and_plugin(box, settings):
    assert box.oracles("uninstall").returncode == 0

    assert _load(box, _SETTINGS) == {"model": "opus"}
    assert not (box.home / _PLUGIN).exists()


def test_install_replaces_the_old_hooks(box, settings):
    assert box.oracles("install").returncode == 0

    upgraded = _load(box, _SETTINGS)
    assert upgraded["model"] == "opus"
    assert set(settings["hooks"]) <= set(upgraded["hooks"])
    commands = [(event, handler["command"]) for event, handler in _handlers(upgraded)]
    assert len(commands) == len(set(commands))
    old = {handler["command"] for _, handler in _handlers(settings)}
    assert old.isdisjoint(command for _, command in commands)


@pytest.mark.usefixtures("installed")
def test_install_upgrades_the_old_plugin_and_keeps_its_servers(box):
    servers = set(_load(box, f"{_PLUGIN}/.lsp.json"))

    assert box.oracles("install").returncode == 0

    assert servers <= set(_load(box, f"{_PLUGIN}/.lsp.json"))
    texts = [path.read_text() for path in (box.home / _PLUGIN).rglob("*") if path.is_file()]
    assert not any(str(box.home / "venv") in text for text in texts)


@pytest.mark.usefixtures("installed")
def test_the_commands_in_the_old_plugin_still_start(box):
    language_server = _load(box, f"{_PLUGIN}/.lsp.json")["prose"]
    server = _load(box, f"{_PLUGIN}/.mcp.json")["mcpServers"]["oracles"]

    launched = box.run(box.home / _PLUGIN / "bin/oracles", *language_server["args"])
    with mcp_server(box, server["command"], *server["args"]) as request:
        found = request("tools/call", name="search_memory", arguments={"query": "catamaran"})

    assert launched.stdout == "prose-started\n"
    assert "carriers.txt" in found["content"][0]["text"]
