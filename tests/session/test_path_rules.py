from dataclasses import replace

import pytest

from tests.sandbox import github_token

RULE = ".claude/rules/back end/api.md"


@pytest.fixture(autouse=True)
def _project(box):
    rule = '\ufeff---\r\npaths:\r\n  - "api/**/*.{py,txt}"\r\n---\r\nName routes in the plural.\r\n'
    box.commit(
        {"oracles.toml": "[docs]\nrules_before_write = true\n", RULE: rule, "api/a.txt": "a"}
    )


def test_a_first_write_is_denied_once_with_the_rule(box, agent):
    result = agent.write("api/v1/b.txt", "b")
    assert (result.denied, "Name routes in the plural." in result.agent) == (True, True)
    assert not (box.root / "api/v1").exists()
    assert (agent.write("api/v1/b.txt", "b") + agent.write("api/c.txt", "c")).agent == ""


def test_other_files_and_existing_ones_pass(agent):
    assert (agent.write("web/b.txt", "b") + agent.write("api/a.txt", "b")).agent == ""


def test_a_project_has_to_opt_in(box, agent):
    box.put("oracles.toml", "")
    assert agent.write("api/b.txt", "b").agent == ""


def test_a_rule_that_the_host_has_sent_counts_for_that_agent_until_a_compaction(box, agent):
    agent.send("InstructionsLoaded", file_path=str(box.root / RULE))
    assert not agent.write("api/b.txt", "b").denied
    assert replace(agent, subagent="a1").write("api/c.txt", "c").denied
    agent.send("SessionStart", source="compact")
    assert agent.write("api/c.txt", "c").denied


def test_a_denial_for_a_secret_does_not_use_up_the_rule(agent):
    assert "plural" not in agent.write("api/b.txt", github_token()).agent
    assert "plural" in agent.write("api/b.txt", "b").agent


def test_personal_rules_come_too_and_a_long_one_leaves_room_for_the_others(box, agent):
    box.put(box.home / ".claude/rules/a.md", "---\npaths: '*.txt'\n---\n" + "Mine.\n" * 9000)
    text = agent.write("api/b.txt", "b").agent
    assert ("Mine." in text, "plural" in text, len(text) <= 9000) == (True, True, True)


def test_an_empty_rule_is_not_worth_a_retry(box, agent):
    box.put(RULE, "---\npaths: api/**\n---\n")
    assert not agent.write("api/b.txt", "b").denied
