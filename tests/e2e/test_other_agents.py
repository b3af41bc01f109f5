"""Codex, Copilot and Gemini themselves, with our hooks as `oracles install` leaves them."""

import json

import pytest

from oracles.hosts.codex import trust
from tests.e2e.client import bash, edit, write
from tests.e2e.other_clients import (
    Codex,
    Copilot,
    Gemini,
    McpTool,
    patch,
    play,
    provide,
    trust_codex_hooks,
)
from tests.sandbox import BIN, github_token

FILES = {
    "lib.py": "def greet():\n    return 1\n",
    "app.py": "from lib import greet\n\nprint(greet())\n",
    "docs/ships.md": "# Ships\n\nA catamaran has two hulls.\n",
}
SEARCH = {
    "codex": "mcp__oracles/search_memory",
    "copilot": "oracles-search_memory",
    "gemini": "mcp_oracles_search_memory",
}


def install(box, name):
    box.oracles("install", f"--agent={name}", check=True)
    if name == "codex":
        trust_codex_hooks(box)


@pytest.mark.parametrize("client", [Codex(), Copilot(), Gemini()], ids=lambda client: client.name)
def test_a_whole_session(box, client):
    box.commit(FILES)
    earlier = box.agent()
    earlier.write("left.py", "print(left_behind)\n")
    earlier.end_turn()
    install(box, client.name)

    brief, token, typo, by_shell, push, _, found, _, wake, *rest = play(
        box,
        client,
        write(box.root / "deploy.py", f'TOKEN = "{github_token()}"\n'),
        write(box.root / "typo.py", "print(missing)\n"),
        bash("rm typo.py; echo 'print(absent)' > shell.py; echo $((1200 + 34))"),
        bash("git push"),
        bash("rm shell.py"),
        McpTool(SEARCH[client.name], {"query": "catamaran"}, "two hulls"),
        edit(box.root / "lib.py", "def greet():", "def hello():"),
        "Done.",
        write(box.root / "clean.py", "print(1)\n"),
        "It stays.",
    ).heard

    assert "left.py" in brief
    assert "it contains a secret" in token
    assert not (box.root / "deploy.py").exists()
    assert "Undefined name `missing`" in typo
    assert "Undefined name `absent`" in by_shell
    assert "1234" in by_shell
    assert "two hulls" in found
    assert "no part of the command ran" in push
    assert "app.py:1" in wake
    assert ["oracles:" in text for text in rest] == [False]


@pytest.mark.parametrize("client", [Codex(), Copilot("gpt-5.4")], ids=lambda client: client.name)
def test_one_patch_adds_moves_and_deletes(box, client):
    box.commit(FILES | {"old.py": "print(old_debt)\nprint(1)\n"})
    install(box, client.name)
    body = (
        "*** Add File: new.py\n+print(missing)\n*** Delete File: lib.py\n"
        "*** Update File: old.py\n*** Move to: moved.py\n@@\n-print(1)\n+print(absent)\n"
    )
    _, edited, wake = play(box, client, patch(body)).heard
    for heard in (edited, wake):
        assert "new.py:1:7 F821" in heard
        assert "moved.py:2:7 F821" in heard
        assert "old_debt" not in heard
    assert "app.py:1" in wake


@pytest.mark.parametrize("has_own_hooks", [False, True])
def test_copilot_through_claude_codes_settings_hears_each_finding_once(box, has_own_hooks):
    box.oracles("install", "--scope=project", *["--agent=all"] * has_own_hooks, check=True)
    box.commit()
    model = play(
        box,
        Copilot(),
        write(box.root / "deploy.py", f'TOKEN = "{github_token()}"\n'),
        write(box.root / "typo.py", "print(missing)\n"),
    )
    assert not (box.root / "deploy.py").exists()
    assert [text.count("F821") for text in model.heard] == [0, 0, 1, 1]
    assert model.printed.count("typo.py:1:7 F821") == 1


def test_gemini_works_on_when_our_program_is_gone(box):
    install(box, "gemini")
    settings = box.home / ".gemini/settings.json"
    hooks = json.loads(settings.read_text().replace(str(BIN), "/gone"))["hooks"]
    settings.write_text(json.dumps({"hooks": hooks}))
    model = play(box, Gemini(), write(box.root / "a.py", "print(1)\n"))
    assert box.read("a.py") == "print(1)\n"
    assert "nothing is checked" in model.printed


def test_doctor_learns_from_codex_whether_it_trusts_our_hooks(box):
    def verdict():
        (row,) = trust.examine([hooks], box.root, box.env)
        return row.detail

    hooks = box.home / ".codex/hooks.json"
    provide(box, "codex")
    box.oracles("install", "--agent=codex", check=True)
    assert "stop (untrusted)" in verdict()
    trust_codex_hooks(box)
    assert verdict() == "Codex trusts each of our hooks"
    hooks.write_text(hooks.read_text().replace("1800", "60"))
    assert verdict().endswith("in silence: preToolUse (modified), stop (modified)")
