import sys

import pytest

from tests.python_projects import CALLER, PRICES, endings
from tests.sandbox import places

OLD = "def never_used():\n    return 1\n    print(2)\n"


def check(box):
    return box.check("--only=vulture")


def test_deleting_the_last_caller_is_advice_and_old_dead_code_is_not(box):
    box.commit({"shop/prices.py": PRICES + OLD, "a.py": CALLER, "b.py": f"{CALLER}# never_used\n"})
    box.put("b.py", "")
    assert check(box)["findings"] == []
    box.git("rm", "a.py")
    report = check(box)
    assert (places(report), report["status"]) == ([("shop/prices.py", 1, "unused-function")], 0)


def test_of_new_code_only_the_private_and_the_unreachable_is_reported(box):
    box.commit({"a.py": ""})
    public = "class View:\n    limit = 1\n    def get(self, request): ...\n"
    box.put("a.py", f"def _forgotten(): ...\n{OLD}{public}@app.route('/')\ndef _index(): ...\n")
    assert places(check(box)) == [("a.py", 1, "unused-function"), ("a.py", 4, "unreachable")]


def test_hooks_entry_points_and_names_that_the_config_ignores_may_lose_their_callers(box):
    config = '[project.scripts]\nrun = "a:main"\n[tool.vulture]\nignore_names = ["kept"]\n'
    code = "def main(): ...\ndef kept(): ...\n@app.task\ndef job(): ...\n@cache\ndef lost(): ...\n"
    box.commit({"pyproject.toml": config, "a.py": code, "b.py": "main(kept(job(lost())))\n"})
    box.put("b.py", "")
    assert places(check(box)) == [("a.py", 5, "unused-function")]


@pytest.mark.parametrize("tail", [b"def (\n", b"a = '\xe9'\n"])
def test_a_caller_that_does_not_parse_is_reported_rather_than_taken_for_gone(box, tail):
    box.commit({"shop/prices.py": PRICES, "a.py": CALLER * 2})
    box.put("a.py", CALLER.encode() + tail)
    report = check(box)
    ((status, reason),) = endings(report)
    assert (report["findings"], status, "cannot parse a.py" in reason) == ([], "skipped", True)


def test_syntax_that_is_too_new_is_not_blamed_on_the_file(box):
    box.commit({"a.py": "type Cents = int\n"})
    box.put("a.py", "type Cents = int\ndef _forgotten(): ...\n")
    report = check(box)
    if sys.version_info >= (3, 12):
        assert places(report) == [("a.py", 2, "unused-function")]
    else:
        assert "its own version of Python" in report["outcomes"][0]["reason"]
