import json

import pytest

from tests import tools
from tests.sandbox import places
from tests.suites import check, edit, messages, passes

HEADERS = {
    "vitest": 'import { describe, test } from "vitest"; import assert from "node:assert";\n'
    'import { double } from "../src/index.js";\n',
    "jest": 'const assert = require("node:assert");\nconst { double } = require("../src");\n',
    "node": 'const { describe, test } = require("node:test"), assert = require("node:assert");\n'
    'const { double } = require("../src");\n',
}
SCRIPTS = {
    "vitest": "vitest run --coverage --reporter verbose",
    "jest": "jest --coverage --bail",
    "node": "node --test --test-reporter spec test/*.test.js",
}
BODY = """\
describe("rates", () => {
  test("doubles", () => {
    assert.strictEqual(double(2), 4);
  });
  test("old", () => assert.strictEqual(double(0), 1));
});
"""


def project(box, runner, files=None):
    is_module = runner == "vitest"
    manifest = {"scripts": {"test": "npm run unit", "unit": SCRIPTS[runner]}}
    export = "export const double" if is_module else "exports.double"
    index = 'export * from "./rates.js";' if is_module else 'module.exports = require("./rates");'
    sources = {
        "package.json": json.dumps(manifest | ({"type": "module"} if is_module else {})),
        "src/index.js": index,
        "src/rates.js": f"{export} = (n) => n * 2;\n",
        "test/rates.test.js": HEADERS[runner] + BODY,
    }
    tools.provide(box, "node")
    sources[".gitignore"] = "node_modules\n"
    box.commit({f"web/{path}": text for path, text in (sources | (files or {})).items()})
    if runner != "node":
        (box.root / "web/node_modules").symlink_to(tools.find(runner).parent.parent)


@pytest.mark.parametrize("runner", SCRIPTS)
def test_only_the_newly_broken_test_in_reach_is_reported(box, runner):
    mark = box.folder / "loaded"
    other = f'import("node:fs").then((fs) => fs.writeFileSync("{mark}", ""));\n'
    project(box, runner, {"test/other.test.js": other})
    edit(box, "web/src/rates.js", "* 2", "* 3")
    contents = tools.contents(box.root)
    report = check(box)

    assert places(report) == [("web/test/rates.test.js", 5, "broken")]
    assert messages(report).startswith("rates > doubles failed: ")
    assert "6" in messages(report)
    assert not mark.exists()
    assert tools.contents(box.root) == contents


@pytest.mark.parametrize("runner", SCRIPTS)
def test_a_module_that_throws_as_it_loads_is_one_finding(box, runner):
    project(box, runner, {"test/more.test.js": HEADERS[runner] + BODY})
    edit(box, "web/src/rates.js", ";\n", ';\nthrow new Error("no rates");\n')
    report = check(box)

    assert [rule for _, _, rule in places(report)] == ["error"]
    assert "no rates" in messages(report)


def test_a_pnpm_workspace_file_with_only_settings_does_not_hide_the_suite(box):
    manifest = {"type": "module", "devDependencies": {"vitest": "*"}}
    settings = "allowBuilds: {esbuild: false}\n"
    project(box, "vitest", {"package.json": json.dumps(manifest), "pnpm-workspace.yaml": settings})
    edit(box, "web/src/rates.js", "* 2", "* 3")

    assert places(check(box)) == [("web/test/rates.test.js", 5, "broken")]


def test_a_module_that_a_set_up_file_loads_reaches_every_test(box):
    files = {
        "jest.config.js": 'module.exports = { setupFiles: ["<rootDir>/boot.js"] };\n',
        "boot.js": 'global.four = require("./src").double(2);\n',
        "test/rates.test.js": HEADERS["jest"] + 'test("zero", () => expect(double(0)).toBe(0));\n',
        "test/global.test.js": 'test("four", () => expect(four).toBe(4));\n',
    }
    project(box, "jest", files)
    edit(box, "web/src/rates.js", "* 2", "* 3")

    assert places(check(box)) == [("web/test/global.test.js", 1, "broken")]


def test_a_harmless_change_passes_beside_an_old_failure(box):
    project(box, "node")
    edit(box, "web/src/rates.js", "n * 2", "n + n")

    assert passes(check(box))
