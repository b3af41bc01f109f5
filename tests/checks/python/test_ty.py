from tests.python_projects import DEBT, NEW_PRICES, endings, litter, shop
from tests.sandbox import places


def test_a_broken_caller_is_reported_and_old_errors_are_not(box):
    shop(box, "[tool.ty]\n", style="finder", source="lib")
    box.put(box.home / ".ignore", "*.py\n")
    box.put("lib/shop/prices.py", NEW_PRICES + DEBT)
    report = box.check("--only=ty")
    assert places(report) == [("tests/test_prices.py", 3, "missing-argument")]
    assert (endings(report), litter(box)) == ([("ran", None)], [])


def test_a_changed_config_alone_runs_it_and_a_warning_blocks_since_ty_fails_on_it(box):
    rule = '[rules]\ninvalid-assignment = "{}"\n'
    code = 'from typing import reveal_type\nreveal_type("😀"); a: int = ""\n'
    box.commit({"api/ty.toml": rule.format("ignore"), "api/a.py": code})
    box.put("api/ty.toml", rule.format("warn"))
    (finding,) = box.check("--only=ty")["findings"]
    assert (finding["path"], finding["column"], finding["severity"]) == ("api/a.py", 28, "block")


def test_a_broken_config_is_a_failure_and_no_finding(box):
    box.commit({"ty.toml": "="})
    box.put("a.py", DEBT)
    report = box.check("--only=ty")
    assert (report["findings"], report["status"]) == ([], 2)
