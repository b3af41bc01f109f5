import json

import pytest

from tests.sandbox import BIN, notebook, places

BLACK = "[tool.black]\nskip-string-normalization = true\n"


@pytest.fixture
def ruff(box):
    box.commit({"ruff.toml": 'lint.select = ["F"]\n[format]\n'})


def test_the_agent_is_shown_the_rewritten_lines(box, agent, ruff):
    box.put("a.py", "a = 1\nb = 2\n")
    result = agent.edit("a.py", "b = 2", "b = [ 2,3 ]")
    assert box.read("a.py") == "a = 1\nb = [2, 3]\n"
    assert result.agent.endswith("These lines now read:\n2\tb = [2, 3]")
    assert not result.blocked


def test_findings_are_placed_in_the_text_left_on_disk(box, agent, ruff):
    assert "a.py:2:7 F821" in agent.write("a.py", "x = 1; print(missing)\n").agent


def test_a_file_that_was_not_formatted_is_left_alone(box, agent, ruff):
    box.commit({"a.py": "a  = 1\nb = 2\n"})
    assert agent.edit("a.py", "b = 2", "b  = 3").agent == ""
    assert box.read("a.py") == "a  = 1\nb  = 3\n"
    assert places(box.check()) == []


def test_a_file_is_formatted_if_it_was_when_it_last_parsed(box, agent, ruff):
    box.commit({"a.py": "a = [1]\n"})
    assert agent.edit("a.py", "[1]", "[1").user == ""
    agent.edit("a.py", "[1", "[ 2 ]")
    assert box.read("a.py") == "a = [2]\n"


def test_without_a_configured_formatter_nothing_is_formatted(box, agent):
    assert agent.write("a.py", "a  = 1\n").agent == ""
    assert box.read("a.py") == "a  = 1\n"


def test_line_ends_bom_and_mode_survive(box, agent, ruff):
    file = box.put("a.py", '\ufeffa = "é"\r\nb = 2\r\n')
    file.chmod(0o750)
    agent.edit("a.py", "b = 2", "b  = 3")
    assert box.read("a.py") == '\ufeffa = "é"\r\nb = 3\r\n'
    assert file.stat().st_mode & 0o777 == 0o750


def test_mixed_line_ends_are_not_rewritten(box, agent, ruff):
    result = agent.write("a.py", "a  = 1\r\nb = 2\n")
    assert box.read("a.py") == "a  = 1\r\nb = 2\n"
    assert "a.py has mixed line ends" in result.user


@pytest.mark.parametrize(("mode", "reported"), [("check", True), ("off", False)])
def test_only_the_fix_mode_writes(box, agent, ruff, mode, reported):
    box.put("oracles.toml", f'[edit]\nformat = "{mode}"')
    assert ("a.py:2:1 unformatted" in agent.write("a.py", "a = 1\nb  = 2\n").agent) is reported
    assert box.read("a.py") == "a = 1\nb  = 2\n"


def test_check_reports_newly_unformatted_text_and_writes_nothing(box, ruff):
    box.put("a.py", "a  = 1\n")
    assert places(box.check()) == [("a.py", 1, "unformatted")]
    assert box.read("a.py") == "a  = 1\n"


def test_a_file_that_changes_while_it_is_formatted_is_not_overwritten(box, agent, ruff):
    meddling = f"[ $1 = format ] && echo 'theirs = 1' > a.py; exec '{BIN}/ruff' \"$@\""
    box.program(".venv/bin/ruff", meddling)
    assert "was changed by something else" in agent.write("a.py", "a  = 1\n").user
    assert box.read("a.py") == "theirs = 1\n"


def test_a_notebook_is_rewritten_only_for_its_code(box, agent, ruff):
    assert agent.write("tidy.ipynb", notebook("x = 1")).agent == ""
    assert agent.write("r.ipynb", notebook("x<-1", language="R")).user == ""
    assert "reformatted" in agent.write("untidy.ipynb", notebook("x  = 1")).agent
    assert box.read("tidy.ipynb") == notebook("x = 1")
    assert json.loads(box.read("untidy.ipynb"))["cells"][0]["source"] == ["x = 1"]


def test_black_is_used_where_it_is_configured_even_beside_ruff(box, agent):
    box.put("pyproject.toml", f"{BLACK}extend-exclude = '''\n^/old/  # legacy\n'''\n[tool.ruff]\n")
    agent.write("a.py", "a  = 'b'\n")
    assert box.read("a.py") == "a = 'b'\n"
    assert agent.write("old/a.py", "a  = 1\n").agent == ""
    assert agent.write("broken.py", "a = (\n").user == ""


def test_black_is_selected_by_its_pre_commit_hook(box):
    box.put(".pre-commit-config.yaml", "repos:\n- repo: local\n  hooks:\n  - id: black\n")
    box.put("a.py", "a  = 1\n")
    assert [finding["oracle"] for finding in box.check()["findings"]] == ["black"]


def test_black_leaves_a_file_outside_its_include(box):
    box.commit({"pyproject.toml": f"{BLACK}include = '^/src/'\n"})
    for path in ("src/a.py", "tools/a.py"):
        box.put(path, "a  = 1\n")
    assert [finding["path"] for finding in box.check()["findings"]] == ["src/a.py"]
