"""`install`, `uninstall` and `doctor` for Codex, Copilot and Gemini."""

import json

import pytest

from oracles.hosts import hook_table
from tests.hosts.agents import HOSTS, OTHERS
from tests.sandbox import BIN

THEIRS = '{"hooks": [{"type": "command", "command": "notify"}]}'
SETTINGS = {
    ".codex/hooks.json": f'{{\n\t"hooks": {{\n\t\t"Stop": [{THEIRS}]\n\t}}\n}}\n',
    ".codex/config.toml": '# Mine.\r\nmodel = "m"\r\n\r\n[mcp_servers.a]\r\ncommand = "a" # b\r\n',
    ".copilot/mcp-config.json": '\ufeff{"mcpServers":{"a":{"command":"é"}}}',
    ".gemini/settings.json": f'// Mine.\n{{\n  "hooks": {{"AfterTool": [{THEIRS}]}} // Why.\n}}\n',
}
HOOK_FILES = {
    "codex": ".codex/hooks.json",
    "copilot": ".copilot/hooks/oracles.json",
    "gemini": ".gemini/settings.json",
}


def texts(box):
    files = (file for file in box.home.rglob("*") if file.is_file() and "backup" not in file.name)
    return {str(file.relative_to(box.home)): box.read(file) for file in files}


def complaints(box, key, part="audit"):
    installation = HOSTS[key].installer().installation(box.root, box.env)
    rows = getattr(installation, part)()
    return "\n".join(row.detail for row in rows if row.level == "problem")


def change(box, key, old, new):
    file = box.home / HOOK_FILES[key]
    file.write_text(file.read_text().replace(old, new))


def test_installing_twice_and_uninstalling_leaves_each_file_as_it_was(box):
    for name, text in SETTINGS.items():
        box.put(box.home / name, text)
    options = [f"--agent={key}" for key in OTHERS]
    box.oracles("install", *options, "--dry-run", check=True)
    assert texts(box) == SETTINGS

    assert "until you trust it" in box.oracles("install", *options, check=True).stdout
    installed = texts(box)
    assert installed.keys() == {*SETTINGS, HOOK_FILES["copilot"]}
    assert all(f"{BIN}/oracles" in text for text in installed.values())
    assert "trusted_hash" not in installed[".codex/config.toml"]
    assert box.oracles("install", *options).stdout.count("already") == len(OTHERS)
    assert texts(box) == installed

    box.oracles("uninstall", "--agent=all", check=True)
    assert texts(box) == SETTINGS


def test_the_switches_among_the_events_of_an_older_gemini_stay(box):
    text = '{"hooks": {"enabled": true, "disabled": ["lint"]}}'
    file = box.put(box.home / HOOK_FILES["gemini"], text)
    box.oracles("install", "--agent=gemini", check=True)
    assert {"enabled", "disabled", "BeforeTool"} <= json.loads(file.read_text())["hooks"].keys()
    box.oracles("uninstall", "--agent=gemini", check=True)
    assert file.read_text() == text


def test_uninstalling_leaves_copilot_the_key_that_it_requires(box):
    for command in ("install", "uninstall"):
        box.oracles(command, "--agent=copilot", check=True)
    assert json.loads(box.read(box.home / ".copilot/mcp-config.json")) == {"mcpServers": {}}


def test_without_codex_doctor_sees_a_hook_that_has_left_its_trusted_position(box):
    box.oracles("install", "--agent=codex", check=True)
    file = box.home / HOOK_FILES["codex"]
    events = "session_start user_prompt_submit pre_tool_use post_tool_use subagent_start stop"
    with (box.home / ".codex/config.toml").open("a") as config:
        for event in [*events.split(), "session_end"]:
            config.write(f'[hooks.state."{file}:{event}:0:0"]\ntrusted_hash = "sha256:0"\n')
    assert complaints(box, "codex") == ""
    change(box, "codex", '"Stop": [', f'"Stop": [{THEIRS},')
    assert complaints(box, "codex").endswith("not trusted: Stop")


def test_a_moved_installation_keeps_its_place_among_codexs_hooks(box):
    box.oracles("install", "--agent=codex", check=True)
    file = box.home / HOOK_FILES["codex"]
    settings = json.loads(file.read_text())
    settings["hooks"]["Stop"].append(json.loads(THEIRS))
    file.write_text(json.dumps(settings).replace(str(BIN), "/old/bin"))
    box.oracles("install", "--agent=codex", check=True)
    assert file.read_text() == json.dumps(settings)


def test_codexs_entries_stay_as_users_have_trusted_them(box):
    box.oracles("install", "--agent=codex", check=True)
    command = {"type": "command", "command": f"{BIN}/oracles-hook --agent=codex"}
    timeouts = {"PreToolUse": 1800, "Stop": 1800, "SessionEnd": 3}
    timeouts |= dict.fromkeys(("SessionStart", "UserPromptSubmit", "PostToolUse"), 30)
    hooks = json.loads(box.read(box.home / HOOK_FILES["codex"]))["hooks"]
    for event, seconds in timeouts.items():
        assert hooks[event] == [{"hooks": [command | {"timeout": seconds}]}]


def test_a_plain_install_only_mentions_the_agents_that_it_sees(box):
    box.program(box.folder / "bin/codex", "exit 1")
    box.env["PATH"] += f":{box.folder / 'bin'}"
    (box.home / ".gemini").mkdir()
    box.oracles("install", "--agent=copilot", check=True)
    said = box.oracles("install", check=True).stdout
    assert [key for key in OTHERS if f"--agent {key}" in said] == ["codex", "gemini"]
    assert not any((box.home / HOOK_FILES[key]).exists() for key in ("codex", "gemini"))


def test_one_agents_broken_file_is_named_and_the_others_are_installed(box):
    config = box.put(box.home / ".codex/config.toml", "[")
    ended = box.oracles("install", "--agent=all")
    assert (ended.returncode, f"{config}: it is not valid TOML" in ended.stderr) == (2, True)
    assert [key for key in OTHERS if (box.home / HOOK_FILES[key]).exists()] == ["copilot", "gemini"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [("--agent=vim", 'no agent "vim"'), ("--agent=gemini --scope=local", "no local scope")],
)
def test_a_choice_that_does_not_exist_is_refused(box, options, cause):
    ended = box.oracles("install", *options.split())
    assert (ended.returncode, cause in ended.stderr, texts(box)) == (2, True, {})


def test_another_programs_server_of_our_name_stays(box):
    theirs = {"mcpServers": {"oracles": {"command": "delphi"}}}
    file = box.put(box.home / ".copilot/mcp-config.json", json.dumps(theirs))
    for command in ("install", "uninstall"):
        box.oracles(command, "--agent=copilot", check=True)
        assert json.loads(file.read_text()) == theirs


@pytest.mark.parametrize("key", ["copilot", "gemini"])
def test_a_hook_whose_program_is_gone_says_so_and_denies_nothing(box, key):
    box.oracles("install", f"--agent={key}", check=True)
    change(box, key, str(BIN), "/gone")
    (_, _, handler), *_ = hook_table.ours(json.loads(box.read(box.home / HOOK_FILES[key])))
    ended = box.run("sh", "-c", handler["command"])
    assert (ended.returncode, "nothing is checked" in str(json.loads(ended.stdout))) == (0, True)
    assert "/gone/oracles-hook, which does not exist" in complaints(box, key)
    assert "not kept off the disk" in complaints(box, key, "self_test")


def test_doctor_proves_each_agent_that_has_the_hooks_and_names_codexs_trust(box):
    box.oracles("install", *(f"--agent={key}" for key in OTHERS), check=True)
    checks = json.loads(box.oracles("doctor", "--format=json").stdout)["checks"]
    problems = [(row["section"], row["name"]) for row in checks if row["status"] == "problem"]
    assert problems == [("codex", "trust")]
    assert [row["section"] for row in checks if row["name"] == "a token"] == OTHERS


@pytest.mark.parametrize(
    ("key", "old", "new", "cause"),
    [
        (
            "gemini",
            '"mcpServers"',
            '"hooksConfig": {"enabled": false}, "mcpServers"',
            "hooksConfig",
        ),
        ("copilot", '"version"', '"disableAllHooks": true, "version"', "disableAllHooks"),
        ("copilot", '"Stop"', '"Notification"', "no oracles hook runs at Stop"),
        ("codex", '"hooks": {', '"hooks": {,', "not valid JSON"),
    ],
)
def test_doctor_finds_what_would_stop_the_hooks(box, key, old, new, cause):
    box.oracles("install", f"--agent={key}", check=True)
    change(box, key, old, new)
    assert cause in complaints(box, key)


@pytest.mark.parametrize("has_user_hooks", [False, True])
def test_doctor_does_not_run_a_command_that_a_clone_has_brought(box, has_user_hooks):
    if has_user_hooks:
        box.oracles("install", "--agent=codex", check=True)
        change(box, "codex", str(BIN), "/gone")
    box.oracles("install", "--agent=codex", "--scope=project", check=True)
    box.put(".codex/hooks.json", box.read(".codex/hooks.json").replace(str(BIN), "."))
    assert "so it was not run" in complaints(box, "codex", "self_test")
