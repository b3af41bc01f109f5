"""Whose change a line is, after git, the user and other agents have moved it about."""

import json
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oracles.core.finding import Outcome, Status, Verdict
from oracles.engine import commit_checks
from tests.sandbox import github_token, sandbox

MODULE = "".join(f"v{number} = {number}\n" for number in range(12))
CALLERS = """
for name in $(cat uses.txt); do grep -q $name api.txt || echo "uses.txt:1: no $name"; done
grep -Hn DEBT api.txt
"""


def prepare(box):
    box.git("config", "user.name", "Tests")
    box.git("config", "user.email", "tests@example.com")
    box.commit({"a.py": MODULE, "b.py": MODULE.replace("v", "w"), ".gitignore": "trees\n"})


@pytest.fixture
def bash(box, agent):
    prepare(box)
    return lambda command: agent.bash(command, box.env)


def check_callers(box):
    command = json.dumps(["sh", "-c", f"! ({CALLERS}) | grep ."])
    box.personal(f'[oracle.callers]\ncommand = {command}\nparser = "lines"')


def by_user(box, command):
    box.run("sh", "-c", command, check=True)


def names(*results):
    return set(re.findall(r"Undefined name `(\w+)`", " ".join(r.agent + r.user for r in results)))


@pytest.mark.parametrize(
    "commands",
    [
        ["git commit -qam x", "git reset -q --hard HEAD~", "git reset -q --hard HEAD@{1}"],
        ["git stash -q", "sed -i s/11$/12/ a.py", "git commit -qam x", "git stash apply -q"],
        ["git commit -qam x", "sed -i /mine/d a.py", "git commit -qam y", "git revert HEAD"],
        ["git switch -qc t", "git commit -qam x", "git switch -q main", "git cherry-pick t"],
        ["git commit -qam x", "git rm -q a.py", "git restore -SW a.py"],
        ["git mv a.py c.py", "git checkout HEAD -- a.py"],
    ],
)
def test_its_line_stays_its_own_whatever_git_does(agent, bash, commands):
    agent.edit("a.py", "v3 = 3", "v3 = mine")
    for command in commands:
        bash(f"export GIT_EDITOR=true; {command}")
    assert names(agent.send("Stop")) == {"mine"}


@pytest.mark.parametrize("rename", ["mv a.py c.py", "git mv a.py c.py && git commit -qam x"])
def test_its_line_is_found_in_a_file_that_the_user_renamed(box, agent, bash, rename):
    agent.edit("a.py", "v3 = 3", "v3 = mine")
    by_user(box, f"echo 'print(users)' >> a.py && {rename} && echo 'x = 1' > a.py")
    stopped = agent.send("Stop")
    assert names(stopped) == {"mine"}
    assert "c.py:4" in stopped.agent


def test_work_in_a_removed_worktree_is_checked_where_it_was_merged(box, agent, bash):
    box.git("worktree", "add", "--quiet", "trees/w")
    worker = replace(agent, cwd=box.root / "trees/w", subagent="worker")
    worker.write("new.py", "print(mine)\n")
    worker.bash("git add -A && git commit -qm x", box.env)
    box.put("draft.py", "print(users)\n")
    assert names(bash("git merge -q w && git worktree remove trees/w")) == set()
    assert names(agent.send("Stop")) == {"mine"}


@pytest.mark.parametrize("exists", [True, False])
def test_a_commit_in_a_worktree_that_the_same_command_removes_is_its_own(box, agent, bash, exists):
    command = "git worktree add -q trees/w"
    if exists:
        by_user(box, f"{command} && echo 'print(users)' >> trees/w/a.py")
        command = "true"
    by_user(box, "git switch -qc mate && echo 'print(theirs)' >> b.py && git commit -qam x")
    by_user(box, "git switch -q main")
    command += " && (cd trees/w && echo 'print(mine)' >> a.py && git commit -qam x)"
    bash(f"{command} && git cherry-pick mate && git merge --no-edit w && git worktree remove w")
    assert names(agent.send("Stop")) == {"mine"}


def test_a_file_whose_earlier_text_is_lost_is_searched_for_secrets(box, agent, bash):
    blob = box.git("rev-parse", "HEAD:a.py")
    (box.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    bash(f"echo '# {github_token()}' >> a.py")
    assert "a.py:13:3 github-token" in agent.send("Stop").agent
    assert "a.py was only searched for secrets" in agent.send("Stop").agent


def test_a_search_of_its_commits_that_failed_is_run_again(box, agent, bash, monkeypatch):
    box.put("../save.sh", f"echo {github_token()} > k.txt; git add k.txt; git commit -qm x")
    bash("sh ../save.sh; git rm -q k.txt; git commit -qm y")
    late = Verdict(outcomes=(Outcome("secrets", Status.FAILED, "out of time"),))
    with monkeypatch.context() as patch:
        patch.setattr(commit_checks, "check", lambda *_: late)
        assert not agent.send("Stop").blocked
    assert agent.send("Stop").blocked


def test_a_commit_on_a_branch_that_the_same_command_left_is_remembered(box, agent, bash):
    bash("git switch -qc t && echo 'print(mine)' >> a.py && git commit -qam x && git switch -q -")
    assert names(agent.send("Stop")) == set()
    by_user(box, "git merge -q t")
    assert names(agent.send("Stop")) == {"mine"}


@pytest.mark.parametrize(
    "command",
    [
        "git merge --squash mate && git commit -qm x",
        "git cherry-pick -n mate",
        "git diff main...mate | git apply",
        "git show mate:a.py > a.py",
        "git merge --no-commit mate",
    ],
)
def test_a_teammates_line_stays_theirs_however_it_arrives(box, agent, bash, command):
    by_user(box, "git switch -qc mate && echo 'print(theirs)' >> a.py && git commit -qam x")
    by_user(box, "git switch -q main && sed -i s/=.0/=1/ a.py && git commit -qam y")
    assert names(bash(command), agent.send("Stop")) == set()
    assert "theirs" in box.read("a.py")


@pytest.mark.parametrize("restore", ["git checkout HEAD~ -- api.txt", "git revert --no-edit HEAD"])
def test_a_restored_files_debt_is_old_and_the_caller_that_it_breaks_is_new(
    box, agent, bash, restore
):
    check_callers(box)
    box.commit({"api.txt": "price DEBT\n", "uses.txt": "cost\n"})
    box.commit({"api.txt": "cost\n"})
    bash(restore)
    woken = agent.send("Stop").agent
    assert "uses.txt:1" in woken
    assert "DEBT" not in woken


def test_an_old_mistake_that_it_makes_again_without_git_is_new(box, agent, bash):
    box.commit({"a.py": "print(again)\n"})
    box.commit({"a.py": "print(1)\n"})
    assert names(bash("sed -i s/1/again/ a.py")) == {"again"}


def test_a_verdict_does_not_outlive_a_change_to_a_file_that_it_never_touched(box, agent, bash):
    check_callers(box)
    box.commit({"api.txt": "cost\nprice\n", "uses.txt": "cost\n"})
    agent.write("api.txt", "cost\n")
    assert not agent.send("Stop").blocked
    box.put("uses.txt", "price\n")
    assert agent.send("Stop").blocked
    box.put("uses.txt", "cost\n")
    assert agent.send("Stop").user == ""


def test_a_commit_alone_does_not_run_the_gate_again(box, agent, bash):
    box.personal(f"""[oracle.count]\ncommand = ["sh", "-c", "echo >> '{box.folder}/runs'"]""")
    agent.write("new.txt", "a\n")
    agent.send("Stop")
    bash("git add -A && git commit -qm x")
    agent.send("Stop")
    assert (box.folder / "runs").read_text() == "\n"


def test_a_secret_that_a_script_committed_blocks_until_its_commit_is_gone(box, agent, bash):
    box.put("../save.sh", f"echo {github_token()} > k.txt; git add k.txt; git commit -qm x")
    bash("sh ../save.sh; git rm -q k.txt; git commit -qm y")
    assert "k.txt:1:1 github-token" in agent.send("Stop").agent
    bash("git reset -q --hard HEAD~2")
    assert agent.send("Stop").user == ""


@pytest.mark.parametrize("rules", ["", "*.env\n!prod.env\n"])
def test_a_secret_that_its_edit_of_gitignore_exposes_blocks(box, agent, rules):
    box.commit({"sub/.gitignore": "*.env\n", "sub/prod.env": f"KEY={github_token()}\n"})
    box.put("users.txt", github_token(1))
    agent.write("sub/.gitignore", rules)
    woken = agent.send("Stop").agent
    assert "sub/prod.env:1" in woken
    assert "users.txt" not in woken


def test_the_user_hears_of_a_file_with_findings_that_git_now_ignores(agent, bash):
    agent.write("report.py", "print(hidden)\n")
    bash("echo report.py >> .git/info/exclude")
    stopped = agent.send("Stop")
    assert not stopped.blocked
    assert "report.py:1:7 F821" in stopped.user


AGENT_COMMANDS = (
    "git add -A; git commit -qm x",
    "git add -A; git commit -qm x; git switch -q other || git switch -qc other",
    "git add -A; git commit -qm x; git switch -q main",
    "git add -A; git commit -qm x; git merge --no-edit other || git merge --abort",
    "git add -A; git commit -qm x; git rebase other || git rebase --abort",
    "git stash -qu",
    "git add -A; git commit -qm x; git stash pop -q || git reset -q --hard",
    "git reset -q --hard",
    "git mv a.py c.py || git mv c.py a.py",
)
USER_COMMANDS = ("git add -A; git commit -qm x", "mv b.py d.py || mv d.py b.py")
STEPS = st.one_of(
    st.tuples(st.sampled_from(["edit", "sed", "user"]), st.integers(0, 23)),
    st.tuples(st.just("git"), st.sampled_from(AGENT_COMMANDS)),
    st.tuples(st.just("user's git"), st.sampled_from(USER_COMMANDS)),
)


@settings(max_examples=12)
@given(st.lists(STEPS, min_size=7, max_size=10))
def test_the_gate_names_exactly_the_agents_lines_that_are_in_the_tree(steps):
    with sandbox() as box:
        prepare(box)
        agent = box.agent()
        for number, (kind, what) in enumerate(steps):
            if kind == "git":
                agent.bash(what, box.env)
            elif kind == "user's git":
                box.run("sh", "-c", what)
            else:
                path = sorted(file.name for file in box.root.glob("*.py"))[what % 2]
                anchor = re.findall(r"^[vw]\d+ = ", box.read(path), re.MULTILINE)[what // 2]
                line = f"print({'users' if kind == 'user' else 'mine'}_{number})"
                if kind == "edit":
                    agent.edit(path, anchor, f"{line}\n{anchor}")
                elif kind == "sed":
                    agent.bash(f"sed -i 's/^{anchor}/{line}\\n&/' {path}", box.env)
                else:
                    box.put(path, box.read(path).replace(anchor, f"{line}\n{anchor}"))
        on_disk = " ".join(file.read_text() for file in box.root.glob("*.py"))
        assert names(agent.send("Stop")) == set(re.findall(r"mine_\d+", on_disk))
