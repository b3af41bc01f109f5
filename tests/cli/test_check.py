import shutil

import pytest

from tests.sandbox import places

DEBT = "import os\n\nprint(os, old_debt)\nprint(1)\nprint(2)\n"


def test_it_reports_what_is_new_since_head_untracked_files_included(box):
    box.commit({"a.py": DEBT, "untouched.py": DEBT, ".gitignore": "ignored.py"})
    box.put("a.py", f"print(fresh)\n{DEBT}")
    box.put("sub/new.py", "breakpoint()\n")
    box.put("ignored.py", "breakpoint()\n")
    box.put("logo.png", b"\x89PNG\0\0\1")

    report = box.check(cwd=box.root / "sub")

    assert report["status"] == 1
    assert places(report) == [("a.py", 1, "F821"), ("sub/new.py", 1, "no-breakpoint")]
    assert (
        report["findings"][0].items()
        >= {"oracle": "ruff", "severity": "block", "column": 7}.items()
    )
    assert {(item["status"], item["reason"]) for item in report["outcomes"]} == {("ran", None)}
    assert box.oracles("check", "a.py").stdout == (
        "a.py:1:7 F821 Undefined name `fresh`\n"
        "    1 | print(fresh)\n"
        "      |       ^^^^^\n"
        "1 blocking finding.\n"
    )


def test_old_debt_shows_only_with_all(box):
    box.commit({"a.py": DEBT})
    assert box.check() == {"findings": [], "outcomes": [], "status": 0}
    assert places(box.check("--all")) == [("a.py", 3, "F821")]


@pytest.mark.parametrize("staged", [True, False])
def test_debt_stays_old_in_a_file_that_is_renamed_and_touched(box, staged):
    box.commit({"a.py": DEBT})
    (box.root / "a.py").unlink()
    box.put("b.py", DEBT.replace("os, old_debt", "os.sep, old_debt") + "print(fresh)\n")
    if staged:
        box.git("add", "--all")
    assert places(box.check("b.py")) == [("b.py", 6, "F821")]


def test_debt_stays_old_when_it_moves_between_files(box):
    box.commit({"a.py": DEBT, "b.py": "x = 1\n"})
    box.put("a.py", DEBT.replace("print(os, old_debt)\n", ""))
    box.put("b.py", "x = 1\nprint(old_debt)\n")
    assert box.check()["status"] == 0


def test_staged_judges_the_index_and_not_the_work_tree(box):
    box.git("add", box.put("a.py", "print(staged)\n"))
    box.put("a.py", "\nprint(unstaged)\n")
    index = (box.root / ".git/index").read_bytes()
    assert places(box.check("--staged")) == [("a.py", 1, "F821")]
    assert places(box.check()) == [("a.py", 2, "F821")]
    assert (box.root / ".git/index").read_bytes() == index


def test_base_judges_against_the_merge_base(box):
    box.commit({"a.py": DEBT})
    box.git("branch", "work")
    box.commit({"a.py": "x = 1\n"})
    box.git("switch", "--quiet", "work")
    box.commit({"b.py": "print(fresh)\n"})
    assert places(box.check("--base", "main")) == [("b.py", 1, "F821")]


def test_tempo_and_only_narrow_it(box):
    box.commit({"ruff.toml": 'lint.select = ["F"]'})
    box.put("a.py", "import os\n\nbreakpoint()\n")
    assert [name for *_, name in places(box.check())] == ["F401", "no-breakpoint"]
    assert [name for *_, name in places(box.check("--tempo=edit"))] == ["no-breakpoint"]
    assert [name for *_, name in places(box.check("--only=ruff,syntax"))] == ["F401"]


def test_a_file_past_the_size_limit_is_skipped_with_the_reason(box):
    box.put("big.py", "x = 1\n" * 400_000)
    assert box.oracles("check", "--only=ruff").stdout == (
        "ruff skipped: big.py: it is over the limit of 2 MB\n"
        "No blocking findings, but not everything was checked.\n"
    )


def test_a_tool_that_hangs_fails_at_its_timeout(box):
    box.commit({"oracles.toml": "[oracle.ruff]\ntimeout_s = 0.2", ".gitignore": ".venv"})
    box.program(".venv/bin/ruff", "sleep 600")
    box.put("a.py", "x = 1\n")
    report = box.check("--only=ruff")
    assert report["status"] == 2
    assert "no answer within 0.2 s" in report["outcomes"][0]["reason"]


def test_outside_a_repository_it_checks_what_it_is_given(box):
    shutil.rmtree(box.root / ".git")
    box.put("src/a.py", "print(missing)\n")
    assert places(box.check("src")) == places(box.check("--all")) == [("src/a.py", 1, "F821")]
    assert "not in a git repository" in box.oracles("check").stderr


def test_variables_that_point_at_another_repository_are_not_followed(box):
    box.put("a.py", "print(missing)\n")
    assert box.check(env={"GIT_DIR": "/nowhere", "GIT_WORK_TREE": "/"})["status"] == 1


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--only=rufff"], 'did you mean "ruff"?'),
        (["--base=--output=x"], 'git does not know "--output=x"'),
        (["--all", "--staged"], "choose one"),
        (["--only=mypy", "--tempo=edit"], "of a slower tempo"),
        (["gone.py"], "gone.py does not exist"),
        ([".", ".."], "outside the project"),
    ],
)
def test_bad_usage_exits_with_two_and_names_the_cause(box, args, cause):
    ended = box.oracles("check", *args)
    assert ended.returncode == 2
    assert cause in ended.stderr


def test_a_bad_config_exits_with_two(box):
    box.put("oracles.toml", "[edit]\nbudget = 1")
    ended = box.oracles("check")
    assert ended.returncode == 2
    assert 'oracles.toml: unknown key "budget" in [edit]; did you mean "budget_ms"?' in ended.stderr


def test_in_a_merge_what_either_parent_had_is_old(box):
    box.commit({"a.py": "x = 1\n"})
    box.git("switch", "--quiet", "--create", "side")
    box.commit({"b.py": DEBT})
    box.git("switch", "--quiet", "main")
    box.git("merge", "--no-ff", "--no-commit", "side")
    box.git("add", box.put("a.py", "x = fresh\n"))
    assert places(box.check("--staged")) == [("a.py", 1, "F821")]


def test_strict_exits_with_2_on_a_skip_whatever_was_found(box):
    box.put("a.py", "print(missing)\n")
    assert box.check("--strict")["status"] == 1
    box.put("big.json", " " * 2_000_001)
    report = box.check("--strict")
    assert (box.check()["status"], report["status"], len(report["findings"])) == (1, 2, 1)
