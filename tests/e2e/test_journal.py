"""From one agent session to the next, through the real client."""

import json

import pytest

from tests.e2e.client import Tool, bash, played, write
from tests.sample_vault import with_lesson

OURS = "mcp__plugin_oracles_oracles"


@pytest.fixture(autouse=True)
def installed(box):
    box.put(box.home / ".claude/settings.json", json.dumps({"permissions": {"allow": [OURS]}}))
    box.oracles("install", check=True)
    box.oracles("memory", "init", check=True)
    box.commit({"oracles.toml": '[memory]\nmodel = "off"\n'})


def test_a_second_session_is_briefed_on_the_first_ones_decision(box):
    first = played(
        box,
        write(box.root / "prices.py", "CENTS = 100\n"),
        Tool(f"{OURS}__add_note", {"kind": "decision", "text": "Amounts are in cents, SHOP-12"}),
        Tool(f"{OURS}__add_memory", {"type": "lesson", "title": "Round last", "content": "Once."}),
        bash("oracles memory note discovery 'The bank rounds down'"),
        "Prices are done.",
        Tool(f"{OURS}__memory_stats", {}),
    )
    assert "The bank rounds down" in first.heard[4]
    assert "Drafts to accept: .oracles/memory/drafts/round-last.md" in first.heard[5]

    opening = played(box, "Hello.").opening
    assert "Amounts are in cents, SHOP-12" in opening
    assert "Prices are done." in opening
    (journal,) = box.root.glob(".oracles/memory/journal/*")
    assert all(item in journal.read_text() for item in ("`prices.py`", "[[SHOP-12]]", "in cents"))


def test_a_subagent_gets_the_note_that_names_it(box):
    definition = "---\nname: reviewer\ndescription: Reviews.\n---\nReview.\n"
    box.commit({".claude/agents/reviewer.md": definition, ".claude/agents/other.md": ""})
    box.put("review.md", "---\nagents: [reviewer]\n---\nRead each diff twice.\n")
    task = {"description": "Review", "prompt": "Go.", "subagent_type": "reviewer"}
    openings = played(box, Tool("Agent", task | {"run_in_background": False})).openings
    assert ["Read each diff twice." in item for item in openings] == [False, True]
    audit = json.loads(box.oracles("memory", "stats", "--format=json").stdout)
    assert audit["agents_without_sections"] == ["other"]


def test_a_subagent_gets_the_lesson_that_bears_on_its_task(box):
    with_lesson(box, "# Shrinking the Docker disk\n\nCompact it with diskpart.", owner="human")
    task = {"description": "Free space", "prompt": "The Docker disk is full."}
    openings = played(box, Tool("Agent", task | {"run_in_background": False})).openings
    assert ["lessons/a.md" in item for item in openings] == [False, True]
