import shlex

import pytest


@pytest.fixture
def env_file(box):
    box.env["CLAUDE_ENV_FILE"] = str(box.folder / "env.sh")
    return box.folder / "env.sh"


def in_bash(box, env_file, command):
    assert box.agent().send("SessionStart", source="startup").user == ""
    return box.run("bash", "-c", f". {shlex.quote(str(env_file))}; {command}").stdout.strip()


@pytest.mark.parametrize(
    "folder",
    [
        *(".cargo/bin", "go/bin", ".local/bin", ".volta/bin", ".bun/bin", ".deno/bin"),
        *(".local/share/fnm/aliases/default/bin", ".local/share/pnpm", ".pyenv/shims"),
        *(".local/share/mise/shims", ".asdf/shims", ".linuxbrew/bin"),
        *("../my projé/.venv/bin", "../my projé/node_modules/.bin"),
    ],
)
def test_a_tool_outside_path_is_found(box, env_file, folder):
    box.program(box.home / folder / "some-tool", "echo found")
    assert in_bash(box, env_file, "some-tool") == "found"


def test_a_moved_home_is_followed(box, env_file):
    box.env["CARGO_HOME"] = str(box.folder / "elsewhere")
    box.program(box.folder / "elsewhere/bin/some-tool", "echo found")
    assert in_bash(box, env_file, "some-tool") == "found"


@pytest.mark.parametrize(
    ("nvmrc", "version"),
    [
        (None, "v20.9.0"),
        ("18\r\n", "v18.10.0"),
        ("# pinned\nv18.2.0\n", "v18.2.0"),
        ("lts/*", "v18.2.0"),
        ("node", "v22.1.0"),
        ("16", "v20.9.0"),
    ],
)
def test_nvm_follows_nvmrc_or_else_its_default(box, env_file, nvmrc, version):
    nvm = box.home / ".nvm"
    for installed in ("v18.2.0", "v18.10.0", "v20.9.0", "v22.1.0"):
        box.program(nvm / "versions/node" / installed / "bin/nvm-node", f"echo {installed}")
    for alias, target in {
        "default": "20",
        "lts/*": "lts/hydrogen",
        "lts/hydrogen": "v18.2.0",
    }.items():
        box.put(nvm / "alias" / alias, target + "\n")
    if nvmrc:
        box.put(".nvmrc", nvmrc)
    assert in_bash(box, env_file, "nvm-node") == version


def test_a_name_that_is_already_found_keeps_its_program(box, env_file):
    box.program(".venv/bin/git", "echo impostor")
    assert in_bash(box, env_file, "git --version").startswith("git version")


def test_a_personal_extra_stays_text_whatever_its_name(box, env_file):
    box.personal('path = ["~/it\'s $(touch ran) here"]')
    box.program(box.home / "it's $(touch ran) here/some-tool", "echo found")
    assert in_bash(box, env_file, "some-tool") == "found"
    assert not (box.root / "ran").exists()


def test_writing_twice_changes_nothing_and_other_hooks_lines_stay(box, env_file):
    env_file.write_text("export THEIRS=kept")
    box.program(box.home / ".cargo/bin/some-tool", "echo found")
    assert in_bash(box, env_file, "some-tool; echo $THEIRS") == "found\nkept"
    once = env_file.read_text()
    box.agent().send("SessionStart", source="compact")
    assert env_file.read_text() == once


def test_our_own_subprocesses_get_the_repaired_path(box, agent):
    box.program(box.home / ".local/bin/helper-tool", "echo '[]'")
    box.program(".venv/bin/ruff", "exec helper-tool")
    result = agent.write("a.py", "print(missing)\n")
    assert (result.agent, result.user) == ("", "")
