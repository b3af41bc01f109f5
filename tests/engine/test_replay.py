import json
import os
import sys

import pytest

from oracles.cli import app
from oracles.system import process
from tests import tools
from tests.sandbox import github_token, places, rule

TYPO = "print(missing)\n"


@pytest.fixture
def check(box, monkeypatch, capsys):
    """Runs the command in this process, since starting it takes longer than a short replay."""
    monkeypatch.setattr(os, "environ", box.env)
    monkeypatch.setattr(app.signal, "signal", lambda *_: None)
    monkeypatch.setattr(process, "kill_all", lambda: None)

    def run(*args, cwd=box.root):
        monkeypatch.chdir(cwd)
        monkeypatch.setattr(sys, "argv", ["oracles", "check", *map(str, args)])
        with pytest.raises(SystemExit) as ended:
            app.main()
        return ended.value.code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def replay(check):
    def run(*args):
        status, output = check("--format=json", "--replay", *args)
        return json.loads(output) | {"status": status}

    return run


def everything_in(folder):
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*")}


def test_it_reports_by_rule_what_each_commit_brought_and_writes_nothing(box, replay):
    box.commit({"a.py": TYPO})
    box.commit({"a.py": f"size = 1\n{TYPO}", "é b.py": f"{TYPO}print(other)\n"})
    latest = box.git("rev-parse", "HEAD")
    box.commit({"key.txt": github_token()})
    box.git("mv", "a.py", "moved.py")
    box.commit({"é b.py": "", "key.txt": ""})
    box.put("uncommitted.py", TYPO)
    before = everything_in(box.root)

    ended = box.oracles("check", "--replay", 10**30)
    assert ended.returncode == 1
    assert f"ruff/F821 3 2 {latest[:10]} é b.py:1" in " ".join(ended.stdout.split())
    assert "only 4 commits" in ended.stdout
    assert "3 of 4 commits would have been blocked, by 4 findings" in ended.stdout

    report = replay(3)
    rules = [(row["rule"], row["count"], len(row["commits"])) for row in report["rules"]]
    assert rules == [("F821", 2, 1), ("github-token", 1, 1)]
    assert github_token() not in json.dumps(report)
    assert replay(1)["status"] == 0
    assert everything_in(box.root) == before


def test_a_merge_does_not_repeat_what_it_brings(box, replay):
    box.commit()
    box.git("checkout", "--quiet", "-b", "side")
    box.commit({"a.py": TYPO})
    box.git("checkout", "--quiet", "main")
    box.git("merge", "--no-ff", "--message=Merge", "side")
    report = replay(9)
    assert (report["replayed"], places(report)) == (2, [("a.py", 1, "F821")])


def test_the_cut_of_a_shallow_clone_is_not_taken_for_a_first_commit(box, check):
    box.commit({"a.py": TYPO})
    box.commit({"b.py": TYPO})
    box.commit({"c.py": "size = 1\n"})
    for depth, status, words in ((2, 0, "0 of 1 commit"), (1, 2, "no commit to replay")):
        clone = box.folder / f"clone-{depth}"
        box.git("clone", "--quiet", f"--depth={depth}", box.root.as_uri(), clone)
        ended, output = check("--replay=5", cwd=clone)
        assert (ended, words in output, "--unshallow" in output) == (status, True, True)


def test_paths_oracles_rules_and_todays_config_apply(box, replay):
    box.commit({"app/a.py": f"import os\nexit()\n{TYPO}x = ( 1 )\n", "b.py": "exit()\n"})
    box.put(box.folder / "trial/no-exit.yml", rule("no-exit", "exit()"))
    report = replay(1, "app", "--only=rules", "--rules", box.folder / "trial")
    assert places(report) == [("app/a.py", 2, "no-exit")]

    box.put("ruff.toml", 'lint.select = ["F401", "T201"]\nlint.ignore = ["F821"]\n[format]\n')
    assert [row[2] for row in places(replay(1))] == ["T201"]
    box.put("oracles.toml", '[edit]\nformat = "check"\n')
    assert [row[2] for row in places(replay(1))] == ["unformatted", "T201"]


def test_what_needs_the_tree_is_reported_as_skipped(box, replay):
    box.personal(
        '[lsp.ty]\ndiagnostics = true\n[oracle.own]\ncommand = ["false"]\ntempo = "edit"\n'
    )
    box.commit({"a.py": "size: int = ''\n", "CLAUDE.md": "Read [this](gone.md).\n"})
    report = replay(1)
    skipped = {row["oracle"] for row in report["outcomes"] if row["status"] == "skipped"}
    assert (report["status"], report["findings"], skipped) == (0, [], {"lsp", "docs", "own"})


def test_eslint_only_checks_files_that_are_still_there(box, replay):
    tools.provide(box, "eslint")
    box.put("eslint.config.mjs", 'export default [{rules: {"no-undef": "error"}}];\n')
    box.commit({"a.js": "missing();\n", "b.js": "missing();\n"})
    (box.root / "b.js").unlink()
    report = replay(1, "--only=eslint")
    assert places(report) == [("a.js", 1, "no-undef")]
    assert [outcome["status"] for outcome in report["outcomes"]] == ["ran", "skipped"]


def test_an_oracle_that_fails_is_never_called_clean(box, check):
    box.commit({"a.py": "size = 1\n"})
    box.put("ruff.toml", "not toml")
    status, output = check("--replay=1")
    assert (status, "ruff failed" in output, "not everything" in output) == (2, True, True)


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["1"], "has none yet"),
        (["0"], "1 or more"),
        (["-3"], "1 or more"),
        (["1", "--staged"], "choose one"),
        (["1", "--all"], "choose one"),
        (["1", "--base=main"], "choose one"),
        (["1", "--tempo=stop"], "edit oracles only"),
        (["1", "--format=sarif"], "text or json"),
        (["1", "--only=mypy"], "slower tempo"),
        (["1", "--only=ruff-format"], 'format = "check"'),
    ],
)
def test_what_cannot_be_replayed_is_refused(check, args, words):
    status, output = check("--replay", *args)
    assert (status, words in output) == (2, True), output


def test_a_folder_outside_git_has_no_history(box, check):
    status, output = check("--replay=1", cwd=box.home)
    assert (status, "not in a git repository" in output) == (2, True)
