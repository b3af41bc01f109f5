"""How lessons and decisions reach the agents that need them."""

import pytest

from oracles.documents.document import Document
from oracles.memory.vault import lessons, notes, store, talk
from oracles.report import doc_excerpts
from tests.sample_vault import library, with_lesson

LESSONS = {
    "disk": "# Shrinking the Docker disk\n\nCompact Docker's virtual disk with diskpart.",
    "round": "# Rounding invoices\n\nInvoice totals are rounded half-even, line by line.",
    "cache": "# Warm cache\n\nThe test database needs a warm cache.",
    "tva": "# Calcul de la TVA\n\nLes factures sont arrondies avant la TVA.",
}
LONG_TASK = (
    "Read the billing module and its tests, and list each function with its callers. Say which "
    "line of the report is wrong, and check how an invoice is rounded. Do not change any file, "
    "keep the summary short, and give paths from the root of the repository."
)


@pytest.fixture
def vault(box):
    for name, text in LESSONS.items():
        with_lesson(box, text, name)
    return store.require(library(box), box.env)


@pytest.mark.parametrize(
    ("task", "wanted"),
    [
        ("Free some space on the Docker virtual disk", ["disk"]),
        ("Clean up Docker", ["disk"]),
        (LONG_TASK, ["round"]),
        ("Vérifie l'arrondi de la facture et de sa TVA", ["tva"]),
        ("Fix the test of the login page", []),
        ("", []),
    ],
)
def test_only_the_lessons_that_bear_on_a_task_are_picked(vault, task, wanted):
    assert [lesson.stem for lesson in lessons.bearing_on(task, vault)] == wanted


def test_subagents_that_start_together_each_get_their_own_lesson(agent, vault):
    for task in ("Clean up Docker", "Say hello", "Check the invoice totals"):
        agent.send("PreToolUse", tool_name="Agent", tool_input={"prompt": task})
    starts = (agent.send("SubagentStart", agent_type="general-purpose").agent for _ in range(4))
    given = [[name for name in LESSONS if f"/{name}.md" in text] for text in starts]
    assert given == [["disk"], [], ["round"], []]


def test_the_question_about_a_discovery_names_the_like_lesson(agent, vault):
    notes.add("discovery", "Docker's virtual disk can be compacted", vault)
    asked = agent.send("Stop").agent
    assert ("Shrinking the Docker disk" in asked, "Rounding" in asked) == (True, False)


def test_a_text_that_is_cut_names_its_sections():
    text = "".join(f"## Part {n}\n### Detail {n}\n" + "Check it.\n" * 100 for n in range(9))
    shown = doc_excerpts.texts([Document("a.md", text)], "", 1000)
    assert len(shown) <= 1000
    assert all(f"Part {n} | Detail {n}" in shown for n in range(9))


@pytest.mark.parametrize(
    ("message", "decision"),
    [
        ("Both work. We decided on Beta; Alpha is out. More?", "We decided on Beta; Alpha is out."),
        ("Bilan\n- On part sur Beta.", "On part sur Beta."),
        ("We'll use Beta. Anything else?", "We'll use Beta."),
        ("We decided:\n- Beta.\n- No Alpha\n\nBye.", "We decided: Beta; No Alpha"),
        ("## Decision\n\nBeta.\n", "Decision: Beta"),
        ("The decision is yours.", ""),
        ("Have we decided on Beta?", ""),
        ("Once we have decided, I will start.", ""),
        ("We have not decided.", ""),
    ],
)
def test_only_a_decision_stated_outright_is_taken(message, decision):
    assert talk.decision_in(message) == decision


@pytest.mark.parametrize("prompt", ["Let us choose a day.", "Monday or Friday?"])
def test_what_mere_talk_decided_outlasts_later_sessions(box, agent, vault, prompt):
    for _ in range(2):
        agent.send("Stop", last_assistant_message="We decided on Beta.")
    later = box.agent()
    later.send("UserPromptSubmit", prompt=prompt)
    later.send("Stop", last_assistant_message="Friday it is.")
    later.send("Stop", last_assistant_message="You are welcome.")
    brief = box.agent().send("SessionStart", source="startup").agent
    assert (brief.count("We decided on Beta."), "Friday it is." in brief) == (1, True)
