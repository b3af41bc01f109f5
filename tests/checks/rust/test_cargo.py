import os
import shutil

import pytest

from tests import tools
from tests.sandbox import places

LIB = "pub fn one() -> i32 {\n    1\n}\n"
CHANGED = "pub fn one(n: i32) -> i32 {\n    n\n}\n"
CALLER = "pub fn two() -> i32 {\n    base::one() + 1\n}\n"
BROKEN_CALLER = ("app/src/lib.rs", 2, "E0061")


def manifest(name, extra=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{extra}'


def check(box, *args, **options):
    return box.check("--only=cargo", *args, **options)


def severities(report):
    return [
        (finding["line"], finding["rule"], finding["severity"]) for finding in report["findings"]
    ]


@pytest.fixture(autouse=True)
def _workspace(box):
    tools.provide(box, "cargo", "cargo-clippy")
    box.put("Cargo.toml", '[workspace]\nmembers = ["base", "app"]\nresolver = "2"\n')
    box.put("base/Cargo.toml", manifest("base"))
    box.put("base/src/lib.rs", LIB)
    box.put("app/Cargo.toml", manifest("app", '[dependencies]\nbase = { path = "../base" }\n'))
    box.put("app/src/lib.rs", CALLER)
    box.run("cargo", "generate-lockfile", "--offline", check=True)
    box.commit()


def test_a_caller_in_another_crate_is_reported_once_and_nothing_is_written(box):
    box.put("base/src/lib.rs", CHANGED)
    files = tools.contents(box.root)
    report = check(box)
    assert (places(report), report["status"]) == ([BROKEN_CALLER], 1)
    assert tools.contents(box.root) == files


def test_the_users_own_check_still_fails_on_the_broken_code_afterwards(box):
    box.commit({".gitignore": "target\n"})
    box.env["CARGO_TARGET_DIR"] = str(box.root / "target")
    box.run("cargo", "check", "--offline", check=True)
    box.put("base/src/lib.rs", CHANGED)
    files = tools.contents(box.root)
    assert places(check(box)) == [BROKEN_CALLER]
    assert tools.contents(box.root) == files
    assert "E0061" in box.run("cargo", "check", "--offline").stderr


@pytest.mark.parametrize("with_clippy", [True, False])
def test_an_old_denied_lint_does_not_hide_an_error_in_a_dependent(box, with_clippy):
    debt = "#![deny(dead_code)]\nfn unused() {}\n"
    box.commit({"base/src/lib.rs": debt + LIB})
    if not with_clippy:
        box.env["PATH"] = f"{box.folder}/bin:{box.env['PATH']}"
        for name in ("clippy-driver", "cargo-clippy"):
            box.program(box.folder / "bin" / name, "echo 'error: x is not installed' >&2; exit 1")
    box.put("base/src/lib.rs", debt + CHANGED)
    report = check(box)
    assert (places(report), tools.endings(report)) == ([BROKEN_CALLER], [("ran", None)])


def test_a_broken_test_is_reported_in_characters(box):
    box.commit({"base/tests/it.rs": "#[test]\nfn it() {\n    /* é😀 */ base::one();\n}\n"})
    box.put("base/src/lib.rs", CHANGED)
    found = [(finding["path"], finding["column"]) for finding in check(box)["findings"]]
    assert found == [("app/src/lib.rs", 5), ("base/tests/it.rs", 14)]


def test_denied_lints_block_and_other_warnings_advise(box):
    box.put("base/Cargo.toml", manifest("base", '[lints.clippy]\nunwrap_used = "deny"\n'))
    lines = [
        "#![deny(unused_variables)]",
        "pub fn a() { let x = 1; }",
        "pub fn b() { let y = 1; }",
        "pub fn c(n: Option<u8>) -> u8 { n.unwrap() }",
        "pub fn d() { loop { break; } }",
        "fn e() {}",
        "#[deny(warnings)] pub fn f() -> u8 { let mut n = 1; n += 1; return n; }",
    ]
    box.put("base/src/lib.rs", "\n".join([*lines, LIB]))
    assert severities(check(box)) == [
        (2, "unused_variables", "block"),
        (3, "unused_variables", "block"),
        (4, "clippy::unwrap_used", "block"),
        (5, "clippy::never_loop", "block"),
        (6, "dead_code", "advise"),
        (7, "clippy::needless_return", "block"),
    ]


def test_a_warning_blocks_where_the_projects_flags_deny_them_all(box):
    box.put(".cargo/config.toml", '[build]\nrustflags = ["-Dwarnings"]\n')
    box.commit({"base/src/lib.rs": f"fn old() {{}}\n{LIB}"})
    box.put("base/src/lib.rs", f"fn old() {{}}\n{LIB}fn new() {{}}\n")
    assert severities(check(box)) == [(5, "dead_code", "block")]


def test_an_error_inside_a_macro_of_the_standard_library_is_placed_at_the_call(box):
    box.put("base/src/lib.rs", f'{LIB}pub fn two() {{\n    assert_eq!(1, "1");\n}}\n')
    assert places(check(box)) == [("base/src/lib.rs", 5, "E0277")]


def test_the_before_tree_has_the_ignored_file_that_the_code_includes(box):
    debt = 'const KEY: &str = include_str!("local.txt");\n'
    box.commit(
        {".gitignore": "local.txt", "base/src/local.txt": "a", "base/src/lib.rs": debt + LIB}
    )
    box.put("base/src/lib.rs", debt + CHANGED)
    report = check(box)
    assert (places(report), tools.endings(report)) == ([BROKEN_CALLER], [("ran", None)])


def test_a_before_that_changes_but_keeps_its_size_is_recompiled(box):
    for old in ("aa", "bb"):
        box.commit({"base/src/lib.rs": f"fn {old}() {{}}\n{LIB}"})
        box.put("base/src/lib.rs", f"fn {old}() {{}}\n{LIB}fn new() {{}}\n")
        assert places(check(box)) == [("base/src/lib.rs", 5, "dead_code")]


def test_an_older_file_that_is_moved_into_place_is_compiled(box):
    older = box.put(box.folder / "older.rs", CHANGED)
    os.utime(older, (1e9, 1e9))
    box.put("base/src/lib.rs", f"{LIB}// fine\n")
    assert check(box)["findings"] == []
    older.replace(box.root / "base/src/lib.rs")
    assert places(check(box)) == [BROKEN_CALLER]


def test_a_deleted_module_is_reported_where_it_is_declared(box):
    box.commit({"base/src/lib.rs": f"mod a;\n{LIB}", "base/src/a.rs": ""})
    (box.root / "base/src/a.rs").unlink()
    assert places(check(box)) == [("base/src/lib.rs", 1, "E0583")]


def test_a_manifest_alone_can_break_the_workspace(box):
    box.put("base/Cargo.toml", manifest("base", '[lib]\nname = "other"\n'))
    assert places(check(box)) == [("app/src/lib.rs", 2, "E0433")]
    box.put("base/Cargo.toml", manifest("base", "[lib"))
    assert places(check(box)) == [("base/Cargo.toml", 1, "crash")]


def test_an_old_compile_error_is_reported_as_hiding_the_rest_and_its_repair_reveals_no_debt(box):
    broken = LIB.replace("1\n", "nothing\n")
    box.put("base/src/lib.rs", broken)
    box.commit({"app/src/lib.rs": CALLER.replace("one()", "one(0)")})
    box.put("base/src/lib.rs", f"{broken}// more\n")
    assert "stopped at an existing error in base/src/lib.rs:2" in tools.skip_reason(check(box))
    box.put("base/src/lib.rs", LIB)
    assert "only changed lines" in tools.skip_reason(check(box))


def test_a_build_script_that_the_change_breaks_is_a_finding(box):
    box.put("base/build.rs", 'fn main() { panic!("no schema") }')
    (finding,) = check(box)["findings"]
    assert "failed to run custom build command" in finding["message"]


def test_a_nested_worktree_is_checked_by_its_own_code(box):
    worktree = tools.nested_worktree(box)
    box.put(worktree / "base/src/lib.rs", CHANGED)
    assert places(check(box, cwd=worktree)) == [BROKEN_CALLER]


def test_a_crate_that_the_main_checkouts_workspace_claims_is_skipped(box):
    worktree = tools.nested_worktree(box)
    (worktree / "Cargo.toml").unlink()
    shutil.copy(worktree / "Cargo.lock", worktree / "base")
    assert "outside this work tree" in tools.skip_reason(check(box, cwd=worktree))


def test_without_a_lockfile_it_is_skipped_and_none_is_made(box):
    (box.root / "Cargo.lock").unlink()
    box.commit()
    box.put("base/src/lib.rs", CHANGED)
    assert "`cargo generate-lockfile`" in tools.skip_reason(check(box))
    assert not (box.root / "Cargo.lock").exists()


@pytest.mark.parametrize("dependency", ['itoa = "1"', 'extra = { path = "../extra" }'])
def test_a_dependency_that_is_not_fetched_or_not_locked_blocks_if_it_is_new(box, dependency):
    box.commit({"extra/Cargo.toml": manifest("extra"), "extra/src/lib.rs": ""})
    box.put("base/Cargo.toml", manifest("base", f"[dependencies]\n{dependency}\n"))
    assert places(check(box)) == [("base/Cargo.toml", 1, "disabled")]
    assert box.git("status", "--short") == "M base/Cargo.toml"
    box.commit()
    box.put("base/src/lib.rs", CHANGED)
    assert "`cargo fetch`" in tools.skip_reason(check(box))


def test_a_toolchain_that_is_not_installed_is_a_skip_and_not_a_download(box):
    if not tools.find("cargo").with_name("rustup").exists():
        pytest.skip("this cargo is not one of rustup's proxies")
    del box.env["RUSTUP_AUTO_INSTALL"]
    # If it does try to download, it gets no further than this folder.
    box.env |= {"RUSTUP_HOME": str(box.home / ".rustup"), "RUSTUP_DIST_SERVER": box.home.as_uri()}
    box.put("rust-toolchain.toml", '[toolchain]\nchannel = "1.70.0"\n')
    assert "`rustup toolchain install`" in tools.skip_reason(check(box))


@pytest.mark.parametrize(
    ("adoption", "severity"), [("", "advise"), ("[package.metadata.cargo-machete]\n", "block")]
)
def test_machete_reports_a_dependency_whose_last_use_is_gone(box, adoption, severity):
    tools.provide(box, "cargo-machete")
    box.commit({"app/Cargo.toml": f'{box.read("app/Cargo.toml")}old = "1"\n{adoption}'})
    box.put("app/src/lib.rs", "")
    report = box.check("--only=cargo-machete")
    assert severities(report) == [(6, "unused-dependency", severity)]


def test_a_build_script_generates_the_code_before_in_the_copy_alone(box):
    script = """fn main() {
    println!("cargo:rerun-if-changed=src/input.txt");
    std::fs::copy("src/input.txt", "src/generated.rs").unwrap();
}
"""
    lib = 'include!("generated.rs");\n'
    box.commit({".gitignore": "generated.rs", "base/build.rs": script})
    box.commit({"base/src/input.txt": LIB, "base/src/lib.rs": lib})
    box.put("base/src/input.txt", CHANGED)
    for number in range(2):
        box.put(f"app/src/note{number}.txt", "")
        assert places(check(box)) == [BROKEN_CALLER]
        assert box.read("base/src/generated.rs") == CHANGED


def test_a_change_to_an_ignored_input_reaches_the_run_before(box):
    box.commit({".gitignore": "local.rs", "base/src/lib.rs": 'include!("local.rs");\n' + LIB})
    box.put("app/src/lib.rs", CALLER + "fn unused() {}\n")
    for text in ("", "fn old_debt() {}\n"):
        box.put("base/src/local.rs", text)
        assert places(check(box)) == [("app/src/lib.rs", 4, "dead_code")]


def test_an_input_outside_the_sources_is_checked_when_it_is_edited_or_deleted(box):
    uses = 'include!("../../common/one.in");\npub const A: &[u8] = include_bytes!("../a.png");\n'
    box.commit({"base/src/lib.rs": uses, "common/one.in": LIB, "base/a.png": b"\0\0\0\1"})
    box.put("common/notes.txt", "")
    assert check(box)["outcomes"] == []
    box.put("common/one.in", CHANGED)
    assert places(check(box)) == [BROKEN_CALLER]
    box.put("common/one.in", LIB)
    (box.root / "base/a.png").unlink()
    assert places(check(box)) == [("base/src/lib.rs", 2, "error")]


def test_a_crate_that_the_workspace_does_not_list_is_named(box):
    box.put("extra/Cargo.toml", manifest("extra"))
    box.put("extra/src/lib.rs", "nonsense")
    assert "extra/Cargo.toml was not checked" in tools.skip_reason(check(box))
