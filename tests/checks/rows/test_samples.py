"""Runs the sample of every bundled row through the real tool."""

import pytest

from oracles.checks.rows import row as rows
from tests import tools


@pytest.mark.parametrize("row", rows.bundled(), ids=lambda row: row.name)
def test_a_row_passes_its_good_sample_and_blocks_its_bad_one(box, row):
    sample, path = row.sample, row.sample["path"]
    if path.endswith(".go"):
        tools.provide(box, "go")
    tools.provide_linter(box, row.program)
    box.commit(sample["setup"])

    box.put(path, sample["good"])
    report = box.check(f"--only={row.name}")
    assert (report["findings"], tools.endings(report)) == ([], [("ran", None)])

    box.commit()
    box.put(path, sample["bad"])
    files = tools.contents(box.root)
    report = box.check(f"--only={row.name}")
    assert tools.endings(report) == [("ran", None)]
    assert {item["rule"] for item in report["findings"]} == {sample.get("rule", "unformatted")}
    assert report["status"] == 1
    if row.pattern:
        assert {item["path"] for item in report["findings"]} == {path}
    assert tools.contents(box.root) == files
