from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from oracles.core.errors import OraclesError
from oracles.documents.document import Document
from oracles.engine import project_loader
from oracles.hosts.registry import agent_caller
from oracles.memory.vault import drafts, notes, references, store
from oracles.memory.vault.notes import Outcome
from tests.sample_documents import decision
from tests.sample_vault import was_recalled
from tests.sandbox import github_token

BODY = decision().partition("# Use cents\n")[2]


@pytest.fixture
def vault(box):
    project = project_loader.open_project(box.root, box.root, box.env, agent_caller(box.env))
    store.initialise(project.library)
    return store.require(project.library, box.env)


def test_a_draft_is_published_only_by_a_user(box, vault):
    content = "---\nowner: human\nstatus: final\nexpires: 2099-01-01\n---\n" + BODY
    path = drafts.add("Decision", "../Use: cents", content, {"paths": ["*.py"]}, vault)
    assert path == ".oracles/memory/drafts/use-cents.md"
    assert "status: draft" in box.read(path)
    assert path in box.oracles("memory", "accept").stdout
    assert box.oracles("memory", "accept", path, env={"CLAUDECODE": "1"}).returncode == 2

    box.oracles("memory", "accept", path, check=True)
    text = box.read(".oracles/memory/decisions/use-cents.md")
    assert not any(key in text for key in ("status", "owner"))
    assert all(part in text for part in ("2099", "*.py", "# ../Use: cents", "are integers"))
    assert drafts.every(vault) == []


@pytest.mark.parametrize(
    ("type_", "title", "content", "message"),
    [
        ("decision", "A", "## Choice\n", 'needs a section "Consequences"'),
        ("decision", "A", BODY + github_token(), "GitHub"),
        ("decision", github_token(), "# A\n" + BODY, "GitHub"),
        ("decision", "A", "---\npaths: [\n---\n" + BODY, "frontmatter is broken"),
        ("decison", "A", BODY, 'did you mean "decision"'),
        ("lesson", "A", " ", "empty"),
        ("lesson", "A", "a" * 100_001, "over 100000"),
    ],
    ids=["shape", "secret", "title", "frontmatter", "type", "empty", "long"],
)
def test_a_bad_draft_is_refused(vault, type_, title, content, message):
    with pytest.raises(OraclesError, match=message) as refusal:
        drafts.add(type_, title, content, {}, vault)
    assert github_token() not in str(refusal.value)
    assert list(vault.folder.rglob("*.md")) == []


def test_a_draft_that_was_edited_to_be_invalid_stays_a_draft(box, vault):
    path = drafts.add("decision", "A", BODY, {}, vault)
    box.put(path, box.read(path).replace("## Revisit if", ""))
    with pytest.raises(OraclesError, match="stays a draft"):
        drafts.accept("a", vault)


def test_a_draft_that_cannot_be_moved_stays_one(box, vault):
    drafts.add("decision", "A", BODY, {}, vault)
    (vault.folder / "decisions").symlink_to(box.home)
    with pytest.raises(OraclesError, match="leads out of the vault"):
        drafts.accept("a", vault)
    assert len(drafts.every(vault)) == 1


def test_init_refuses_a_symlink_out_of_the_project(box):
    (box.root / ".oracles").symlink_to(box.home)
    assert "name the folder itself" in box.oracles("memory", "init").stderr
    assert list(box.folder.rglob(".oracles-vault.json")) == []


def test_changing_a_key_keeps_what_a_user_wrote_around_it():
    own = "# Checked in May.\nmy rating: 5\n'état': bon\n"
    old = Document("a.md", f"---\norigin:\n- a\n\n- b\n{own}status: draft\n{own}---\nstatus: x\n")
    new = old.with_fields({"origin": ["c"], "status": None, "owner": "machine"})
    assert new == f"---\norigin:\n- c\n{own}{own}owner: machine\n---\nstatus: x\n"


def test_what_only_looks_like_a_ticket_is_none():
    password = "-".join(["XK7QP2MZ9W", "4829173"])
    text = f'UTF-8 SHA-256 SHA3-256 L12-15 Q1-2026 LATIN-1 CVE-2024-1 password = "{password}"'
    cited = references.within(f"{text} B2B-7, fix/SHOP-9-2fa")
    assert [citation.key for citation in cited] == ["B2B-7", "SHOP-9"]


def test_a_note_is_named_by_its_masked_words(vault):
    path = notes.add("open", f"Révoquer {github_token()} ?", vault).document.path
    assert f"/notes/{date.today()}-revoquer-masked-" in path


def test_writers_of_one_title_and_of_one_lesson_lose_nothing(box, vault):
    def work(number):
        drafts.add("lesson", "Same", f"Draft {number}.", {}, vault)
        notes.sort(
            notes.add("trap", f"Trap {number}.", vault).id, Outcome.IMPROVE, "warm it", vault
        )

    first = notes.add("discovery", "It is cold.", vault)
    box.oracles("memory", "sort", first.id, "lesson", "Warm it", check=True)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    assert len({draft.body for draft in drafts.every(vault)}) == 6
    (lesson,) = vault.documents("lessons")
    assert all(f"Trap {number}." in lesson.body for number in range(6))
    assert len(lesson.front.words("origin")) == 7
    assert was_recalled(box.root / lesson.path)


def test_sorting_needs_a_waiting_note_a_reason_and_a_machine_owned_lesson(box, vault):
    box.put(vault.folder / "lessons/mine.md", "---\ntype: lesson\n---\n# Mine\n")
    note = notes.add("discovery", "It is cold.", vault)
    for id_, outcome, text, message in [
        ("zz", Outcome.NOTHING, "Known.", f"these wait: {note.id}"),
        (note.id, Outcome.NOTHING, "", "empty"),
        (note.id, Outcome.IMPROVE, "Other", "there are: mine"),
        (note.id, Outcome.IMPROVE, "Mine", "written by a user"),
    ]:
        with pytest.raises(OraclesError, match=message):
            notes.sort(id_, outcome, text, vault)
    assert notes.sort(note.id, Outcome.NOTHING, "Known: yes", vault) == "nothing: Known: yes"
    assert [note.outcome for note in notes.every(vault)] == ["nothing: Known: yes"]
