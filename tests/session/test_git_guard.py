import json
import random
import string

import pytest

from oracles.hosts.claude import host
from oracles.leaks.leak import fingerprint
from tests.remotes import add_remote
from tests.sandbox import github_token

TOKEN = github_token()
SECRET = f"KEY={TOKEN}\n"
GUESS = f'db_password = "{"".join(random.Random(1).sample(string.ascii_letters + "2468", 24))}"\n'


@pytest.fixture(autouse=True)
def remote(box):
    files = {"app.py": "A = 1\nB = 2\n", "conf/site.cfg": "a\n", ".gitignore": "*.local\n"}
    box.commit(files | {"ruff.toml": '[lint]\nselect = ["F"]\n'})
    return add_remote(box)


def propose(agent, command):
    return agent.send(
        "PreToolUse", tool_name="Bash", tool_input={"command": command}, tool_use_id="call"
    )


def git_files(box):
    return {file: file.read_bytes() for file in (box.root / ".git").rglob("*") if file.is_file()}


def assert_denied_if_it_would_leak(box, agent, command, leaks):
    """The guard's answer is compared with what real git then does."""
    untouched = git_files(box)
    result = propose(agent, command)
    assert git_files(box) == untouched
    assert TOKEN not in result.agent + result.user
    box.run("bash", "-c", command, check=True)
    assert (TOKEN in box.git("log", "--all", "--patch")) is leaks
    assert (result.denied, result.user) == (leaks, "")


@pytest.mark.parametrize(
    ("command", "leaks"),
    [
        ("git add . && git commit -m x", True),
        ("git add conf; git commit --message x > /dev/null", True),
        ("cd conf && git add .env && cd .. && git commit -m x", True),
        ("git -C conf add --all && git commit -m x", True),
        ("git add '*env' && git commit --amend --no-edit", True),
        ("git add -f prod.local && git commit -m x", True),
        ("git add -N conf/.env && git commit -am x", True),
        ("git ls-files -o --exclude-standard | xargs git add && git commit -m x", True),
        ("git add ../elsewhere; git add -A; git commit -m x", True),
        ("git -c a.b=c save x", True),
        ("cp prod.local copy && git add copy && git commit -m x", True),
        ("cat prod.local >> conf/site.cfg && git commit -am x", True),
        ("cat > new <<EOF\nKEY=@\nEOF\ngit add new && git commit -m x", True),
        ("sed -i 's/a/@/' conf/site.cfg && git commit -am x", True),
        ("echo .env > .gitignore && git add -A && git commit -m x", True),
        ("rm .gitignore conf/.env && git add -A && git commit -m x", True),
        ("git commit -am x", False),
        ("git add -u && git commit -m 'git add -A'", False),
        ("git add app.py conf/* && git commit -m x", False),
        ("git add {app.py,ruff.toml} && git commit -m conf", False),
        ('for f in app.py ruff.toml; do git add "$f"; done; git commit -m x', False),
        ("git add -A -- . ':!conf/.env' && git commit -m x", False),
        ("git add -A && git reset -q conf/.env && git commit -m x", False),
        ("git add -A && git rm -q --cached conf/.env && git commit -m x", False),
        ("git add -A && git commit -m x app.py", False),
        ("git add -n . && git commit -am x", False),
        ("git commit -am x && git add -A", False),
        ("echo .env >> .gitignore && git add -A && git commit -m x", False),
        ("rm conf/.env && git add -A && git commit -m x", False),
    ],
)
def test_a_commit_is_denied_only_if_it_would_record_an_untracked_secret(box, agent, command, leaks):
    box.git("config", "alias.save", "!git add -A && git commit -m")
    box.put("conf/.env", SECRET)
    box.put("prod.local", SECRET)
    box.put(".git/info/exclude", "mine\n")
    box.put("mine", SECRET)
    box.put("app.py", "A = 3\n")
    assert_denied_if_it_would_leak(box, agent, command.replace("@", TOKEN), leaks)


@pytest.mark.parametrize(
    ("command", "leaks"),
    [
        ("git commit -m x", True),
        ("git commit -i app.py -m x", True),
        ("git commit -m x conf", True),
        ("git reset -q && git add -A && git commit -m x", True),
        ("git reset -q HEAD && git commit -am x", True),
        ("git commit app.py -m x", False),
        ("git commit --amend --only -m x", False),
        ("git commit --dry-run", False),
        ("git restore --staged conf && git add app.py && git commit -m x", False),
        ("echo b > conf/site.cfg && git commit -am x", False),
    ],
)
def test_a_commit_is_denied_only_if_it_would_record_a_staged_secret(box, agent, command, leaks):
    box.put("conf/site.cfg", SECRET)
    box.git("add", "conf")
    box.put("app.py", "A = 3\n")
    assert_denied_if_it_would_leak(box, agent, command, leaks)


def test_the_index_is_read_rather_than_the_work_tree(box, agent):
    box.put("conf/site.cfg", SECRET)
    box.git("add", "conf")
    box.put("conf/site.cfg", "clean\n")
    assert propose(agent, "git commit -m x").denied
    assert not propose(agent, "git commit -am x").denied


def test_the_first_commit_of_a_repository_that_does_not_exist_yet_is_guarded(box):
    folder = box.put(box.folder / "fresh/.env", SECRET).parent
    command = "git init && git add . && git commit -m x"
    assert ".env:1" in propose(box.agent(folder), command).agent
    box.put(folder / ".gitignore", ".env\n")
    assert not propose(box.agent(folder), command).denied
    assert not (folder / ".git").exists()


def test_an_old_secret_may_be_edited_around_and_renamed(box, agent):
    box.commit({"keys": SECRET})
    (box.root / "keys").unlink()
    box.put("renamed", f"# Keys\n{SECRET}")
    assert not propose(agent, "git add -A && git commit -m x").denied


def test_a_secret_that_a_merge_brings_is_old(box, agent):
    box.git("checkout", "-qb", "other")
    box.commit({"keys": SECRET})
    box.git("checkout", "-q", "main")
    box.git("merge", "--no-ff", "--no-commit", "other")
    assert not propose(agent, "git commit -m x").denied


def test_a_secret_may_be_committed_only_once_its_encrypting_filter_is_set_up(box, agent):
    box.put(".gitattributes", "keys filter=git-crypt\n")
    box.put("keys", SECRET)
    assert propose(agent, "git add -A && git commit -m x").denied
    box.git("config", "filter.git-crypt.clean", "tr a-zA-Z0-9_ %")
    assert not propose(agent, "git add -A && git commit -m x").denied


def test_a_filter_that_is_set_up_afterwards_does_not_excuse_a_plain_commit(box, agent):
    box.commit({"keys": SECRET})
    box.put(".gitattributes", "keys filter=git-crypt\n")
    box.git("config", "filter.git-crypt.clean", "tr a-zA-Z0-9_ %")
    assert propose(agent, "git push").denied


def test_a_guess_denies_once_in_all_and_the_user_is_told(box, agent):
    box.put("settings.py", GUESS)
    assert agent.bash("git add -A && git commit -m x", box.env).denied
    assert "settings.py:1" in agent.bash("git add -A && git commit -m x", box.env).user
    assert not propose(agent, "git push").denied


def test_a_token_in_an_unpushed_commit_denies_until_it_is_allowed(box, agent):
    box.commit({"keys": SECRET})
    commit = box.git("rev-parse", "--short=10", "HEAD")
    box.commit({"keys": "gone\n"})
    for result in (propose(agent, "git push"), propose(agent, "gh pr create")):
        assert result.denied
        assert commit in result.agent
        assert TOKEN not in result.agent
    box.personal(f'[oracle.secrets]\nallow = ["{fingerprint(TOKEN)}"]\n')
    assert not propose(agent, "git push").denied


@pytest.mark.parametrize(
    ("command", "denied"),
    [
        ("git push", False),
        ("git push --tags", False),
        ("git push origin side", True),
        ("git push --all", True),
        ("git push --mirror", True),
        ("git switch side && git push -u origin HEAD", True),
        ("git merge side && git push origin main", True),
        ("git checkout main && git merge side && git push origin main", True),
        ("git checkout -b new side && git push origin new", True),
    ],
)
def test_only_the_commits_that_are_sent_are_read(box, agent, command, denied):
    box.git("checkout", "-qb", "side")
    box.commit({"keys": SECRET})
    box.git("checkout", "-q", "main")
    assert propose(agent, command).denied is denied


def test_a_secret_may_be_amended_away_in_the_command_that_pushes(box, agent):
    box.commit({"keys": SECRET, "copy": SECRET})
    ending = "&& git commit --amend --no-edit && git push"
    assert propose(agent, f"git rm keys {ending}").denied
    assert not propose(agent, f"git rm keys copy {ending}").denied


def test_a_finding_denies_once_a_new_one_again_and_stop_still_wakes(box, agent):
    agent.edit("app.py", "A = 1", "A = first")
    assert "first" in propose(agent, "git push").agent
    passed = propose(agent, "git push")
    assert not passed.denied
    assert "first" in passed.user
    agent.edit("app.py", "B = 2", "B = second")
    assert propose(agent, "git push").denied
    assert agent.end_turn().blocked


def test_a_finding_in_another_work_tree_denies_only_a_push_of_its_branch(box, agent):
    box.git("worktree", "add", "-qb", "side", box.folder / "side")
    agent.edit(str(box.folder / "side/app.py"), "A = 1", "A = missing")
    assert not propose(agent, "git push").denied
    assert propose(agent, "git push origin side").denied


def test_an_agent_that_turns_the_gate_off_is_reported_and_secrets_still_deny(box, agent):
    agent.edit("app.py", "A = 1", "A = missing")
    agent.write("oracles.toml", "[gate]\nbefore_push = false\n")
    assert not propose(agent, "git push").denied
    assert "gate before a push was switched off" in (agent.end_turn() + agent.end_turn()).user
    box.commit({"keys": SECRET})
    assert propose(agent, "git push").denied


def test_the_gate_ends_before_the_hosts_timeout_and_names_what_it_cut_short(box, agent):
    hook = {"type": "command", "command": "oracles-hook", "timeout": 4}
    settings = {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [hook]}]}}
    box.put(box.home / ".claude/settings.json", json.dumps(settings))
    box.personal('[oracle.slow]\ncommand = ["sleep", "600"]\n')
    agent.edit("app.py", "A = 1", "A = 3")
    result = propose(agent, "git push")
    assert not result.denied
    for told in (result.agent, result.user):
        assert "slow failed" in told
        assert "oracles install" in told


def test_the_installed_hook_has_as_long_as_the_gate_at_stop(box):
    look_up = host.capabilities(box.env).before_shell_seconds
    assert look_up(box.root) == 30
    box.oracles("install", check=True)
    assert look_up(box.root) > host.GATE_SECONDS
