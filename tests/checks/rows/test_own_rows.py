"""A row in the user's config."""

import pytest

from tests import tools
from tests.sandbox import places

GREP = """
[oracle.todo]
scope = "file"
files = ["*.txt"]
command = ["sh", "-c", '! grep -Hn TODO "$@"', "sh", "{files}"]
"""


def test_a_file_linter_blocks_the_edit_for_what_is_new(box, agent):
    box.personal(GREP)
    box.commit({"notes/a.txt": "TODO old\nfine\n"})
    assert not agent.edit("notes/a.txt", "fine", "good").blocked
    result = agent.edit("notes/a.txt", "good", "TODO new")
    assert result.blocked
    assert "TODO new" in result.agent
    assert "TODO old" not in result.agent


def test_a_pattern_names_the_rule_and_the_advice(box):
    pattern = r"(?P<path>.+):(?P<line>\d+):TODO (?P<rule>\w+)"
    box.personal(f"{GREP}pattern = '{pattern}'\nadvice = 'later'\n")
    box.put("a.txt", "TODO now\nTODO later\n")
    report = box.check("--only=todo")
    assert places(report) == [("a.txt", 1, "now"), ("a.txt", 2, "later")]
    assert [item["severity"] for item in report["findings"]] == ["block", "advise"]


def test_an_exit_status_that_is_no_verdict_is_a_failure(box):
    box.personal(f"{GREP}exit_codes = [0]\n")
    box.put("a.txt", "TODO\n")
    assert [status for status, _ in tools.endings(box.check("--only=todo"))] == ["failed"]


def test_a_linter_without_file_arguments_reads_standard_input(box):
    row = "[oracle.todo]\nscope = 'file'\ncommand = ['sh', '-c', '! grep -n TODO']\n"
    box.personal(row + "pattern = '(?P<line>[0-9]+):(?P<message>.*)'\n")
    box.put("a.txt", "fine\n")
    box.put("b.txt", "fine\nTODO\n")
    assert places(box.check("--only=todo")) == [("b.txt", 2, "todo")]


def test_a_formatter_filters_the_text(box, agent):
    box.personal("[oracle.tabs]\nscope = 'file'\nformats = true\ncommand = ['expand', '-t2']\n")
    agent.write("a.txt", "\tindented\n")
    assert box.read("a.txt") == "  indented\n"


@pytest.mark.parametrize("line", ["pattern = '('", "exit_codes = ['1']", "scope = 'files'"])
def test_a_bad_value_is_named(box, line):
    box.personal(f"[oracle.todo]\ncommand = ['true']\n{line}\n")
    ended = box.oracles("check")
    assert ended.returncode == 2
    assert f'"{line.split()[0]}" in [oracle.todo] must be' in ended.stderr
