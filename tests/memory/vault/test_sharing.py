"""A vault that several projects, branches and processes write to."""

import fcntl
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

import pytest

from oracles.core.errors import OraclesError
from oracles.engine import project_loader
from oracles.hosts.registry import agent_caller
from oracles.memory.vault import brief, drafts, lessons, notes, store
from oracles.memory.vault.notes import Outcome
from oracles.system import safe_write
from tests.sample_documents import decision, record
from tests.sample_vault import library, with_lesson

VAULT = ".oracles/memory"


def opened(box, root=None):
    root = root or box.root
    context = project_loader.open_project(root, root, box.env, agent_caller(box.env))
    return store.require(context.library, box.env)


@pytest.fixture
def vault(box):
    store.initialise(library(box))
    box.commit({"a.txt": "1\n"})
    return opened(box)


@pytest.fixture
def shared(box):
    box.personal('[memory]\nvault = "~/notes"\n')
    store.initialise(library(box))
    box.commit({"a.txt": "1\n"})


def project(box, path, remote=""):
    root = box.folder / path
    box.git("init", "--quiet", root)
    box.git("commit", "--quiet", "--allow-empty", f"--message={path}", cwd=root)
    if remote:
        box.git("remote", "add", "origin", remote, cwd=root)
    return root


def is_briefed(box, root):
    return "We drop MySQL" in brief.compose(opened(box, root))


def merged(box, work):
    """Does the work on two branches, and merges them."""
    for branch in "xy":
        box.git("checkout", "--quiet", "-b", branch, "main")
        work(branch)
        box.commit()
    box.git("merge", "--no-edit", "x")


def test_a_brief_keeps_to_its_project_and_to_old_notes(box, agent, shared):
    box.put(box.home / "notes/notes/old.md", "---\ntype: note\nkind: open\n---\nFrom before\n")
    box.put(box.home / "notes/d.md", decision("Use floats", extra="projet: '[[Garage]]'\n"))
    notes.add("decision", "We drop MySQL", opened(box))
    agent.edit("a.txt", "1", "2")
    agent.send("Stop", last_assistant_message="Next: migrate.")
    words = ("MySQL", "migrate", "floats")
    theirs = brief.compose(opened(box, project(box, "garage")))
    assert [word in brief.compose(opened(box)) for word in words] == [True, True, False]
    assert [word in theirs for word in words] == [False, False, True]
    assert "From before" in theirs


@pytest.mark.parametrize("extra", ["", "repository: https://example.com/site\n"])
def test_a_users_key_sets_a_note_aside_only_if_it_names_a_project(box, agent, shared, extra):
    box.put(box.home / "notes/d.md", decision("Use floats", extra=f"project: Rénovation\n{extra}"))
    assert "Use floats" in agent.send("SessionStart", source="startup").agent
    other = box.agent(project(box, "renovation"))
    assert "Use floats" in other.send("SessionStart", source="startup").agent
    assert "Use floats" not in agent.send("SessionStart", source="startup").agent


def test_a_hosted_project_is_known_by_its_remote(box, shared):
    first = project(box, "a/api", "git@example.com:Shop/api.git")
    notes.add("decision", "We drop MySQL", opened(box, first))
    assert is_briefed(box, project(box, "b/other", "https://me:pw@example.com/shop/api/"))
    assert not is_briefed(box, project(box, "c/api", "git@example.com:bank/api.git"))


def test_a_local_project_is_known_in_its_clones_and_once_renamed(box, shared):
    first = project(box, "a/app")
    notes.add("decision", "We drop MySQL", opened(box, first))
    box.git("clone", "--quiet", first, box.folder / "clone")
    box.git("worktree", "add", "--quiet", box.folder / "tree", cwd=first)
    assert is_briefed(box, box.folder / "clone")
    assert is_briefed(box, box.folder / "tree")
    assert not is_briefed(box, project(box, "b/app"))
    assert is_briefed(box, first.rename(box.folder / "renamed"))


def test_a_terminal_note_waits_for_a_session_of_its_project(box, agent, shared):
    notes.add("discovery", "The oven is slow", opened(box))
    assert not box.agent(project(box, "garage")).send("Stop").blocked
    assert "The oven is slow" in agent.send("Stop").agent


def test_the_brief_has_the_newest_records_that_are_in_force(box, vault):
    box.put("doc/adr/0001-a.md", record("Use files", "Superseded by ADR-2"))
    box.put("doc/adr/0002-b.md", record("Use queues", "Accepted", "31/01/2025"))
    box.put("doc/adr/0003-c.md", record("Use streams", "Proposed", "2024-01-01"))
    box.put("doc/adr/template.md", record("TITLE", "Accepted"))
    assert brief.compose(opened(box)).split("\n- ")[1:] == [
        "Use queues (doc/adr/0002-b.md)",
        "Use streams (doc/adr/0003-c.md, proposed)",
    ]


def test_days_of_use_merge_and_the_latest_counts(box, vault):
    file = with_lesson(box, "Warm it.")
    days = {"main": 3, "x": 1, "y": 2}

    def use(branch):
        lessons.record_use(vault.read(file), date.today() - timedelta(days[branch]), vault)

    use("main")
    box.commit()
    merged(box, use)
    assert lessons.last_used(vault.read(file), opened(box)) == date.today() - timedelta(1)


def test_a_journal_that_two_branches_have_is_not_changed_again(box, agent, vault):
    def work(branch):
        agent.write(f"{branch}.txt", "1\n")
        agent.send("Stop", last_assistant_message=f"Done on {branch}.")

    (vault.folder / ".gitattributes").unlink()
    for _ in range(2):
        work("main")
        box.commit()
    merged(box, work)
    agent.send("Stop", last_assistant_message="Done on y.")
    assert len(list(vault.folder.glob("journal/*"))) == 3


def test_two_versions_of_a_stub_and_of_a_lesson_merge(box, vault):
    notes.sort(notes.add("trap", "It is cold.", vault).id, Outcome.LESSON, "A", vault)
    box.commit()

    def work(branch):
        agent = box.agent()
        agent.send("UserPromptSubmit", prompt=f"[{branch}](https://example.com/browse/SHOP-7)")
        agent.write(f"{branch}.txt", "1\n")
        agent.send("Stop")
        notes.sort(notes.add("trap", f"On {branch}.", vault).id, Outcome.IMPROVE, "a", vault)

    merged(box, work)
    (lesson,), (stub,) = vault.documents("lessons"), vault.documents("stubs")
    assert (len(lesson.front.words("origin")), stub.front.text("keys")) == (3, "SHOP-7")
    assert all(f"On {branch}." in lesson.body for branch in "xy")


def test_archiving_the_last_lesson_merges_with_a_new_one(box, vault):
    with_lesson(box, "Warm it.\n" * 20)
    box.commit()
    merged(
        box, lambda on: lessons.archive_unused(vault) if on == "x" else with_lesson(box, "", "b")
    )
    assert [file.name for file in vault.folder.glob("lessons/*.md")] == ["b.md"]


def test_a_stub_gives_way_to_the_users_note(box, agent, vault):
    agent.edit("a.txt", "1", "2")
    box.put(f"{VAULT}/Tickets/shop-7.md", "Mine.\n")
    agent.send("Stop", last_assistant_message="Did SHOP-7, SHOP-8, issue #12 and MR #12.")
    box.put("docs/SHOP-8.md", "Mine too.\n")
    agent.send("Stop", last_assistant_message="Did SHOP-8.")
    assert [stub.stem for stub in vault.documents("stubs")] == ["issue-12", "mr-12"]


def test_a_repeated_note_or_draft_is_written_once(vault):
    def work(_):
        return notes.add("open", "Which?", vault).id, drafts.add("lesson", "A", "B.", {}, vault)

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(work, range(4)))) == 1


def test_a_note_that_is_sorted_twice_at_once_makes_one_lesson(vault):
    note = notes.add("discovery", "It is cold.", vault)

    def work(number):
        with suppress(OraclesError):
            return notes.sort(note.id, Outcome.LESSON, f"Title {number}", vault)

    with ThreadPoolExecutor(4) as pool:
        assert len(list(filter(None, pool.map(work, range(4))))) == 1
    assert len(lessons.every(vault)) == 1


@pytest.mark.parametrize("outcome", [Outcome.LESSON, Outcome.IMPROVE])
def test_a_sort_that_failed_halfway_is_finished_once(box, vault, outcome):
    with_lesson(box, "Warm it.")
    note = notes.add("discovery", "It is cold.", vault)
    (box.root / note.document.path).chmod(0o444)
    with pytest.raises(OraclesError, match="read-only"):
        notes.sort(note.id, outcome, "a", vault)
    (box.root / note.document.path).chmod(0o644)
    notes.sort(note.id, outcome, "a", vault)
    assert "".join(lesson.body for lesson in lessons.every(vault)).count("It is cold.") == 1


def test_of_sessions_that_stop_at_once_one_gets_a_note(vault):
    for number in range(10):
        notes.add("discovery", f"Trap {number}", vault)
    with ThreadPoolExecutor(4) as pool:
        claimed = pool.map(lambda session: notes.claim(session, replace(vault), set), "abcd")
    assert sum(map(len, claimed)) == 10


def test_what_a_killed_write_left_is_removed_and_a_live_ones_stays(box, agent, vault):
    dead = box.put(f"{VAULT}/notes/.oracles-0123456789ab.tmp", "half")
    beside = box.put("src/.oracles-0123456789ab.tmp", "half")
    live = box.put(f"{VAULT}/notes/.oracles-ba9876543210.tmp", "half")
    with live.open() as writing:
        fcntl.flock(writing, fcntl.LOCK_EX)
        agent.send("SessionStart", source="startup")
        safe_write.replace(box.root / "src/a.py", b"", expected=None)
    assert [file.exists() for file in (dead, beside, live)] == [False, False, True]
