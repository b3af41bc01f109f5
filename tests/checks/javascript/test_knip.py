import json

import pytest

from tests import tools
from tests.sandbox import places

LIB = "packages/lib/parts.ts"
APP = "packages/app/index.ts"


def check(box, **options):
    return box.check("--only=knip", **options)


@pytest.fixture(autouse=True)
def _workspace(box):
    tools.provide(box, "knip")
    tools.link_workspace(box, lib="packages/lib", app="packages/app")
    app = {"name": "@acme/app", "dependencies": {"@acme/lib": "*"}}
    box.commit(
        {
            "package.json": '{"workspaces": ["packages/*"], "knip": {"rules": {"files": "warn"}}}',
            "packages/lib/package.json": '{"name": "@acme/lib"}',
            LIB: "export const old = 0;\n/*😀*/ export const one = 1;\nexport const two = 2;\n",
            "packages/lib/dead.ts": "export const dead = 0;\n",
            "packages/app/package.json": json.dumps(app),
            APP: 'import { one, two } from "@acme/lib/parts";\nconsole.log(one, two);\n',
        }
    )


@pytest.mark.parametrize("is_nested", [False, True])
def test_an_export_whose_last_use_in_another_package_is_gone_is_reported(box, is_nested):
    root = tools.nested_worktree(box) if is_nested else box.root
    box.put(root / APP, box.read(APP).replace("one, ", ""))
    files = tools.contents(box.root)
    report = check(box, cwd=root)
    assert (places(report), report["status"]) == ([(LIB, 2, "unused-exports")], 1)
    assert report["findings"][0]["column"] == 20
    assert tools.contents(box.root) == files


def test_a_warning_advises_and_a_renamed_dead_file_stays_old(box):
    box.git("mv", "packages/lib/dead.ts", "packages/lib/still-dead.ts")
    box.put("packages/app/new.ts", "console.log(1);\n")
    report = check(box)
    assert (places(report), report["status"]) == ([("packages/app/new.ts", 1, "unused-files")], 0)


def test_a_config_that_the_change_breaks_is_a_finding(box):
    box.put("knip.json", "{")
    assert places(check(box)) == [("knip.json", 1, "crash")]


def test_a_dependency_that_is_not_installed_blocks_if_it_is_new(box):
    box.put("packages/lib/package.json", '{"name": "@acme/lib", "dependencies": {"zod": "4"}}')
    assert [rule for _, _, rule in places(check(box))] == ["disabled"]
    box.commit()
    box.put("more.ts", "")
    assert "zod is not installed; run `npm install`" in tools.skip_reason(check(box))
