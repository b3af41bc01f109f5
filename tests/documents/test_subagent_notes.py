import json

import pytest

from oracles.documents import subagent_notes
from oracles.documents.document import Document

BODY = "## Traps\nOne.\n## Do, then check\nTwo.\n## Rest\nThree."


@pytest.mark.parametrize(
    ("agents", "given"),
    [
        (" Tester, Reviewer", "One Two Three"),
        ('\n  - "[[reviewer]]"', "One Two Three"),
        ("\n  - tester\n  - reviewer: [Traps]", "One"),
        ("\n  reviewer: Traps, Rest", "One Three"),
        ("\n  reviewer: Do, then check", "Two"),
        ("\n  tester, reviewer: [Rest]", "Three"),
        (" [tester]", ""),
    ],
)
def test_agents_are_named_as_people_write_them(agents, given):
    found = subagent_notes.excerpts(
        "reviewer", [Document("a.md", f"---\nagents:{agents}\n---\n{BODY}")]
    )
    text = "".join(excerpt.text for excerpt in found)
    assert [word for word in ("One", "Two", "Three") if word in text] == given.split()


def test_another_tools_agents_are_ignored(box, agent):
    for path in (".github/agents/plan.agent.md", "vendor/kit/notes.md"):
        box.put(path, "---\nagents: ['*']\n---\nDelegate.\n")
    assert agent.send("SubagentStart", agent_type="reviewer").agent == ""


def test_the_audit_names_a_section_that_is_gone_and_a_broken_list(box):
    box.put("oracles.toml", '[memory]\nmodel = "off"\n')
    box.put("a.md", f"---\nagents:\n  reviewer: [Traps, Checklist]\n---\n{BODY}")
    box.put("b.md", f"---\nagents: [reviewer\n---\n{BODY}")
    found = json.loads(box.oracles("memory", "stats", "--format=json").stdout)["misaddressed"]
    assert found["a.md"] == ['no section "Checklist"']
    assert found["b.md"][0].startswith("line 2: ")
