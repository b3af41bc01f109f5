import json
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date, timedelta

import pytest

from oracles.engine import project_loader
from oracles.hosts.registry import agent_caller
from oracles.memory.vault import journal, notes, store
from tests.sample_documents import decision
from tests.sample_vault import was_recalled
from tests.sandbox import github_token

VAULT = ".oracles/memory"


@pytest.fixture
def vault(box):
    box.put(f"{VAULT}/.oracles-vault.json", '{"format": 1}')
    box.commit({"a.py": "x = 1\n"})
    return box.root / VAULT


def note(box, agent, kind, text, root=None):
    env = box.env
    project = project_loader.open_project(root or box.root, box.root, env, agent_caller(box.env))
    return notes.add(
        kind, text, store.require(project.library, env), agent.session if agent else ""
    ).id


def journals(vault):
    return [file.read_text() for file in sorted(vault.glob("journal/*.md"))]


def brief(box):
    return box.agent().send("SessionStart", source="startup").agent


def note_text(kind, text, extra=""):
    return f"---\ntype: note\nkind: {kind}\n{extra}---\n{text}\n"


def lesson(days, owner="machine", extra=""):
    day = date.today() - timedelta(days=days)
    return f"---\ntype: lesson\nowner: {owner}\ncreated: {day}\n{extra}---\n# Warm it\n\nFirst.\n"


def test_until_there_is_a_vault_nothing_is_written_or_reported(box, agent):
    agent.send("UserPromptSubmit", prompt="Do SHOP-1")
    agent.write("a.py", "x = 1\n")
    agent.send("Stop", last_assistant_message="Did SHOP-1.")
    assert "oracles memory init" in box.oracles("memory", "note", "decision", "No.").stderr
    assert (box.git("status", "--porcelain", "--ignored"), brief(box)) == ("?? a.py", "")


def test_one_journal_tells_what_a_session_did(box, agent, vault):
    box.git("checkout", "--quiet", "-b", "feature/SHOP-7-cents")
    agent.send("UserPromptSubmit", prompt="Quietly fix UTF-8 for SHOP-12")
    agent.edit("a.py", "1", "one")
    agent.send("Stop", last_assistant_message="First.\n\n# Heading\n```")
    agent.edit("a.py", "one", "2")
    agent.write("b é.py", "print(two)\n")
    note(box, agent, "decision", f"Use cents, with {github_token()}")
    agent.send("Stop", last_assistant_message=f"Then {github_token(1)}.")
    (text,) = journals(vault)
    sections = dict(part.split("\n", 1) for part in text.split("\n## ")[1:])
    assert "- `a.py`\n- `b é.py`" in sections["Files"]
    assert "F821 in `a.py`" in sections["Findings fixed"]
    assert "F821 in `b é.py`" in sections["Findings left"]
    assert sections["Tickets"].split("-->")[1].split() == ["-", "[[SHOP-12]]", "-", "[[SHOP-7]]"]
    assert "Use cents, with [masked]" in sections["Decided"]
    assert "> First.\n>\n> # Heading\n> ```\n\n> Then [masked]." in sections["Closing messages"]
    assert not any(
        word in file.read_text() for file in vault.rglob("*.md") for word in ("ghp_", "Qui")
    )
    assert box.check(VAULT)["findings"] == []


def test_a_session_that_changed_nothing_leaves_nothing(agent, vault):
    agent.send("UserPromptSubmit", prompt="What is SHOP-1?")
    agent.send("Stop", last_assistant_message="A ticket.")
    assert list(vault.rglob("*.md")) == []


def test_what_a_user_adds_to_a_journal_stays(agent, vault):
    agent.edit("a.py", "1", "2")
    agent.send("Stop")
    (file,) = vault.glob("journal/*.md")
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n") + b"\r\n## Mine\r\nGood.\r\n")
    agent.write("b.py", "y = 1\n")
    agent.send("Stop", last_assistant_message="Done.")
    assert b"- `b.py`\r\n" in file.read_bytes()
    assert file.read_bytes().endswith(b"> Done.\r\n\r\n## Mine\r\nGood.\r\n")


def test_a_stub_points_to_a_ticket_or_a_page_and_holds_no_access(agent, vault):
    agent.edit("a.py", "1", "2")
    agent.send("Stop", last_assistant_message="Did SHOP-1.")
    prompt = (
        "See [Refunds: late](https://me:pw@jira.example.com/browse/SHOP-1?token=abc), "
        "https://example.com/team/app/issues/4, https://wiki.example.com/wiki/pages/9/Tax+rules. "
        "Not http://localhost:8000/cart"
    )
    agent.send("UserPromptSubmit", prompt=prompt)
    agent.send("Stop")
    stubs = {file.stem.partition("-")[0]: file.read_text() for file in vault.glob("stubs/*")}
    assert sorted(stubs) == ["SHOP", "tax", "team"]
    assert "link: https://jira.example.com/browse/SHOP-1\n" in stubs["SHOP"]
    assert "# Refunds: late" in stubs["SHOP"]
    assert "# Tax rules" in stubs["tax"]


def test_the_next_session_is_briefed(box, agent, vault):
    box.put("docs/d.md", decision("Round half up", "As SHOP-3 asks."))
    box.put(vault / "lessons/warm.md", lesson(3))
    agent.send("UserPromptSubmit", prompt="Do SHOP-12")
    note(box, agent, "decision", "Use cents")
    note(box, agent, "open", "Which bank?")
    settled = note(box, agent, "open", "Which day?")
    box.oracles("memory", "sort", settled, "settled", "Monday", check=True)
    agent.send("Stop", last_assistant_message="All in cents.")
    text = brief(box)
    wanted = ("Use cents (SHOP-12)", "Round half up (docs/d.md, SHOP-3)", "Which bank?", "Warm it")
    assert [phrase for phrase in (*wanted, "All in cents.") if phrase not in text] == []
    assert "Which day" not in text


def test_the_brief_is_capped_and_no_topic_crowds_out_another(box, vault):
    for number in range(40):
        box.put(f"docs/{number}.md", decision(f"Choice {number} " + "long " * 99))
    box.put(vault / "lessons/warm.md", lesson(3))
    assert len(brief(box)) <= 2000
    assert "Warm it" in brief(box)


def test_stop_asks_once_about_its_own_unsorted_notes(box, agent, vault):
    other = box.agent()
    note(box, other, "discovery", "Theirs")
    mine = note(box, None, "trap", "The cache is cold")
    asked = agent.send("Stop")
    assert (asked.blocked, f"[{mine}] The cache is cold" in asked.agent) == (True, True)
    assert "Theirs" not in asked.agent
    assert not agent.send("Stop").blocked
    assert "cache" not in other.send("Stop").agent


def test_after_a_clear_a_session_has_its_own_hosts_notes_and_no_others(box, agent, vault):
    before, other = box.agent(), box.agent()
    box.env["CLAUDE_PID"] = str(os.getppid())
    before.send("SessionStart", source="startup")
    agent.send("SessionStart", source="clear")
    note(box, before, "discovery", "Mine")
    box.put(vault / "notes/a.md", note_text("discovery", "Theirs", f"session: {other.session}\n"))
    asked = agent.send("Stop").agent
    assert ("Mine" in asked, "Theirs" in asked) == (True, False)
    assert "Theirs" in other.send("Stop").agent


def test_the_question_comes_once_from_the_background_and_waits_for_a_wake(box, agent, vault):
    box.env["CLAUDE_CODE_SESSION_ATTENDED"] = "1"
    woke = []
    for number in range(4):
        box.put(vault / f"notes/{number}.md", note_text("discovery", f"Trap {number}"))
        assert not agent.send("Stop").blocked
        woke.append(agent.send("Stop", "--background").blocked)
    assert woke == [True, True, True, False]
    agent.send("UserPromptSubmit", prompt="Go on")
    assert agent.send("Stop", "--background").agent.count("Trap") == 1
    assert len(journals(vault)) == 1


def test_a_users_own_notes_and_diary_are_left_alone(box, agent, vault):
    users = {"notes/idea.md": "---\ntype: note\n---\nAn idea.\n", "journal/today.md": "Rain.\n"}
    users["notes/broken.md"] = note_text("open", "Half", "tags: [a\n")
    for name, text in users.items():
        box.put(vault / name, text)
    agent.edit("a.py", "1", "2")
    assert agent.send("Stop", last_assistant_message="All done.").user == ""
    assert {name: (vault / name).read_text() for name in users} == users
    assert "All done." in brief(box)


def test_a_note_takes_the_ticket_that_was_asked_for_before_it(box, agent, vault):
    for key, text in (("SHOP-1", "Use cents"), ("SHOP-2", "Round up")):
        agent.send("UserPromptSubmit", prompt=f"Do {key}")
        note(box, agent, "decision", text)
    agent.send("UserPromptSubmit", prompt="Do SHOP-3")
    agent.send("Stop")
    assert all(phrase in brief(box) for phrase in ("Use cents (SHOP-1)", "Round up (SHOP-2)"))


def test_the_brief_has_the_last_words_to_the_user_and_nothing_withdrawn(box, agent, vault):
    box.put("docs/d.md", decision("Use floats").replace("---\n", "---\nstatus: Superseded\n", 1))
    box.put(vault / "lessons/plain.md", "# Ask Billing first\n\nThey know.\n")
    agent.edit("a.py", "1", "2")
    agent.send("Stop", last_assistant_message="Shall I start?")
    agent.send("Stop", last_assistant_message="All in \x1b[32mcents.")
    agent.send("Stop", last_assistant_message="Lint fixed.", stop_hook_active=True)
    words = ("floats", "Ask Billing", "Shall I", "All in cents", "Lint")
    assert [phrase for phrase in words if phrase in brief(box)] == ["Ask Billing", "All in cents"]


@pytest.mark.parametrize("is_tracked", [True, False])
def test_work_in_another_work_tree_goes_to_the_one_journal(box, agent, vault, is_tracked):
    if not is_tracked:
        box.git("rm", "-r", "--cached", VAULT)
        box.commit({".gitignore": VAULT})
    box.git("worktree", "add", "--quiet", box.folder / "tree")
    box.env["CLAUDE_PROJECT_DIR"] = str(box.root)
    away = replace(agent, cwd=box.folder / "tree")
    away.bash("echo 'y = 1' > b.py", box.env)
    note(box, agent, "decision", "Use cents", away.cwd)
    away.send("Stop")
    (text,) = journals(vault)
    assert all(phrase in text for phrase in ("`b.py`", "Use cents"))
    assert journals(away.cwd / VAULT) == []


def entries(vault, heading):
    (text,) = journals(vault)
    section = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return [line[2:] for line in section.split("\n") if line.startswith("- ")]


def test_no_entry_goes_with_its_work_tree(box, agent, vault):
    box.git("worktree", "add", "--quiet", box.folder / "tree")
    box.env["CLAUDE_PROJECT_DIR"] = str(box.root)
    away = replace(agent, cwd=box.folder / "tree")
    away.write(str(away.cwd / "b.py"), "print(two)\n")
    for kind in notes.Kind:
        note(box, agent, kind, f"One {kind}", away.cwd)
    away.send("Stop")
    box.git("worktree", "remove", "--force", away.cwd)
    agent.write("b.py", "print(two)\n")
    agent.edit("b.py", "two", "2")
    agent.send("Stop")
    headings = ("Decided", "Open", "Discovered", "Findings fixed", "Findings left")
    assert [len(entries(vault, heading)) for heading in headings] == [1] * 5


def test_a_sorted_note_replaces_its_own_line_and_no_other(box, agent, vault):
    gone = note(box, agent, "open", "Which day (of May)")
    kept = note(box, agent, "open", "Which day")
    agent.send("Stop")
    next(vault.glob(f"notes/*{gone}.md")).unlink()
    box.oracles("memory", "sort", kept, "settled", "Monday", check=True)
    agent.send("Stop")
    assert entries(vault, "Open") == ["Which day (of May)", "Which day (settled: Monday)"]


def test_a_finding_that_is_fixed_is_no_longer_left(agent, vault):
    agent.write("b.py", "print(two)\n")
    agent.send("Stop")
    agent.edit("b.py", "two", "2")
    agent.send("Stop")
    assert (len(entries(vault, "Findings fixed")), entries(vault, "Findings left")) == (1, [])


def test_findings_that_the_ledger_forgot_stay(box, vault):
    project = project_loader.open_project(box.root, box.root, box.env, agent_caller(box.env))
    for fixed, left in ((["a", "a"], ["b"]), (["a"], [])):
        entry = journal.Entry("session", [], fixed, left, fixed + left)
        journal.write(entry, store.require(project.library, box.env))
    assert entries(vault, "Findings fixed") == ["a, 2 times"]
    assert entries(vault, "Findings left") == ["b"]


def test_a_lesson_that_is_brought_back_or_cannot_move_stays(box, vault):
    box.put(vault / "lessons/back.md", lesson(99, extra="status: archived\n"))
    box.put(vault / "lessons/stuck.md", lesson(99))
    (vault / "archive").symlink_to(box.home)
    assert "Warm it" in brief(box)
    assert box.read(vault / "lessons/back.md") == lesson(99)
    assert was_recalled(vault / "lessons/back.md")
    assert box.read(vault / "lessons/stuck.md") == lesson(99)


def test_only_a_machines_unused_lesson_is_archived(box, vault):
    kept = {"new": lesson(29), "mine": lesson(99, "human"), "plain": lesson(99, "")}
    kept["used"] = lesson(99, extra=f"recalled: {date.today()}\n")
    for name, text in (kept | {"old": lesson(30)}).items():
        box.put(vault / f"lessons/{name}.md", text)
    box.put(vault / "archive/old.md", "An earlier one.")
    brief(box)
    assert {file.stem: file.read_text() for file in vault.glob("lessons/*")} == kept
    assert (vault / "archive/old.md").read_text() == "An earlier one."
    assert (vault / "archive/old-2.md").read_text() == lesson(30, extra="status: archived\n")


def test_a_subagent_gets_the_sections_that_name_it(box, agent, vault):
    parts = "## Révision\nRead twice.\n## Tests\nRun them.\n"
    box.put("a.md", f"---\nagents:\n  reviewer: [revision]\n  tester:\n---\n{parts}")
    box.put("b.md", "---\nagents: [reviewer]\nstatus: draft\n---\nNot yet.\n")
    box.put(vault / "lessons/warm.md", lesson(9, extra="agents: reviewer, writer\n"))

    def given(name):
        text = agent.send("SubagentStart", agent_type=name, agent_id="a1").agent
        return [
            phrase for phrase in ("Read twice", "Run them", "Not yet", "Warm it") if phrase in text
        ]

    assert given("team:reviewer") == ["Read twice", "Warm it"]
    assert given("tester") == ["Read twice", "Run them"]
    assert given("other") == []
    assert was_recalled(vault / "lessons/warm.md")


def test_many_writers_lose_nothing(box, vault):
    def work(number):
        agent = box.agent()
        agent.write(f"{number}.txt", "a")
        return agent.send("Stop", last_assistant_message="Did SHOP-1.").user

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(work, range(8))) == {""}
    assert len(journals(vault)) == 8


def test_trouble_with_the_vault_is_reported_and_costs_no_verdict(box, agent, vault):
    (vault / "journal").symlink_to(box.home)
    agent.write("b.py", "print(two)\n")
    assert agent.send("Stop").blocked
    assert "leads out of the vault" in agent.send("Stop").user
    assert list(box.home.glob("*.md")) == []
    box.put(vault / ".oracles-vault.json", json.dumps({"format": 2}))
    assert "upgrade it" in box.agent().send("SessionStart").user


def test_a_vault_outside_the_project_needs_trust(box, agent):
    box.commit({"oracles.toml": '[memory]\nvault = "~/My vault"\n'})
    box.oracles("memory", "init", check=True)
    agent.write("a.py", "x = 1\n")
    agent.send("Stop")
    assert journals(box.home / "My vault") == []
    box.trust()
    agent.send("Stop")
    assert len(journals(box.home / "My vault")) == 1
