from dataclasses import replace

import pytest

from tests.sample_documents import decision, spec
from tests.sandbox import github_token

CODE = "src/cart/total.py"


@pytest.fixture(autouse=True)
def _project(box):
    box.commit(
        {
            "AGENT.md": "The whole shop.\n",
            "src/cart/AGENT.md": "Totals are in cents.\n",
            "docs/purchase.md": spec(),
            "docs/cents.md": decision(extra="paths: '*.py'\nexpires: 2001-01-01\n"),
            "docs/cart.md": spec("web/**", "", "Cart totals"),
            CODE: "x = 1\n",
        }
    )


def test_the_first_edit_brings_the_nearest_guide_and_what_covers_the_file(agent):
    result = agent.edit(CODE, "1", "2")
    assert not result.blocked
    assert "Totals are in cents." in result.agent
    assert "spec: Purchase (docs/purchase.md)" in result.agent
    assert "decision, expired: Use cents (docs/cents.md)" in result.agent
    assert not any(other in result.agent for other in ("whole shop", "Cart totals", "Sell."))
    assert agent.write("src/cart/more.py", "y = 1\n").agent == ""


def test_it_comes_with_a_block_and_with_a_shell_edit(box):
    result = box.agent().edit(CODE, "1", "nothing")
    assert (result.blocked, "F821" in result.agent, "in cents." in result.agent) == (True,) * 3
    assert "in cents." in box.agent().bash(f"echo 'x = 3' > {CODE}", box.env).agent


def test_each_agent_gets_it_and_gets_it_again_after_a_compaction(agent):
    agent.edit(CODE, "1", "2")
    assert "in cents." in replace(agent, subagent="a1").edit(CODE, "2", "3").agent
    agent.send("SessionStart", source="compact")
    assert "in cents." in agent.edit(CODE, "3", "4").agent


def test_a_spec_that_another_agent_has_just_written_is_known(agent):
    agent.edit(CODE, "1", "2")
    replace(agent, subagent="a1").write("docs/new.md", spec(rules="", title="Taxes"))
    assert "Taxes" in agent.edit(CODE, "2", "3").agent


def test_it_is_capped_and_masked(box, agent):
    box.put("src/cart/AGENT.md", f"Use {github_token()}.\n" + "Long line.\n" * 5000)
    text = agent.edit(CODE, "1", "2").agent
    assert len(text) <= 4000
    assert text.endswith("read the rest.")
    assert github_token() not in text


def test_a_guide_that_leads_out_of_the_project_is_not_read(box, agent):
    (box.root / "src/cart/AGENT.md").unlink()
    (box.root / "src/cart/AGENT.md").symlink_to(box.put(box.home / "private", "My diary.\n"))
    assert "diary" not in agent.edit(CODE, "1", "2").agent


def test_it_goes_off_with_the_oracle(box, agent):
    box.personal("oracle.docs.enabled = false\n")
    assert agent.edit(CODE, "1", "2").agent == ""
