import json

import pytest

from tests.sample_documents import spec
from tests.sandbox import places

SPEC, CODE = "docs/purchase.md", "src/cart/total.py"
TOTAL = "def total(net):\n    if net:\n        net += 1\n    return net\n"
BLOCKING = '[docs]\ndrift = "block"\n'


@pytest.fixture(autouse=True)
def _project(box):
    box.commit({SPEC: spec(), CODE: TOTAL, "src/other.py": "x = 1\n"})


def test_the_agent_is_asked_once_and_the_user_is_not_notified(agent):
    assert not agent.edit(CODE, "+= 1", "+= 2").blocked
    asked = agent.send("Stop")
    assert asked.blocked
    assert all(part in asked.agent for part in (SPEC, CODE, "RG-ACH-01", "still holds"))
    again = agent.send("Stop")
    assert (again.agent, again.user) == ("", "")


def test_it_is_not_asked_again_beside_another_finding_or_after_a_compaction(agent):
    agent.edit(CODE, "+= 1", "+= 2")
    agent.send("Stop")
    agent.send("SessionStart", source="compact")
    agent.write("src/cart/more.py", "print(nothing)\n")
    again = agent.send("Stop").agent
    assert "F821" in again
    assert "drift" not in again


def test_comments_layout_and_other_code_ask_nothing(agent):
    agent.edit(CODE, "    if net:", '    """Adds."""\n\n    if  net:  # why')
    agent.edit("src/other.py", "1", "2")
    agent.write("src/cart/__init__.py", "")
    assert agent.send("Stop").agent == ""


def test_updating_the_spec_settles_it_and_respacing_it_does_not(box):
    box.put(CODE, TOTAL.replace("1", "2"))
    box.put(SPEC, spec() + "\n\n")
    assert places(box.check()) == [(SPEC, 1, "drift")]
    box.put(SPEC, spec() + "Twice.\n")
    assert box.check()["findings"] == box.check("src")["findings"] == []


def test_in_the_index_it_is_advice_that_names_the_rules(box):
    box.put(CODE, TOTAL.replace("1", "2"))
    box.git("add", CODE)
    box.put(SPEC, spec(rules="- RG-ACH-02 Not staged."))
    report = box.check("--staged")
    (finding,) = report["findings"]
    assert (report["status"], finding["oracle"], finding["severity"]) == (0, "docs", "advise")
    assert "RG-ACH-01" in finding["message"]


def test_a_listed_module_answers_to_its_agent_md(box):
    guides = {f"src/{name}/AGENT.md": "## Overview\n" for name in ("cart", "cart/deep")}
    box.commit({"oracles.toml": '[docs]\nmodules = ["src/*"]\n', **guides})
    box.put("src/cart/deep/a.py", "x = 1\n")
    assert places(box.check()) == [(SPEC, 1, "drift"), ("src/cart/AGENT.md", 1, "drift")]


def test_where_it_blocks_an_acknowledgement_holds_for_that_code_alone(box):
    box.commit({"oracles.toml": BLOCKING})
    box.git("checkout", "--quiet", "-b", "work")
    box.put(CODE, TOTAL.replace("1", "2"))
    assert box.check()["status"] == 1
    box.oracles("memory", "ack", SPEC, check=True)
    box.put(CODE, TOTAL.replace("1", "2  # a comment"))
    box.commit()
    assert box.check("--base=main")["findings"] == []
    assert box.read(SPEC) == spec()
    box.put(CODE, TOTAL.replace("1", "3"))
    assert box.check("--base=main")["status"] == 1


def test_a_deletion_can_be_acknowledged_and_the_gate_sees_it(box, agent):
    box.commit({"oracles.toml": BLOCKING, "src/cart/kept.py": "y = 1\n"})
    agent.bash(f"rm {CODE}", box.env)
    assert f"oracles memory ack {SPEC}" in agent.send("Stop").agent
    box.oracles("memory", "ack", SPEC, check=True)
    result = agent.send("Stop")
    assert (result.agent, result.user) == ("", "")


def test_the_first_format_of_acknowledgements_holds(box):
    record = {"format": 1, "documents": {SPEC: {CODE: "sha256:ba1f4efbe659770c"}}}
    box.commit({"oracles.toml": BLOCKING, ".oracles/acknowledged.json": json.dumps(record)})
    box.put(CODE, TOTAL.replace("1", "2"))
    assert box.check()["findings"] == []


@pytest.mark.parametrize(
    ("text", "error"),
    [("<<<<", "is damaged"), ('{"format": 2}', "upgrade"), ('{"format": null}', "is damaged")],
)
def test_a_record_that_cannot_be_read_fails_the_check_and_is_kept(box, text, error):
    box.commit({".oracles/acknowledged.json": text})
    box.put(CODE, TOTAL.replace("1", "2"))
    assert box.check("--only=docs")["status"] == 2
    assert error in box.oracles("memory", "ack", SPEC).stderr
    assert box.read(".oracles/acknowledged.json") == text


@pytest.mark.parametrize(("path", "error"), [("no.md", "does not exist"), (CODE, "describes no")])
def test_only_a_document_with_code_can_be_acknowledged(box, path, error):
    ended = box.oracles("memory", "ack", path)
    assert (ended.returncode, error in ended.stderr) == (2, True)


def test_moving_code_out_of_a_spec_is_drift_and_moving_it_within_is_not(box):
    box.commit({"src/cart/kept.py": "y = 1\n"})
    box.git("mv", CODE, "src/cart/sum.py")
    assert box.check("--only=docs")["findings"] == []
    box.git("mv", "src/cart/sum.py", "src/sum.py")
    assert places(box.check("--only=docs")) == [(SPEC, 1, "drift")]
    box.oracles("memory", "ack", SPEC, check=True)
    assert box.check("--only=docs")["findings"] == []


def test_nothing_has_drifted_where_there_is_no_baseline(box):
    assert box.check("--only=docs", "--all", "src")["findings"] == []


def test_an_agent_md_that_is_a_symlink_changes_with_its_target(box):
    (box.root / "lib").mkdir()
    (box.root / "lib/AGENT.md").symlink_to("README.md")
    config = '[docs]\nmodules = ["lib"]\n'
    box.commit({"oracles.toml": config, "lib/README.md": "## Overview\n"})
    box.put("lib/a.txt", "a")
    assert places(box.check("--only=docs")) == [("lib/AGENT.md", 1, "drift")]
    box.put("lib/README.md", "## Overview\n\nMore.\n")
    assert box.check("--only=docs")["findings"] == []
