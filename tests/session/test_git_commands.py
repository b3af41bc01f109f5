from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracles.session import git_commands
from oracles.session.git_commands import Push
from oracles.system.deadline import Deadline

NOWHERE = Path("/no/such/folder")


def steps(command):
    return git_commands.steps(command, NOWHERE, {"HOME": "/no/home"}, Deadline())


def pushes(command):
    return list(filter(None, map(git_commands.push_of, steps(command))))


@pytest.mark.parametrize(
    "command",
    [
        "git push",
        "/usr/bin/git -c a.b=c --no-pager push -fu origin HEAD 2>&1 | tail -3",
        "make || true; git push -o ci.skip origin >log",
        "# it's time\ngit \\\n  push",
        "env A=1 timeout 60 sudo -u git git push",
        "time command git push",
        "bash -lc 'git push'",
        "bash <<EOF\ngit push\nEOF",
        "eval 'git push'",
        "if true; then (git push); fi",
        "for try in 1; do git push && break; done",
        'git push origin "$(git branch --show-current)"',
        "git commit -F - <<'EOF' && git push\nIt's done\nEOF",
        "git commit -F - <<'EOF'\nIt's done\nEOF\ngit push",
        'git commit -m "$(cat <<\'EOF\'\nSay "it\'s (nearly done"\nEOF\n)" && git push',
        'url="$(gh pr create --fill)"',
        "gh -R a/b pr create --title --help",
        "glab mr create -f",
        "gh repo create app --source . --push",
        "hub pull-request",
        "git review",
        "gt submit --stack",
        "jj git push",
    ],
)
def test_a_push_is_recognised_however_it_is_spelled(command):
    assert pushes(command) == [Push(("HEAD",))]


@pytest.mark.parametrize(
    "command",
    [
        "git push --dry-run",
        "git push -nf origin main",
        "git push origin --delete topic",
        "git push origin :topic",
        "git push --help",
        "git stash push",
        "echo git push",
        "grep -r 'gh pr create' .",
        "ls # git push",
        "cat > notes <<EOF\ngit push\nEOF",
        "git commit -m 'a; git push'",
        "gh pr view",
        "gh pr create --dry-run",
        "gh repo create app",
    ],
)
def test_a_lookalike_is_not_a_push(command):
    assert pushes(command) == []


@pytest.mark.parametrize(
    ("command", "push"),
    [
        ("git push origin +a:b c :d tag v1", Push(("a", "c", "v1"))),
        ("git push --all", Push((), ("--branches",))),
        ("git push origin main --tags", Push(("main",), ("--tags",))),
        ("git push origin 'refs/heads/*:refs/heads/*'", Push((), ("--glob=refs/heads/*",))),
        ("gh pr merge 7", Push()),
    ],
)
def test_a_push_names_what_it_sends(command, push):
    assert pushes(command) == [push]


@pytest.mark.parametrize(
    ("command", "folder"),
    [
        ("cd a && git -C b push", NOWHERE / "a/b"),
        ("(cd a); git push", NOWHERE),
        ("pushd a; popd; git push", NOWHERE),
        ('to=a; cd "$to" && cd .. && cd b && git push', NOWHERE / "b"),
        ("cd ~/a; git push", Path("/no/home/a")),
        ("git --git-dir=a/.git push", NOWHERE / "a"),
    ],
)
def test_a_step_knows_its_folder(command, folder):
    assert steps(command)[-1].folder == folder


PIECES = [*" '\"\\;&|<>()$#\n=/{},*~`\0", "git ", "push", "commit", " -C ", "cd ", "sh -c ", "<<E"]


@given(st.lists(st.sampled_from(PIECES), max_size=20))
def test_any_text_can_be_read(pieces):
    for step in steps("".join(["git ", *pieces])):
        assert step.folder.is_absolute()
        assert not (git_commands.commits(step) and git_commands.push_of(step))
