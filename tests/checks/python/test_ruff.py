import pytest

from tests.sandbox import notebook, places


def test_without_a_config_only_certain_bugs_block(agent):
    taste = "import os, sys\nl = lambda: 0\nif l == None: pass\n"
    newer_python = "type Id = int\nraise ExceptionGroup('a', [])\n"
    assert agent.write("a.py", taste + newer_python).agent == ""
    assert "F706" in agent.write("b.py", "return 1\n").agent


def test_the_nearest_config_wins(box, agent):
    box.put("ruff.toml", 'lint.select = ["T20"]')
    box.put("sub/pyproject.toml", '[tool.ruff.lint]\nselect = ["E711"]')
    text = "print(input() == None)\n"
    assert [line.split()[1] for line in agent.write("a.py", text).agent.split("\n")[1::2]] == [
        "T201"
    ]
    assert "E711" in agent.write("sub/pkg/a.py", text).agent
    assert "T201" not in agent.write("sub/pkg/b.py", text).agent


def test_a_broken_config_is_a_failure_and_not_a_pass(box):
    box.commit({"ruff.toml": "lint.select = 3"})
    box.put("a.py", "x = 1\n")
    report = box.check("--only=ruff")
    assert (report["status"], report["outcomes"][0]["status"]) == (2, "failed")


def test_a_variable_cannot_divert_the_findings(box, agent):
    box.env["RUFF_OUTPUT_FILE"] = str(box.folder / "diverted")
    assert agent.write("a.py", "print(missing)\n").blocked


def test_columns_count_characters(agent):
    assert "a.py:1:13 F821" in agent.write("a.py", 'print("é😀", missing)\n').agent


def test_a_notebook_is_linted_across_its_cells_and_its_debt_stays_old(box):
    box.commit({"n.ipynb": notebook("x = old_debt")})
    box.put("n.ipynb", notebook("# Title", "%time y = 1", "x = old_debt", "display(x, missing)"))
    (finding,) = box.check()["findings"]
    assert finding["message"] == "Undefined name `missing` (cell 4, line 1)"
    assert (
        box.read("n.ipynb").split("\n")[finding["line"] - 1][finding["column"] - 1 :] == 'missing)"'
    )


def test_files_checked_together_give_what_each_gives_alone(box):
    box.put("a.py", "\ufeffprint(a)\r\nprint(b)\r\n")
    box.put("b.py", "print('é', c)\n".encode("latin-1"))
    box.put("-c.py", "print(d)\n")
    alone = [box.check("--", name)["findings"] for name in ("-c.py", "a.py", "b.py")]
    together = box.check()
    assert together["findings"] == [finding for findings in alone for finding in findings]
    assert len(places(together)) == 4


def test_a_file_outside_include_gets_only_the_check_for_certain_bugs(box):
    box.commit({"ruff.toml": 'include = ["src/**/*.py"]\nlint.select = ["F"]\n'})
    for path in ("src/a.py", "tools/a.py"):
        box.put(path, "import os\n")
    found = box.check("--only=ruff")["findings"]
    assert [item["path"] for item in found if item["severity"] == "block"] == ["src/a.py"]


@pytest.mark.parametrize(
    "args", ['"--line-length=120"', '"--line-length", "120"', '"--config", "ci/lint.toml"']
)
def test_configured_args_reach_ruff_and_win_over_those_of_pre_commit(box, args):
    hook = "{id: ruff, entry: ruff check, language: system, args: [--line-length=100]}"
    box.commit(
        {
            "ruff.toml": 'lint.select = ["E501"]\n',
            "ci/lint.toml": 'lint.select = ["F"]\n',
            ".pre-commit-config.yaml": f"repos: [{{repo: local, hooks: [{hook}]}}]\n",
        }
    )
    box.personal(f"[oracle.ruff]\nargs = [{args}]\n")
    box.put("a.py", f'x = "{"a " * 50}"\nprint(missing)\n')
    assert places(box.check("--only=ruff")) == [("a.py", 2, "F821")]
