"""One call that adds, changes, moves and deletes several files."""

import pytest

from oracles.hosts import apply_patch
from oracles.hosts.simulator import ToolUse
from oracles.session.events import Write
from oracles.system.files import SIZE_LIMIT
from tests.hosts.agents import simulate
from tests.sample_documents import TICKET
from tests.sandbox import github_token

DEBT = "def total(lines):\n    first = lines[0]\n    return first + old_debt\n"


def updated(text, hunks, cwd):
    patch = f"*** Begin Patch\n*** Update File: a\n{hunks}*** End Patch\n"
    (write,) = apply_patch.writes(patch, cwd, lambda file: Write(file, text, text))
    assert write.before == text
    return write.after


@pytest.mark.parametrize(
    ("text", "hunks", "expected"),
    [
        ("a\nb\na\nb\n", "@@\n a\n-b\n+1\n@@\n-b\n+2\n", "a\n1\na\n2\n"),
        ("x\ndef f:\nx\n", "@@ def f:\n-x\n+y\n", "x\ndef f:\ny\n"),
        ("x\nx\n", "@@\n-x\n+y\n*** End of File\n", "x\ny\n"),
        ("a\n\n  b  \n", " a\n\n-b\n+c\n", "a\n\nc\n"),
        (" x\nx", "@@\n-x\n+y\n", " x\ny\n"),
        ("a\nb\nc\n", "@@\n-a\n+1\n\n@@\n-c\n+3\n\n", "1\nb\n3\n"),
        ("it\u2019s \u2014 a\nb\n", "@@\n-it's - a\n+x\n", "x\nb\n"),
        ("a\n", "@@\n+b\n", "a\nb\n"),
        ("a\n", "@@\n nowhere\n+b\n", "a\nb\n"),
        ("*** Add File: b\nx\n", "@@\n *** Add File: b\n-x\n", "*** Add File: b\n"),
    ],
)
def test_hunks_are_placed_by_their_lines(tmp_path, text, hunks, expected):
    assert updated(text, hunks, tmp_path) == expected


def test_two_sections_on_one_file_make_one_write(tmp_path):
    patch = "*** Delete File: a\n*** Add File: a\n+new\n*** Update File: a\n*** Move to: b c\n"
    writes = apply_patch.writes(patch, tmp_path, lambda file: Write(file, "old\n", "old\n"))
    assert writes == [Write(tmp_path / "b c", "old\n", "new\n", moved_from=tmp_path / "a")]


@pytest.fixture(params=["codex", "copilot"])
def agent(request, box):
    return simulate(box, request.param)


@pytest.fixture
def apply(request, box, agent):
    """Send a patch, and in between its hooks leave the files as given."""

    def apply(body, files):
        patch = f"*** Begin Patch\n{body}*** End Patch\n"
        is_codex = request.node.callspec.params["agent"] == "codex"
        tool = ("apply_patch", {"command": patch}) if is_codex else ("Edit", patch)

        def act():
            for path, text in files.items():
                (box.root / path).unlink() if text is None else box.put(path, text)

        return agent.use(ToolUse(*tool, {}), act)

    return apply


def added(text, mark="+"):
    return "".join(f"{mark}{line}\n" for line in text.splitlines())


def test_a_secret_in_any_file_denies_all_of_it(box, apply):
    box.commit({"b.py": "x = 1\n"})
    body = f'*** Add File: a.py\n+x = 1\n*** Update File: b.py\n@@\n-x=1\n+T = "{github_token()}"\n'
    result = apply(body, {"a.py": "x = 1\n"})
    assert result.denied
    assert "b.py:" in result.agent


def test_a_moved_file_keeps_its_old_debt_and_its_old_secret(box, agent, apply):
    old = f'{DEBT}T = "{github_token()}"\n'
    box.commit({"a.py": old})
    body = "*** Update File: a.py\n*** Move to: sub/b.py\n@@\n+print(missing)\n"
    result = apply(body, {"a.py": None, "sub/b.py": f"{old}print(missing)\n"})
    for heard in (result, agent.end_turn()):
        assert "sub/b.py:5:7 F821" in heard.agent
        assert "old_debt" not in heard.agent


def test_a_secret_may_not_move_out_of_an_ignored_file(box, apply):
    box.commit({".gitignore": ".env\n"})
    box.put(".env", f"T={github_token()}\n")
    assert apply("*** Update File: .env\n*** Move to: env.txt\n@@\n+A=1\n", {}).denied


def test_code_that_moves_to_a_file_named_earlier_in_the_patch_is_old(box, apply):
    box.commit({"a.py": f"{DEBT}x = 1\n"})
    body = f"*** Add File: b.py\n{added(DEBT)}*** Update File: a.py\n@@\n{added(DEBT, '-')}"
    assert apply(body, {"b.py": DEBT, "a.py": "x = 1\n"}).agent == ""


def test_a_deletion_that_breaks_an_import_wakes_the_agent(box, agent, apply):
    box.commit({"lib.py": "x = 1\n", "app.py": "from lib import x\n\nprint(x)\n", "i.png": b"\0\1"})
    result = apply("*** Delete File: lib.py\n*** Delete File: i.png\n", {"lib.py": None})
    assert result.user == ""
    assert "app.py:1" in agent.end_turn().agent


@pytest.mark.parametrize("log", [0, SIZE_LIMIT])
@pytest.mark.parametrize("body", ["*** Delete File: a.md\n", "*** Update File: a.md\n+More.\n"])
def test_a_users_note_of_any_size_is_protected(box, apply, body, log):
    box.put("a.md", f"{TICKET}\n## Log\n{'x' * log}\n")
    assert apply(body, {}).denied


def test_no_file_may_be_moved_over_a_users_note(box, apply):
    box.commit({"note.md": TICKET, "a.md": "Mine.\n"})
    assert apply("*** Update File: a.md\n*** Move to: note.md\n@@\n+More.\n", {}).denied


def test_a_link_to_a_users_note_may_be_deleted(box, apply):
    (box.root / "link.md").symlink_to(box.put("note.md", TICKET))
    result = apply("*** Delete File: link.md\n", {"link.md": None})
    assert (result.denied, result.agent, result.user) == (False, "", "")


def test_a_file_that_is_too_large_is_skipped_for_that_reason(apply):
    text = f"# {'x' * SIZE_LIMIT}\n"
    said = apply(f"*** Add File: a.py\n+{text}", {"a.py": text}).user
    assert ("over the limit" in said, "not recorded" in said) == (True, False)


def test_the_files_of_one_patch_share_one_message(box, apply):
    box.commit({"ruff.toml": "[format]"})
    files = {"a.py": "print( one )\n", "b.py": "print( two )\n"}
    result = apply("".join(f"*** Add File: {p}\n+{text}" for p, text in files.items()), files)
    assert result.agent.count("oracles:") == 1
    assert result.agent.count("F821") == 2
    assert result.agent.endswith("read them before editing: a.py, b.py")


def test_a_patch_that_we_cannot_read_is_reported_only_if_it_was_applied(apply):
    assert "names no file" in apply("*** Graft File: a.py\n", {"a.py": ""}).user
