import json
import re
import shutil

import pytest

from oracles.system.files import SIZE_LIMIT
from tests.sandbox import BIN, github_token, notebook, places

TOKEN, OTHER = github_token(1), github_token(2)


def test_each_token_is_denied_by_kind_and_line_but_never_by_value(box, agent):
    result = agent.write("tests/a.py", f'a = "{TOKEN}"\nb = "{OTHER}"\n')
    assert result.denied
    assert "tests/a.py:1:6 github-token GitHub token" in result.agent
    assert "tests/a.py:2:6 github-token" in result.agent
    assert "environment variable" in result.agent
    assert TOKEN[4:12] not in result.agent
    assert not (box.root / "tests/a.py").exists()


def test_the_budget_never_defers_it(box, agent):
    box.env["ORACLES_BUDGET_MS"] = "1"
    assert agent.write("a.txt", TOKEN).denied


def test_an_edit_that_completes_a_token_is_denied(box, agent):
    box.put("a.txt", f"x\r\n{TOKEN[:20]}…\r\n")
    assert agent.edit("a.txt", "…", TOKEN[20:]).denied


def test_a_token_already_there_stops_no_other_edit_but_may_not_be_copied_or_swapped(box, agent):
    box.put("a.py", f'a = "{TOKEN}"\n')
    assert agent.edit("a.py", "a = ", "import os\n\nrenamed = ").agent == ""
    assert agent.edit("a.py", "import os", f'b = "{TOKEN}"').denied
    assert agent.edit("a.py", TOKEN, OTHER).denied


def test_a_secret_may_go_in_a_file_that_git_ignores(box, agent):
    assert agent.write(".env", f"KEY={TOKEN}\n").denied
    box.put(".gitignore", ".env\n")
    assert agent.write(".env", f"KEY={TOKEN}\n").agent == ""


def test_outside_a_repository_it_may_go_in_dot_env_only(box, agent):
    shutil.rmtree(box.root / ".git")
    assert agent.write(".env", f"KEY={TOKEN}\n").agent == ""
    assert agent.write(".env.example", f"KEY={TOKEN}\n").denied


@pytest.mark.parametrize("path", ["vendor/a.js", "old/a.py", "a.min.js"])
def test_files_that_are_not_linted_are_still_guarded(box, agent, path):
    box.put("oracles.toml", 'exclude = ["old"]')
    assert agent.write(path, f"// @generated\n'{TOKEN}'").denied


def test_an_allow_comment_does_not_let_a_token_through(agent):
    assert agent.write("a.py", f'a = "{TOKEN}"  # pragma: allowlist secret\n').denied


def test_a_user_allows_a_value_by_its_fingerprint_or_a_file_by_its_path(box, agent):
    fingerprint = re.search(r"fingerprint (\w+)", agent.write("a.txt", TOKEN).agent)[1]
    box.put("oracles.toml", f'[oracle.secrets]\nallow = ["{fingerprint}"]\nexclude = ["keys/**"]')
    assert agent.write("a.txt", TOKEN).agent == ""
    assert agent.write("keys/a.txt", OTHER).agent == ""
    assert agent.write("b.txt", OTHER).denied


def test_a_baseline_is_honoured_and_lets_no_other_token_through(box):
    box.commit({"a.py": f'a = "{TOKEN}"\n'})
    box.put(".secrets.baseline", box.run(BIN / "detect-secrets", "scan", "--no-verify").stdout)
    assert places(box.check("--all", "--only=secrets")) == []
    box.put("a.py", f'a = "{TOKEN}"\nb = "{OTHER}"\n')
    assert places(box.check("--only=secrets")) == [("a.py", 2, "github-token")]


def test_a_broken_baseline_allows_nothing_and_is_reported(box, agent):
    box.put(".secrets.baseline", "{")
    result = agent.write("a.txt", TOKEN)
    assert result.denied
    assert ".secrets.baseline allows nothing" in result.user


@pytest.mark.parametrize(
    "call",
    [{"cell_id": "c1"}, {"cell_id": "cell-0"}, {"cell_id": "gone"}, {"edit_mode": "insert"}],
)
def test_a_token_in_a_notebook_cell_is_denied(box, agent, call):
    call = call | {"notebook_path": str(box.put("n.ipynb", notebook("x = 1")))}
    call["new_source"] = f"# the key\n{TOKEN}"
    assert agent.send("PreToolUse", tool_name="NotebookEdit", tool_input=call).denied


def test_a_token_added_to_a_file_over_the_size_limit_is_denied(box, agent):
    file = box.put("big.txt", "start\n" + "x" * SIZE_LIMIT)
    call = {"file_path": str(file), "old_string": "start", "new_string": TOKEN}
    assert agent.send("PreToolUse", tool_name="Edit", tool_input=call).denied


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_a_file_in_another_encoding_is_scanned(box, encoding):
    box.put("a.txt", f"café\r\nclé: {TOKEN}\r\n".encode(encoding))
    report = box.check()
    assert places(report) == [("a.txt", 2, "github-token")]
    assert TOKEN not in json.dumps(report)
