"""Test runners whose reports we do not read are adopted as commands."""

import json

import pytest

from tests import tools

WORKFLOW = {"on": "push", "jobs": {"test": {"steps": [{"run": "npm test"}]}}}


def project(box, script):
    box.commit(
        {
            ".github/workflows/ci.yml": json.dumps(WORKFLOW),
            ".gitignore": "node_modules\n",
            "package.json": json.dumps({"scripts": {"test": script}}),
            "sum.js": "module.exports = 2 + 2\n",
            "test/sum.js": "require('node:assert').strictEqual(require('../sum'), 4)\n",
        }
    )


@pytest.mark.parametrize(
    "script", ["mocha test", "c8 --lines 90 ava", "nyc -r text tape test/*.js"]
)
def test_the_runner_is_adopted_also_under_a_coverage_tool(box, script):
    project(box, script)
    adopted, _, left = box.oracles("init", "--dry-run").stdout.partition("Left")
    runner = next(name for name in ("mocha", "ava", "tape") if name in script)
    assert runner in adopted
    assert runner not in left


def test_a_change_to_the_code_runs_the_tests_that_a_glob_names(box):
    project(box, "tape 'test/*.js'")
    tools.provide(box, "node")
    # All that tape does with a glob is to run the files that it matches.
    box.program("node_modules/.bin/tape", "for file in $1; do node $file || exit 1; done")
    box.oracles("init", "--yes", check=True)
    box.put("sum.js", "module.exports = 1 + 3\n")
    assert box.check("--only=tape")["findings"] == []
    box.put("sum.js", "module.exports = 2 + 3\n")
    (finding,) = box.check("--only=tape")["findings"]
    assert "AssertionError" in finding["message"]
