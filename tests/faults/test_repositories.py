"""Repositories, and files in them, that are not what one expects."""

import os
import shutil

import pytest

from tests.faults.harm import REPORTED, TYPO, faults, files_in, is_caught
from tests.sandbox import github_token, places

BY_SHELL = "echo 'print(typo)' > by_shell.py"
PICTURE = b"\x89PNG\0\0\1\0"


def is_caught_by_shell(agent, box, command=BY_SHELL):
    heard = agent.bash(command, box.env)
    assert heard.user == ""
    return REPORTED in heard.agent


def test_with_a_git_that_refuses_edits_are_checked_and_the_rest_is_told(box, agent):
    box.commit({"old.py": "x = 1\n"})
    git = box.program(box.folder / "bin/git", "echo 'fatal: dubious ownership' >&2; exit 128")
    box.env["PATH"] = str(git.parent)
    assert agent.write("key.txt", github_token()).denied
    assert REPORTED in agent.write("a.py", TYPO).agent
    assert REPORTED in agent.send("Stop").agent
    assert "through the shell" in agent.bash(BY_SHELL, box.env).user
    ended = box.oracles("check")
    assert ended.returncode == 2
    assert "dubious ownership" in ended.stderr


def test_a_git_that_is_nowhere_to_be_found_is_named(box, agent, monkeypatch):
    which = shutil.which
    monkeypatch.setattr(
        shutil, "which", lambda name, **how: None if name == "git" else which(name, **how)
    )
    assert is_caught(agent)
    assert "git is not on PATH" in agent.bash(BY_SHELL, box.env).user


def test_without_a_repository_edits_are_checked_and_the_shell_is_said_not_to_be(box, agent):
    shutil.rmtree(box.root / ".git")
    assert is_caught(agent)
    assert agent.bash("ls", box.env).user == ""
    assert "through the shell" in agent.bash(BY_SHELL, box.env).user
    assert agent.bash(BY_SHELL, box.env).user == ""


def test_before_the_first_commit(box, agent):
    assert is_caught(agent)
    assert is_caught_by_shell(agent, box, f"{BY_SHELL}; git add --all")
    assert [path for path, _, _ in places(box.check("--staged"))] == ["a.py", "by_shell.py"]


@pytest.mark.parametrize(
    ("path", "content"),
    [(".git/index", "rubbish"), (".git/HEAD", "rubbish"), (".git/config", "[broken")],
)
def test_a_damaged_repository_is_left_as_it_is(box, agent, path, content):
    box.commit({"old.py": "x = 1\n"})
    box.put(path, content)
    assert REPORTED in agent.write("a.py", TYPO).agent
    assert REPORTED in agent.send("Stop").agent
    assert "through the shell" in agent.bash(BY_SHELL, box.env).user
    assert box.read(path) == content


def test_a_locked_index_is_no_obstacle(box, agent):
    box.commit({"old.py": "x = 1\n"})
    lock = box.put(".git/index.lock", "theirs")
    assert is_caught(agent)
    assert is_caught_by_shell(agent, box)
    assert lock.read_text() == "theirs"


def test_in_a_worktree_even_once_its_repository_is_gone(box):
    box.commit({"old.py": "print(debt)\n"})
    box.git("worktree", "add", "--quiet", "--detach", box.folder / "linked")
    agent = box.agent(box.folder / "linked")
    assert is_caught(agent)
    assert is_caught_by_shell(agent, box)
    assert files_in(box.root) == {"old.py": b"print(debt)\n"}
    shutil.rmtree(box.root / ".git")
    assert is_caught(box.agent(box.folder / "linked"), "b.py")


@pytest.fixture
def submodule(box):
    box.commit({"old.py": "print(debt)\n"})
    box.git("clone", "--quiet", box.root, box.folder / "library")
    box.git("-c", "protocol.file.allow=always", "submodule", "add", box.folder / "library", "lib")
    box.commit()


def test_in_a_submodule(box, agent, submodule):
    assert is_caught(agent, "lib/a.py")
    assert is_caught_by_shell(agent, box, f"cd lib && {BY_SHELL}")
    assert is_caught_by_shell(agent, box, "echo 'print(typo)' >> lib/old.py")
    assert "debt" not in agent.send("Stop").agent


def test_a_file_in_a_submodule_is_not_called_clean_from_above(box, submodule):
    box.put("lib/a.py", TYPO)
    ended = box.oracles("check", "old.py", "lib/a.py")
    assert ended.returncode == 2
    assert "a repository of its own" in ended.stderr


def test_an_edit_through_a_symlink_to_outside_keeps_the_link(box, agent):
    target = box.put(box.folder / "outside/real.py", "")
    box.put(target.with_name("ruff.toml"), "[format]")
    (box.root / "a.py").symlink_to(target)
    assert f"real.py:1:7 {REPORTED}" in agent.write("a.py", "print( typo )\n").agent
    assert (box.root / "a.py").is_symlink()
    assert target.read_text() == TYPO
    assert REPORTED in agent.send("Stop").agent


def test_a_project_that_is_reached_through_a_symlink(box):
    (box.folder / "link").symlink_to(box.root)
    agent = box.agent(box.folder / "link")
    assert is_caught(agent)
    assert is_caught_by_shell(agent, box)


ODDITIES = {
    "fifo": os.mkfifo,
    "loop": lambda path: path.symlink_to(path),
    "dangling": lambda path: path.symlink_to("nowhere"),
    "upwards": lambda path: path.symlink_to(".."),
}
CONFIGS = (
    *("oracles.toml", "pyproject.toml", "ruff.toml", "sgconfig.yml", ".oracles/rules/a.yml"),
    *("package.json", "tsconfig.json", "mypy.ini", ".secrets.baseline", ".nvmrc", ".editorconfig"),
    *("CLAUDE.md", "AGENT.md", ".claude/settings.json", ".claude/rules/a.md", ".oracles/memory"),
)


@pytest.mark.parametrize("oddity", ODDITIES)
def test_an_oddity_in_place_of_each_config_hides_no_mistake(box, agent, oddity):
    box.commit({"old.py": "x = 1\n"})
    for name in CONFIGS:
        (box.root / name).parent.mkdir(parents=True, exist_ok=True)
        ODDITIES[oddity](box.root / name)
    start = agent.send("SessionStart", source="startup")
    heard = [agent.write("a.py", TYPO), agent.bash(BY_SHELL, box.env), agent.send("Stop")]
    assert all(REPORTED in item.agent for item in heard)
    assert "a fault" not in sum(heard, start + agent.send("Stop")).user, faults(box)


def test_oddities_in_the_tree_are_passed_over_by_every_tempo(box, agent):
    box.personal('[oracle.todo]\ncommand = ["sh", "-c", "! grep -Hn TODO a.py"]\nparser = "lines"')
    box.commit({f"was_{name}.py": "x = 1\n" for name in ODDITIES} | {"a.py": "# TODO: old\n"})
    for name, make in ODDITIES.items():
        (box.root / f"was_{name}.py").unlink()
        for path in (f"was_{name}.py", f"{name}.py", f"{name}.md", name):
            make(box.root / path)
    assert REPORTED in agent.bash("echo 'print(typo)  # TODO: new' >> a.py", box.env).agent
    heard = agent.send("Stop")
    assert REPORTED in heard.agent
    assert "TODO: new" in heard.agent
    assert "TODO: old" not in heard.agent
    assert ("a.py", 2, "F821") in places(box.check("--all", "--tempo=edit"))


def test_a_git_that_waits_on_a_fifo_does_not_let_a_secret_through(box, agent, monkeypatch):
    monkeypatch.setattr("oracles.engine.exclusions._GIT_SECONDS", 0.2)
    os.mkfifo(box.root / ".gitignore")
    assert agent.write("key.txt", github_token()).denied


@pytest.mark.parametrize("oddity", ["fifo", "loop"])
def test_an_edited_file_that_turns_into_an_oddity_is_told_at_stop(box, agent, oddity):
    agent.write("a.py", TYPO)
    (box.root / "a.py").unlink()
    ODDITIES[oddity](box.root / "a.py")
    assert "skipped: a.py: it " in agent.send("Stop").user


def test_a_binary_file_that_becomes_text_is_read(box, agent):
    box.commit({"notes.txt": PICTURE})
    box.put(box.folder / "text", github_token())
    assert "github-token" in agent.bash("cat ../text > notes.txt", box.env).agent


def test_deleting_a_binary_file_is_a_change(box, agent):
    box.personal('[oracle.assets]\ncommand = ["ls", "logo.png"]\nfiles = ["*.png"]')
    box.commit({"logo.png": PICTURE})
    agent.bash("rm logo.png; touch __init__.py", box.env)
    assert "assets" in agent.send("Stop").agent
