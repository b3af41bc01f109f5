"""What a project publishes, and what the others find."""

import pytest

from oracles.core.errors import OraclesError
from oracles.memory import lookup
from tests.sample_team import ADVICE, LESSON, VAULT, document, lesson, sync
from tests.sample_vault import PURCHASING, ask, library, paths
from tests.sandbox import github_token


def commit_at(box, year, files):
    box.env["GIT_COMMITTER_DATE"] = f"{year}-01-01T00:00:00Z"
    box.commit(files)


def test_another_project_finds_a_lesson_and_follows_its_edits_and_its_removal(team):
    bakery, garage = team.project("bakery", {LESSON: lesson()}), team.project("garage")
    assert sync(bakery).startswith("1 published as bakery (1 changed, 0 withdrawn)")
    assert sync(garage).endswith("1 from other projects (1 changed, 0 removed)")
    (hit,) = ask(garage, "diskpart").hits
    assert (hit.project, hit.type, hit.source, hit.snippet) == ("bakery", "lesson", "team", ADVICE)
    assert "project: bakery" in lookup.read(library(garage), garage.env, hit.path, "", 0)
    assert paths(bakery, "diskpart") == [LESSON]
    assert "(0 changed" in sync(bakery)
    assert "(0 changed, 0 removed)" in sync(garage)

    bakery.commit({LESSON: lesson("Prune the images.")})
    sync(bakery), sync(garage)
    assert (paths(garage, "diskpart"), paths(garage, "prune")) == ([], [hit.path])
    (bakery.root / LESSON).unlink(), bakery.commit()
    sync(bakery), sync(garage)
    assert paths(garage, "prune") == []
    assert garage.git("status", "--porcelain", "--ignored") == ""


def test_only_committed_lessons_decisions_and_specs_of_the_main_branch_are_published(team):
    shared = {
        "docs/spécification 1.md": PURCHASING.replace("\n", "\r\n").encode("utf-16"),
        "doc/adr/0001-a.md": "# 1. A\n\n## Status\n\nAccepted\n\n## Decision\n\nYes.\n",
        f"{VAULT}/lessons/plain.md": "A lesson with no frontmatter, and a \0 in the middle of it.",
        "broken.md": document("decision", "Text.", "title: [unclosed\n"),
    }
    private = {
        "README.md": "# Read me\n",
        "docs/draft.md": document("spec", "Text.", "statut: brouillon\n"),
        "doc/adr/template.md": document("decision", "Text."),
        "node_modules/a/spec.md": PURCHASING,
        f"{VAULT}/journal/a.md": document("decision", "Text."),
        f"{VAULT}/drafts/a.md": lesson(),
        f"{VAULT}/archive/a.md": lesson(),
        f"{VAULT}/people/a.md": document("person", "Text."),
    }
    box = team.project("bakery", shared | private | {"binary.md": b"\0\1\2\0"})
    box.git("switch", "--quiet", "--create", "feature")
    box.commit({"on-a-branch.md": PURCHASING})
    box.put("uncommitted.md", PURCHASING)
    box.put("broken.md", document("decision", "Unsaved."))

    assert "1 unreadable, such as binary.md" in sync(box)
    assert team.published().keys() == {f"bakery:{path}" for path in shared}
    assert "Unsaved" not in team.published()["bakery:broken.md"]


def test_secrets_are_masked_before_they_leave(team):
    token = github_token()
    sync(team.project("bakery", {"a.md": document("spec", f"Use {token}.", f"title: {token}\n")}))
    (text,) = team.published().values()
    assert token[4:] not in text
    assert "Use [masked]." in text


def test_another_projects_spec_keeps_its_status_and_is_not_tied_to_our_code(team):
    old = document("spec", "Zebras.", "paths: ['*.py']\nstatus: superseded by [New](new.md)\n")
    sync(team.project("bakery", {"old.md": old, "new.md": document("spec", "Owls.")}))
    garage = team.project("garage")
    sync(garage)
    commit_at(garage, 2090, {"a.py": "x = 1\n"})
    (hit,) = ask(garage, "zebra").hits
    assert hit.flags == ("superseded",)
    assert "Owls." in lookup.read(library(garage), garage.env, hit.successor, "", 0)


@pytest.mark.parametrize("options", [(), ("--depth=1",)])
def test_a_clone_that_is_behind_takes_nothing_back(team, options):
    origin = team.project("bakery")
    commit_at(origin, 2080, {LESSON: lesson()})
    behind = team.clone(origin, *options)
    commit_at(origin, 2081, {LESSON: lesson("Newer.")})
    sync(origin)
    assert "this clone is behind" in sync(behind)
    commit_at(behind, 2085, {"unpushed.md": PURCHASING})
    assert "this clone is behind" in sync(behind)
    assert "Newer." in team.published()[f"bakery:{LESSON}"]

    commit_at(origin, 2082, {LESSON: lesson("Newest.")})
    sync(team.clone(origin, *options))
    assert "Newest." in team.published()[f"bakery:{LESSON}"]


def test_an_amended_commit_replaces_the_published_one_and_its_parent_does_not(team):
    box = team.project("bakery")
    box.commit({LESSON: lesson()})
    sync(box)
    box.put(LESSON, lesson("Amended."))
    box.git("commit", "--quiet", "--all", "--amend", "--no-edit")
    sync(box)
    box.git("reset", "--quiet", "--hard", "HEAD~")
    assert "behind" in sync(box)
    assert "Amended." in team.published()[f"bakery:{LESSON}"]


def test_a_second_repository_of_one_name_is_refused_and_still_brings_in(team):
    sync(team.project("api", {LESSON: lesson()}))
    sync(team.project("shop", {"a.md": PURCHASING}))
    namesake = team.project("api", {"b.md": PURCHASING})
    with pytest.raises(OraclesError, match=r'already publishes as "api".*`project` under'):
        sync(namesake)
    assert team.published().keys() == {f"api:{LESSON}", "shop:a.md"}
    assert "shop" in [hit.project for hit in ask(namesake, "supplier").hits]


def test_a_renamed_project_does_not_find_itself(team):
    box = team.project("bakery", {LESSON: lesson()})
    box.git("remote", "add", "origin", "git@git.example.com:shop/bakery.git")
    sync(box)
    box.commit({"oracles.toml": '[memory]\nproject = "bread"\n'})
    sync(box)
    assert list(team.published()) == [f"bread:{LESSON}"]


def test_a_checkout_of_only_a_feature_branch_publishes_nothing(team):
    origin = team.project("bakery", {LESSON: lesson()})
    origin.git("branch", "feature")
    with pytest.raises(OraclesError, match="no main branch"):
        sync(team.clone(origin, "--branch=feature", "--depth=1"))
    assert team.published() == {}


def test_a_work_tree_finds_what_the_main_checkout_brought_in(team):
    sync(team.project("bakery", {LESSON: lesson()}))
    garage = team.project("garage")
    sync(garage)
    garage.git("worktree", "add", "--quiet", "../tree")
    garage.root = garage.folder / "tree"
    assert [hit.project for hit in ask(garage, "diskpart").hits] == ["bakery"]


def test_no_row_can_write_outside_the_cache(team):
    garage = team.project("garage")
    sync(garage)
    outside = garage.folder / "outside.md"
    rows = [("x", path, "spec") for path in (str(outside), "../" * 9 + "outside.md", "a.py")]
    rows += [("x", "a" * 300 + ".md", "spec"), ("x", "b.md", "../.."), ("..", "c.md", "spec")]
    rows.append(("../../a'; --", "kept.md", "spec"))
    for project in {row[0] for row in rows}:
        team.query("INSERT INTO oracles.projects VALUES (%s, '', 0)", project)
    for row in rows:
        team.query("INSERT INTO oracles.documents VALUES (%s, %s, %s, '', 'Zebras.')", *row)

    assert "6 left out" in sync(garage)
    (written,) = garage.folder.rglob("*.md")
    assert written.parts[-4:] == ("team", "spec", "..%2F..%2Fa%27%3B --", "kept.md")
