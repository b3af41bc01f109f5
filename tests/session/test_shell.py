"""Edits made through the shell."""

import pytest

from tests.sandbox import GIT, github_token

DEBT = "x = 1\nprint(old_debt)\ny = 2\nz = 3\nw = 4\n"
TYPO = "echo 'print(typo)' >> a.py"


@pytest.fixture
def bash(box, agent):
    box.git("config", "user.name", "Tests")
    box.git("config", "user.email", "tests@example.com")
    box.commit({"a.py": DEBT, "b.py": "b = 1\n"})
    return lambda command: agent.bash(command, box.env)


@pytest.fixture
def theirs(box, bash):
    """A branch on which someone else has added debt to `a.py`, and a file with more."""
    box.git("switch", "--quiet", "--create", "theirs")
    box.commit({"a.py": f"print(their_debt)\n{DEBT}", "c.py": "print(their_debt)\n"})
    box.git("switch", "--quiet", "main")


def undefined_names(result):
    assert result.user == ""
    return [line.split("`")[1] for line in result.agent.splitlines() if "F821" in line]


@pytest.mark.parametrize(
    "command",
    [
        "sed -i.bak 's/= 2/= typo/' a.py && rm a.py.bak",
        "mkdir new && cat > 'new/é f.py' <<EOF\nprint(typo)\nEOF",
        f"{TYPO}; exit 3",
        f"{TYPO} && git commit -qam Work",
        f"git switch -qc work && {TYPO} && git add -A && git commit -qm Work",
        f"{TYPO} && git commit -qa --amend --no-edit",
        f"{TYPO} && mv a.py moved.py",
    ],
)
def test_a_new_mistake_is_reported_alone_with_that_call_and_again_at_stop(agent, bash, command):
    result = bash(command)
    assert undefined_names(result) == ["typo"]
    assert "the command ran" in result.agent
    assert undefined_names(agent.send("Stop")) == ["typo"]


@pytest.mark.parametrize("move", ["mv", "git mv"])
def test_debt_stays_old_in_a_file_that_is_moved(agent, bash, move):
    assert undefined_names(bash(f"{move} a.py moved.py")) == []
    assert undefined_names(agent.edit("moved.py", "x = 1", "x = 0")) == []
    assert undefined_names(bash("mv moved.py again.py")) == []
    assert undefined_names(agent.send("Stop")) == []


def test_what_a_user_changed_between_calls_is_not_the_agents(box, agent, bash):
    bash("touch other.txt")
    box.put("a.py", f"print(users)\n{DEBT}")
    box.put("untracked.py", "print(users)\n")
    assert undefined_names(bash(TYPO)) == ["typo"]
    assert undefined_names(agent.send("Stop")) == ["typo"]


@pytest.mark.parametrize(
    "command",
    [
        "git checkout -q theirs",
        "git merge -q theirs",
        "git pull -q . theirs",
        "git rebase -q theirs",
        "git cherry-pick theirs",
        "git merge --squash theirs",
        "git checkout theirs -- a.py c.py",
        "git reset -q --hard theirs",
        "sh -c 'git merge -q theirs'",
    ],
)
@pytest.mark.parametrize("then", ["", " && touch done.txt", f" && {TYPO}"])
def test_what_git_brought_in_is_not_the_agents(agent, bash, theirs, command, then):
    expected = ["typo"] * (TYPO in then)
    assert undefined_names(bash(command + then)) == expected
    assert undefined_names(agent.send("Stop")) == expected


def test_its_own_commit_stays_its_own_through_a_rebase_in_the_same_command(agent, bash, theirs):
    assert undefined_names(bash(f"{TYPO} && git commit -qam Work && git rebase -q theirs")) == [
        "typo"
    ]


def test_a_merge_conflict_is_not_the_agents_mistake(box, agent, bash, theirs):
    box.commit({"a.py": f"ours = 1\n{DEBT}"})
    assert bash("git merge theirs; touch done.txt").agent == ""
    assert "<<<" in box.read("a.py")


@pytest.mark.parametrize("then", ["", " && touch done.txt"])
def test_a_users_stash_is_not_the_agents(box, bash, then):
    box.put("a.py", f"{DEBT}print(stashed)\n")
    box.put("new.py", "print(stashed)\n")
    box.git("stash", "--include-untracked")
    assert undefined_names(bash(f"git stash pop{then}")) == []


@pytest.mark.parametrize("added", ["", "print(stashed)\n"])
def test_a_stash_that_renames_a_file_leaves_its_newer_lines_to_their_author(
    box, agent, bash, added
):
    lines = "".join(f"value_{number} = {number}\n" for number in range(10))
    box.commit({"old.py": lines})
    box.git("mv", "old.py", "new.py")
    box.put("new.py", added + lines)
    box.git("stash")
    box.commit({"old.py": f"{lines}print(theirs)\n"})
    heard = bash("git stash pop && echo 'print(own)' >> new.py")
    assert undefined_names(heard) == undefined_names(agent.send("Stop")) == ["own"]


def test_its_own_work_comes_back_with_its_stash(agent, bash):
    bash(TYPO)
    bash("git stash")
    assert undefined_names(agent.send("Stop")) == []
    bash("git stash pop")
    assert undefined_names(agent.send("Stop")) == ["typo"]


def test_another_agents_edit_during_the_command_is_not_this_ones(box, agent, bash):
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "1"}
    agent.send("PreToolUse", **call)
    assert box.agent().edit("b.py", "1", "others").blocked
    assert agent.send("PostToolUse", **call).agent == ""


def test_a_command_that_goes_to_another_work_tree_is_followed(box, bash):
    box.git("worktree", "add", "--quiet", box.folder / "w")
    assert f"\n{box.folder}/w/a.py:6:7 F821" in bash(f"cd ../w && {TYPO}").agent


def test_a_secret_blocks_as_soon_as_it_is_seen_whatever_the_budget(box, bash):
    box.env["ORACLES_BUDGET_MS"] = "1"
    result = bash(f"echo {github_token()} > key.txt")
    assert result.blocked
    assert "key.txt:1:1 github-token" in result.agent


def test_what_the_budget_cannot_cover_is_left_to_the_gate(box, agent, bash):
    box.env["ORACLES_BUDGET_MS"] = "1"
    result = bash("for n in $(seq 300); do echo 'print(typo)' > f$n.py; done")
    assert "left to the end of the turn" in result.user
    assert "and 290 more" in agent.send("Stop").agent


def test_the_file_is_not_reformatted_on_the_spot(box, agent, bash):
    box.commit({"ruff.toml": "[format]"})
    assert bash("echo 'c  = 2' >> b.py").agent == ""
    assert box.read("b.py") == "b = 1\nc  = 2\n"
    assert "b.py:2:1 unformatted" in agent.send("Stop").agent


def test_binaries_links_and_ignored_files_are_skipped_silently(box, bash):
    box.commit({".gitignore": "out/"})
    result = bash("mkdir out; cp a.py out/; ln -s a.py link.py; head -c 99 /dev/zero > a.bin")
    result += bash("head -c 9 /dev/zero >> a.bin; mv a.bin b.bin")
    assert (result.agent, result.user) == ("", "")


def test_git_status_runs_twice_at_most_and_not_at_all_for_a_read(box, bash):
    log = box.folder / "calls"
    box.program(box.folder / "bin/git", f"echo $1 >> '{log}'; exec '{GIT}' \"$@\"")
    box.env["PATH"] = f"{box.folder}/bin:{box.env['PATH']}"
    bash("cat a.py | wc -l")
    assert not log.exists()
    bash(TYPO)
    assert log.read_text().split().count("status") == 2


def test_it_works_before_the_first_commit(box, agent):
    identity = "-c user.name=Tests -c user.email=tests@example.com"
    command = f"{TYPO} && git add -A && git {identity} commit -qm First"
    assert undefined_names(agent.bash(command, box.env)) == ["typo"]


@pytest.fixture
def conflict(box, bash, theirs):
    box.commit({"a.py": f"ours = 1\n{DEBT}"})
    assert (
        bash("git add -A && git commit -qm Work --allow-empty; git merge theirs; touch x").agent
        == ""
    )


def test_a_marker_that_the_agent_leaves_in_a_conflict_wakes_it(agent, conflict):
    assert agent.edit("a.py", f"{'<' * 7} HEAD\nours = 1\n{'=' * 7}\n", "").user == ""
    assert "conflict-marker" in agent.send("Stop").agent


def test_a_resolution_is_blamed_for_its_own_mistake_and_for_neither_sides_debt(
    agent, bash, conflict
):
    assert undefined_names(
        bash(f"sed -i.bak '/^[<=>]/d' a.py && {TYPO} && git commit -qam Merge")
    ) == ["typo"]
    assert undefined_names(agent.send("Stop")) == ["typo"]


def test_a_squashed_branch_is_not_the_agents(agent, bash, theirs):
    assert undefined_names(bash("git merge --squash theirs && git commit -qm Squash")) == []
    assert undefined_names(agent.send("Stop")) == []


@pytest.mark.parametrize(
    "command",
    [
        "git checkout -qb f && cat > n.py <<'EOF'\n# don't\nprint(typo)\nEOF\ngit add n.py",
        f"git worktree add -q ../w && cd ../w && {TYPO}",
    ],
)
def test_an_edit_beside_other_git_work_is_seen(bash, command):
    assert undefined_names(bash(command)) == ["typo"]


def test_of_two_commands_at_once_the_one_that_names_the_file_is_blamed_for_it(box, agent, bash):
    other = box.agent()
    calls = [
        {"tool_name": "Bash", "tool_input": {"command": command}} for command in ("make", TYPO)
    ]
    agent.send("PreToolUse", **calls[0])
    other.send("PreToolUse", **calls[1])
    box.run("sh", "-c", TYPO)
    assert undefined_names(agent.send("PostToolUse", **calls[0])) == []
    assert undefined_names(other.send("PostToolUse", **calls[1])) == ["typo"]


def test_an_old_file_that_is_no_longer_ignored_counts_only_for_a_secret(box, bash):
    box.commit({".gitignore": "old.py\n.env\n", "old.py": DEBT, ".env": f"KEY={github_token()}"})
    result = bash("sleep 0.1; touch x") + bash(": > .gitignore")
    assert [line.split()[1] for line in result.agent.splitlines()[1::2]] == ["github-token"]


def test_a_folder_of_many_files_can_be_moved_and_touched(box, agent, bash):
    box.commit({"ruff.toml": "[format]", **{f"p/f{n}.py": f"{DEBT}n  = {n}\n" for n in range(80)}})
    assert undefined_names(bash("git mv p q && for f in q/*; do echo 'm = 1' >> $f; done")) == []
    assert agent.send("Stop").agent == ""
