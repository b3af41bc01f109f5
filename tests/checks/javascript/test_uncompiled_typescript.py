"""TypeScript that no project takes in is named."""

import pytest

from tests import tools
from tests.checks.javascript.test_tsc import DEBT, LIB, checked, either_version, single


@either_version
def test_a_file_beside_the_included_folder_is_named_until_it_is_imported(box, version):
    single(box, version)
    box.put("jobs/run é.ts", LIB)
    reason = tools.skip_reason(box.check("--only=tsc"))
    assert "jobs/run é.ts was not compiled: no tsconfig.json includes it" in reason
    box.put("src/c.ts", 'export { one } from "../jobs/run é";\n')
    assert checked(box) == []


def test_a_file_that_is_moved_out_of_the_project_is_named(box):
    single(box)
    (box.root / "src/b.ts").rename(box.root / "b.ts")
    assert "in b.ts was not compiled" in tools.skip_reason(box.check("--only=tsc"))


def test_the_configs_of_other_tools_fixtures_and_deleted_files_are_not_named(box):
    single(box)
    (box.root / "src/b.ts").unlink()
    for path in ("vite.config.ts", "jest.setup.ts", ".storybook/main.ts", "test/fixtures/a.ts"):
        box.put(path, DEBT)
    assert checked(box) == []


@pytest.mark.parametrize(("old", "is_named"), [("src/a.test.ts", True), ("test/a.test.ts", False)])
def test_a_test_is_named_unless_the_project_already_leaves_tests_out(box, old, is_named):
    single(box)
    box.commit({old: LIB})
    box.put("test/b.test.ts", DEBT)
    statuses = [status for status, _ in tools.endings(box.check("--only=tsc"))]
    assert ("skipped" in statuses) == is_named
