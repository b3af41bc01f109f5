"""Go files that the default build leaves out are vetted in another build, or named."""

import pytest

from tests import tools
from tests.sandbox import places

GOOD = "package lib\n\nvar Two = One + 1\n"
BAD = GOOD.replace("One", "Missing")
SCRIPT = "//go:build ignore\n\npackage main\n\nfunc main() { missing() }\n"


@pytest.fixture(autouse=True)
def _module(box):
    tools.provide(box, "go")
    box.commit(
        {
            "go.mod": "module example.com/shop\n\ngo 1.22\n",
            "lib/a.go": "package lib\n\nvar One = 1\n",
        }
    )


def check(box, files):
    for path, text in files.items():
        box.put(path, text)
    return box.check("--only=go-vet")


@pytest.mark.parametrize(
    ("path", "constraint"),
    [
        ("lib/b.go", "//go:build integration && !short"),
        ("lib/b_windows.go", "// Only the name says so."),
        ("lib/b_plan9_386.go", "//go:build slow"),
        ("lib/b.go", "//go:build !unix"),
    ],
)
def test_a_file_for_another_build_is_vetted_in_that_build(box, path, constraint):
    report = check(box, {path: f"{constraint}\n\n{BAD}"})
    assert (places(report), report["status"]) == ([(path, 5, "compile")], 1)
    report = check(box, {path: f"{constraint}\n\n{GOOD}"})
    assert (places(report), tools.endings(report)) == ([], [("ran", None)])


def test_the_projects_own_tags_stay_on(box):
    box.personal('[oracle.go-vet]\nargs = ["-tags", "own"]\n')
    box.commit({"lib/b.go": f"//go:build own\n\n{GOOD}"})
    report = check(box, {"lib/c.go": "//go:build slow\n\npackage lib\n\nvar Three = Two + 1\n"})
    assert (places(report), tools.endings(report)) == ([], [("ran", None)])


def test_a_package_that_never_built_for_the_platform_is_named(box):
    box.commit({"lib/b_windows.go": BAD})
    reason = tools.skip_reason(check(box, {"lib/c_windows.go": "package lib\n\nvar Three = 3\n"}))
    assert "lib/c_windows.go was not compiled: its name ties it to another platform" in reason


def test_a_file_that_the_change_takes_out_of_every_build_is_named(box):
    box.commit({"main.go": "package main\n\nfunc main() {}\n"})
    reason = tools.skip_reason(check(box, {"main.go": SCRIPT}))
    assert "main.go was not compiled: it needs `//go:build ignore`" in reason


def test_generators_tool_pins_and_test_data_are_not_named(box):
    files = {
        "lib/gen.go": SCRIPT,
        "tools.go": '//go:build tools\n\npackage tools\n\nimport _ "example.com/tool"\n',
        "lib/testdata/a_windows.go": BAD,
        "_examples/a_windows.go": BAD,
    }
    report = check(box, files)
    assert (places(report), tools.endings(report)) == ([], [("ran", None)])
