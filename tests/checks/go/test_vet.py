"""The code here imports nothing of the standard library, which would first have to be compiled."""

import shutil

import pytest

from tests import tools
from tests.sandbox import places

LIB = "package lib\n\nfunc One() int { return 1 }\n"
CHANGED = "package lib\n\nfunc One(n int) int { return n }\n"
CALLER = 'package app\n\nimport "example.com/shop/lib"\n\nvar Two = lib.One() + 1\n'
BROKEN_CALLER = ("app/app.go", 5, "compile")
DEBT = "func Old(n int) { n = n }\n"


def module(name, extra=""):
    return f"module example.com/{name}\n\ngo 1.22\n{extra}"


def check(box, **options):
    return box.check("--only=go-vet", **options)


@pytest.fixture(autouse=True)
def _go(box):
    tools.provide(box, "go")
    box.commit({"go.mod": module("shop"), "lib/lib.go": LIB + DEBT, "app/app.go": CALLER})


def split_into_modules(box, files):
    (box.root / "go.mod").unlink()
    box.commit({"lib/go.mod": module("shop/lib"), "app/go.mod": module("shop/app")} | files)


def test_a_caller_in_another_package_is_reported_and_old_debt_is_not(box):
    box.put("lib/lib.go", CHANGED + DEBT)
    report = check(box)
    assert (places(report), report["status"]) == ([BROKEN_CALLER], 1)


def test_a_new_finding_is_reported_once_and_in_characters(box):
    box.put("lib/lib_test.go", "package lib\n")
    box.put("lib/lib.go", f"{LIB}{DEBT}func É(m int) {{ m = m }}\n")
    (finding,) = check(box)["findings"]
    assert (finding["rule"], finding["line"], finding["column"]) == ("assign", 5, 17)


def test_a_deleted_package_is_reported_where_it_is_imported(box):
    shutil.rmtree(box.root / "lib")
    assert places(check(box)) == [("app/app.go", 3, "compile")]


def test_an_import_cycle_is_a_finding(box):
    box.put("lib/more.go", 'package lib\n\nimport _ "example.com/shop/app"\n')
    (finding,) = check(box)["findings"]
    assert "import cycle" in finding["message"]


def test_fixing_a_package_that_did_not_compile_reveals_no_debt(box):
    box.commit({"lib/more.go": "package lib\n\nfunc {\n"})
    box.put("lib/more.go", "package lib\n")
    assert "only changed lines" in tools.skip_reason(check(box))


def test_a_caller_in_another_module_of_the_workspace_is_reported(box):
    split_into_modules(box, {"go.work": "go 1.22\n\nuse (\n\t./lib // ours\n\t./app\n)\n"})
    box.put("lib/lib.go", CHANGED + DEBT)
    files = tools.contents(box.root)
    assert places(check(box)) == [BROKEN_CALLER]
    assert tools.contents(box.root) == files


def test_an_ignored_workspace_may_use_a_module_outside_the_repository(box):
    box.put(box.folder / "other/go.mod", module("other"))
    box.put(box.folder / "other/other.go", "package other\n")
    uses = 'package app\n\nimport _ "example.com/other"\n'
    box.commit({".gitignore": "go.work*", "app/more.go": uses})
    workspace = box.put("go.work", "go 1.22\n\nuse .\nuse ../other\n").read_text()
    box.put("lib/lib.go", CHANGED + DEBT)
    assert (places(check(box)), box.read("go.work")) == ([BROKEN_CALLER], workspace)


def test_a_caller_in_a_module_that_replaces_this_one_is_reported(box):
    lib = "example.com/shop/lib"
    uses = f"require {lib} v0.0.0\nreplace {lib} => ../lib\n"
    split_into_modules(box, {"app/go.mod": module("shop/app", uses)})
    box.put("lib/lib.go", CHANGED + DEBT)
    assert places(check(box)) == [BROKEN_CALLER]


def test_a_nested_worktree_does_not_use_the_workspace_of_its_main_checkout(box):
    worktree = tools.nested_worktree(box)
    box.put("go.work", "go 1.22\n\nuse .\n")
    box.put(worktree / "lib/lib.go", CHANGED + DEBT)
    assert places(check(box, cwd=worktree)) == [BROKEN_CALLER]


def test_a_module_without_packages_is_clean(box):
    box.put("new/go.mod", module("new"))
    report = check(box)
    assert (report["findings"], tools.endings(report)) == ([], [("ran", None)])


@pytest.mark.parametrize(("is_summed", "hint"), [(False, "go mod tidy"), (True, "go mod download")])
def test_a_dependency_that_is_not_downloaded_blocks_if_it_is_new(box, is_summed, hint):
    box.env["GOFLAGS"] = "-mod=mod"
    box.put("go.mod", module("shop", "require example.com/other v1.0.0\n"))
    box.put("lib/more.go", 'package lib\n\nimport _ "example.com/other"\n')
    if is_summed:
        rows = (f"example.com/other v1.0.0{part} h1:{'A' * 43}=\n" for part in ("", "/go.mod"))
        box.put("go.sum", "".join(rows))
    assert places(check(box)) == [("go.mod", 1, "disabled")]
    box.commit()
    box.put("lib/lib.go", CHANGED)
    assert hint in tools.skip_reason(check(box))


def test_a_newer_go_is_not_downloaded(box):
    box.commit({"go.mod": module("shop").replace("1.22", "1.999")})
    box.put("lib/lib.go", CHANGED)
    assert "install a newer one" in tools.skip_reason(check(box))


def test_deleting_an_embedded_file_is_reported_at_the_directive(box):
    embeds = 'package lib\n\nimport _ "embed"\n\n//go:embed pages/*.html\nvar Page string\n'
    box.commit({"lib/page.go": embeds, "lib/pages/home.html": "Hello"})
    shutil.rmtree(box.root / "lib/pages")
    assert places(check(box)) == [("lib/page.go", 5, "compile")]
