"""The servers that `install` declares for Claude Code's LSP tool, and their launcher."""

import json

from tests import tools
from tests.e2e.client import CLAUDE

OWN = '[lsp.own]\ncommand = ["cat"]\nextensions = ["own"]\n'


def plugin(box):
    return box.home / ".claude/skills/oracles"


def declared(box):
    file = plugin(box) / ".lsp.json"
    return json.loads(file.read_text()) if file.exists() else {}


def test_only_installed_servers_are_declared_and_never_a_projects_own(box):
    box.commit({"oracles.toml": OWN})
    box.personal('[lsp.gone]\ncommand = ["no-such-server"]\nextensions = ["gone"]\n')
    box.oracles("install", check=True)
    assert declared(box) == {}

    tools.provide(box, "vscode-css-language-server")
    box.oracles("install", check=True)
    assert list(declared(box)) == ["css"]
    assert declared(box)["css"]["diagnostics"] is False


def test_a_named_server_is_remembered_until_uninstall_and_a_later_one_takes_its_files(box):
    box.oracles("install", "--lsp=ty", "--lsp=json", check=True)
    box.oracles("install", check=True)
    assert list(declared(box)) == ["ty", "json"]
    assert declared(box)["json"]["initializationOptions"] == {"handledSchemaProtocols": ["file"]}

    box.oracles("install", "--lsp=basedpyright", check=True)
    assert list(declared(box)) == ["basedpyright", "json"]
    box.oracles("uninstall", check=True)
    assert not plugin(box).exists()


def test_an_unknown_server_is_refused_before_anything_is_written(box):
    result = box.oracles("install", "--lsp=rust-analyser")
    assert result.returncode == 2
    assert 'did you mean "rust-analyzer"?' in result.stderr
    assert not (box.home / ".claude").exists()


def test_the_client_accepts_every_server_and_a_bad_one_is_left_out(box):
    box.personal(OWN + '[lsp.bad]\ncommand = ["cat"]\nextensions = [""]\n')
    names = ["basedpyright", "css", "gopls", "html", "json", "rust-analyzer", "typescript"]
    output = box.oracles("install", *(f"--lsp={name}" for name in names), check=True).stdout
    assert "[lsp.bad] is not declared" in output

    provides = json.loads(box.run(CLAUDE, "plugin", "validate", "--json", plugin(box)).stdout)[
        "provides"
    ]
    assert {server["name"] for server in provides["lspServers"]} == {*names, "own"}
    assert [server["args"] for server in provides["mcpServers"]] == [["mcp"]]


def test_the_launcher_repairs_path_and_switches_downloads_off(box):
    box.program(box.home / ".cargo/bin/cargo", "true")
    script = 'command -v cargo; echo "$CARGO_NET_OFFLINE $CARGO_TARGET_DIR"'
    box.program(box.home / ".cargo/bin/rust-analyzer", script)
    cargo, settings = box.oracles("lsp", "launch", "rust-analyzer").stdout.splitlines()
    assert cargo.endswith("/cargo")
    assert settings.startswith(f"true {box.home}")


def test_the_launcher_runs_a_projects_command_only_once_it_is_trusted(box):
    box.commit({"oracles.toml": '[lsp.css]\ncommand = ["echo", "started"]\n'})
    result = box.oracles("lsp", "launch", "css")
    assert (result.returncode, result.stdout) == (2, "")
    assert "oracles trust" in result.stderr
    box.trust()
    assert box.oracles("lsp", "launch", "css").stdout == "started\n"
