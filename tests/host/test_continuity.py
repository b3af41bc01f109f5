import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest

from tests.documents import decision
from tests.sandbox import github_token

VAULT = ".oracles/memory"


@pytest.fixture
def vault(box):
    box.put(f"{VAULT}/.oracles-vault.json", '{"format": 1}')
    box.commit({"a.py": "x = 1\n"})
    return box.root / VAULT


def note(box, agent, kind, text):
    env = {"CLAUDE_CODE_SESSION_ID": agent.session} if agent else {}
    return box.oracles("memory", "note", kind, text, env=env, check=True).stdout.split()[-1][:-1]


def journals(vault):
    return [file.read_text() for file in sorted(vault.glob("journal/*.md"))]


def brief(box):
    return box.agent().send("SessionStart", source="startup").agent


def lesson(days, owner="machine", extra=""):
    day = date.today() - timedelta(days=days)
    return f"---\ntype: lesson\nowner: {owner}\ncreated: {day}\n{extra}---\n# Warm it\n\nFirst.\n"


def test_until_there_is_a_vault_nothing_is_written_or_said(box, agent):
    agent.send("UserPromptSubmit", prompt="Do SHOP-1")
    agent.write("a.py", "x = 1\n")
    agent.send("Stop", last_assistant_message="Did SHOP-1.")
    assert "oracles memory init" in box.oracles("memory", "note", "decision", "No.").stderr
    assert (box.git("status", "--porcelain", "--ignored"), brief(box)) == ("?? a.py", "")


def test_one_journal_tells_what_a_session_did(box, agent, vault):
    box.git("checkout", "--quiet", "-b", "feature/SHOP-7-cents")
    agent.send("UserPromptSubmit", prompt="Quietly mend UTF-8 for SHOP-12")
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


def test_what_a_person_adds_to_a_journal_stays(agent, vault):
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
    assert sorted(stubs) == ["SHOP", "page", "team"]
    assert "link: https://jira.example.com/browse/SHOP-1\n" in stubs["SHOP"]
    assert "# Refunds: late" in stubs["SHOP"]
    assert "# Tax rules" in stubs["page"]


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
    assert [each for each in (*wanted, "All in cents.") if each not in text] == []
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


def test_a_note_under_the_id_from_before_a_clear_is_the_new_sessions(box, agent, vault):
    agent.send("SessionStart", source="clear")
    note(box, box.agent(), "discovery", "Cold")
    assert agent.send("Stop").blocked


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
        return [each for each in ("Read twice", "Run them", "Not yet", "Warm it") if each in text]

    assert given("team:reviewer") == ["Read twice", "Warm it"]
    assert given("tester") == ["Read twice", "Run them"]
    assert given("other") == []
    assert f"recalled: {date.today()}" in (vault / "lessons/warm.md").read_text()


def test_many_writers_lose_nothing(box, vault):
    def work(number):
        agent = box.agent()
        agent.write(f"{number}.txt", "a")
        return agent.send("Stop", last_assistant_message="Did SHOP-1.").person

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(work, range(8))) == {""}
    assert len(journals(vault)) == 8


def test_trouble_with_the_vault_is_told_and_costs_no_verdict(box, agent, vault):
    (vault / "journal").symlink_to(box.home)
    agent.write("b.py", "print(two)\n")
    assert agent.send("Stop").blocked
    assert "leads out of the vault" in agent.send("Stop").person
    assert list(box.home.glob("*.md")) == []
    box.put(vault / ".oracles-vault.json", json.dumps({"format": 2}))
    assert "upgrade it" in box.agent().send("SessionStart").person


def test_a_vault_outside_the_project_needs_trust(box, agent):
    box.commit({"oracles.toml": '[memory]\nvault = "~/My vault"\n'})
    box.oracles("memory", "init", check=True)
    agent.write("a.py", "x = 1\n")
    agent.send("Stop")
    assert journals(box.home / "My vault") == []
    box.trust()
    agent.send("Stop")
    assert len(journals(box.home / "My vault")) == 1
