"""A rule does not stop working in silence."""

import pytest

RULE_FILE = ".oracles/rules/no-sleep.yml"
EXAMPLES_FILE = ".oracles/rule-tests/no-sleep.yml"
RULE = """\
id: no-sleep
language: python
severity: error
message: Wait for the event
files: [jobs/**, cron/**]
rule: {pattern: sleep($A)}
"""
EXAMPLES = "id: no-sleep\nvalid: [wait(1)]\ninvalid: [sleep(1)]\n"
PROJECT = {RULE_FILE: RULE, EXAMPLES_FILE: EXAMPLES, "jobs/mail.py": "QUEUE = 1\n"}


def found(box, *options):
    findings = box.check("--only=rules", *options)["findings"]
    return [(item["rule"], item["path"], item["severity"]) for item in findings]


@pytest.mark.parametrize(
    "command", ["git mv jobs tasks", "git rm -rq jobs", "git mv jobs/mail.py jobs/mail.rb"]
)
def test_leaving_a_rule_with_no_file_blocks_at_stop_and_in_check(box, agent, command):
    box.commit(PROJECT)
    agent.bash(command, box.env)
    assert "`no-sleep`" in agent.end_turn().agent
    assert found(box) == [("no-files", RULE_FILE, "block")]


def test_moving_all_files_of_one_glob_is_reported_and_deleting_them_is_not(box):
    box.commit({**PROJECT, "cron/night.py": "HOUR = 3\n"})
    box.git("mv", "cron", "timers")
    assert found(box) == [("no-files", RULE_FILE, "block")]
    box.git("rm", "-rf", "timers")
    assert found(box) == []


def test_a_rule_that_follows_its_files_or_was_already_dead_is_silent(box):
    box.commit({**PROJECT, ".oracles/rules/b.yml": RULE.replace("no-", "b-").replace("jobs", "x")})
    box.git("mv", "jobs", "tasks")
    box.put(RULE_FILE, RULE.replace("jobs", "tasks"))
    assert found(box) == []


def test_a_new_rule_with_no_file_only_advises(box):
    box.commit()
    box.put(RULE_FILE, RULE)
    assert found(box) == [("no-files", RULE_FILE, "advise")]


@pytest.mark.parametrize("path", [RULE_FILE, EXAMPLES_FILE])
def test_making_a_rule_fail_its_examples_blocks_unless_it_already_did(box, path):
    box.commit(PROJECT)
    box.put(path, PROJECT[path].replace("sleep(", "nap("))
    assert found(box) == [("failing-examples", RULE_FILE, "block")]
    box.commit()
    box.put(path, PROJECT[path].replace("sleep(", "doze("))
    assert found(box) == []


@pytest.mark.parametrize(
    "gained", [{RULE_FILE: RULE}, {"sgconfig.yml": "ruleDirs: [lint]\n", "lint/a.yml": RULE}]
)
def test_a_rule_that_the_base_has_gained_applies_to_what_the_branch_adds(box, gained):
    box.commit({"jobs/old.py": "sleep(1)\n"})
    box.git("branch", "ticket")
    box.commit(gained)
    box.git("branch", "trunk")
    box.git("checkout", "ticket")
    box.commit({"jobs/old.py": "sleep(1)\nA = 1\n", "jobs/new.py": "sleep(2)\n"})
    assert found(box, "--base=trunk") == [("no-sleep", "jobs/new.py", "block")]
    assert "from trunk" in box.oracles("check", "--base=trunk", "--only=rules").stdout
