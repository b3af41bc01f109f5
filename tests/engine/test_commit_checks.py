import pytest

from oracles.config.caller import Caller
from oracles.engine import commit_checks
from oracles.engine.project_loader import open_project
from tests.sandbox import github_token, places

SECRET = f"KEY={github_token()}\n"


@pytest.fixture(autouse=True)
def base(box):
    box.commit({"notes": "a\n", "old": f"KEY={github_token(1)}\n"})
    box.git("tag", "base")


def check(box, *args):
    return box.check("--base=base", "--only=secrets", *args)


def test_a_secret_that_came_and_went_is_reported_once_at_its_commit(box):
    box.commit({"notes": f"a\n{SECRET}"})
    commit = box.git("rev-parse", "--short=10", "HEAD")
    box.commit({"notes": f"a\nb\n{SECRET}", "copy": SECRET})
    box.commit({"notes": "a\nunrelated\n", "copy": ""})
    report = check(box)
    assert (places(report), report["status"]) == ([("notes", 2, "github-token")], 1)
    assert commit in report["findings"][0]["message"]
    assert "unrelated" not in box.oracles("check", "--base=base").stdout
    assert places(check(box, "old")) == []


def test_a_secret_that_is_still_there_is_not_reported_twice(box):
    box.commit({"notes": SECRET})
    report = check(box)
    assert (len(report["findings"]), len(report["outcomes"])) == (1, 1)


def test_an_old_secret_that_is_renamed_deleted_and_restored_is_old(box):
    box.git("mv", "old", "new")
    box.commit()
    box.commit({"new": ""})
    box.git("revert", "--no-edit", "HEAD")
    assert places(check(box)) == []


@pytest.mark.parametrize(("added", "found"), [("", []), (SECRET, [("notes", 1, "github-token")])])
def test_a_merge_adds_only_what_no_parent_had(box, added, found):
    box.git("checkout", "-qb", "topic")
    box.commit({"work": "b\n"})
    box.git("checkout", "-q", "main")
    box.commit({"theirs": f"KEY={github_token(2)}\n"})
    box.git("tag", "--force", "base")
    box.git("checkout", "-q", "topic")
    box.git("merge", "--no-commit", "main")
    box.git("mv", "theirs", "moved")
    box.commit({"notes": added})
    box.commit({"notes": "a\n"})
    assert places(check(box)) == found


@pytest.mark.parametrize(
    "setting",
    ['exclude = ["notes"]', 'ignore = ["github-token"]', 'severity = "advise"', "enabled = false"],
)
def test_the_config_applies_to_history(box, setting):
    box.personal(f"[oracle.secrets]\n{setting}\n")
    box.commit({"notes": SECRET})
    box.commit({"notes": "a\n"})
    assert box.check("--base=base")["status"] == 0


def test_commits_past_the_cap_are_named_as_unread(box, monkeypatch):
    monkeypatch.setattr(commit_checks, "MAX_COMMITS", 1)
    box.commit({"notes": SECRET})
    context = open_project(box.root, box.root, box.env, Caller())
    verdict = commit_checks.check(box.git("rev-list", "HEAD").split(), context)
    assert [finding.path for finding in verdict.findings] == ["notes"]
    assert verdict.outcomes[-1].reason == "only the newest 1 of 2 commits were read"
