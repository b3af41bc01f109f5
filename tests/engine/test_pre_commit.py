import json
import os
import re

import pytest
import yaml

from tests.sandbox import BIN, CHECKOUT


@pytest.fixture
def branch(box):
    """Old debt on `main`, and a branch with a defect in each of its two commits."""
    (hook,) = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_text())
    config = {"repos": [{"repo": "local", "hooks": [hook | {"language": "system"}]}]}
    box.env["PATH"] += f"{os.pathsep}{BIN}"
    box.commit({".pre-commit-config.yaml": json.dumps(config), "old.py": "print(debt)\n"})
    box.git("clone", "--bare", ".", box.folder / "origin")
    box.git("remote", "add", "origin", box.folder / "origin")
    box.git("fetch")
    box.git("checkout", "-b", "topic")
    box.git("branch", "-D", "main")
    box.commit({"a.py": "print(first)\n"})
    box.commit({"b.py": "print(second)\n"})
    box.put("draft.py", "print(untracked)\n")


def undefined(ended):
    return re.findall(r"Undefined name `(\w+)`", ended.stdout + ended.stderr)


def as_hook(box, cwd=None, **env):
    return box.oracles("check", "--staged", cwd=cwd, env={"PRE_COMMIT": "1", **env})


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_the_real_runner_passes_on_its_range(box, branch, runner):
    ended = box.run(runner, "run", "--from-ref=HEAD~2", "--to-ref=HEAD~1")
    assert (ended.returncode, undefined(ended)) == (1, ["first"])
    assert undefined(box.run(runner, "run", "--all-files")) == ["second"]


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_a_push_is_checked_and_an_empty_commit_is_not_blamed_for_the_last(box, branch, runner):
    box.run(runner, "install", "-t", "pre-commit", "-t", "pre-push", check=True)
    box.git("commit", "--allow-empty", "--message=Nothing")
    ended = box.run("git", "push", "origin", "topic")
    assert (ended.returncode, undefined(ended)) == (1, ["first", "second"])


def test_a_first_push_is_new_in_full(box, branch):
    ended = as_hook(box, PRE_COMMIT_LOCAL_BRANCH="refs/heads/topic")
    assert undefined(ended) == ["first", "second", "debt"]


def test_a_range_is_checked_as_committed_whatever_the_work_tree_holds(box, branch):
    box.put("b.py", "print(edited)\n")
    ended = as_hook(box, PRE_COMMIT_FROM_REF="HEAD~", PRE_COMMIT_TO_REF="HEAD")
    assert undefined(ended) == ["second"]


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main"),
        ("SYSTEM_PULLREQUEST_TARGETBRANCH", "refs/heads/main"),
        ("CHANGE_TARGET", "main"),
        ("CI_COMMIT_BEFORE_SHA", "HEAD~2"),
    ],
)
def test_a_pipeline_is_checked_from_its_base(box, branch, variable, value):
    assert undefined(as_hook(box, **{variable: value})) == ["first", "second"]


def test_a_push_event_is_checked_from_the_previous_tip_if_there_is_one(box, branch):
    def since(before):
        event = box.put(box.folder / "event.json", json.dumps({"before": before}))
        return undefined(as_hook(box, GITHUB_BASE_REF="", GITHUB_EVENT_PATH=str(event)))

    assert since(box.git("rev-parse", "HEAD~2")) == ["first", "second"]
    assert since("0" * 40) == ["second"]


def test_staged_and_unstaged_edits_replace_the_last_commit(box, branch):
    box.git("add", box.put("c.py", "print(staged)\n"))
    assert undefined(as_hook(box)) == ["staged"]
    box.put("old.py", "print(debt, edited)\n")
    assert undefined(as_hook(box)) == ["staged", "edited"]


@pytest.mark.parametrize("env", [{}, {"GITHUB_BASE_REF": "main"}])
def test_a_shallow_clone_without_the_base_is_an_error(box, branch, env):
    box.git("clone", "--depth=1", box.root.as_uri(), box.folder / "clone")
    ended = as_hook(box, cwd=box.folder / "clone", **env)
    assert ended.returncode == 2
    assert "git fetch --unshallow" in ended.stderr


def test_outside_pre_commit_only_the_index_counts(box, branch):
    assert box.oracles("check", "--staged", env={"GITHUB_BASE_REF": "main"}).returncode == 0
