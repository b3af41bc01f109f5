"""Work trees share compiled dependencies, and nothing of their own."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from oracles.state import prune
from oracles.system import locks
from oracles.system.deadline import Deadline
from tests import suites, tools
from tests.sandbox import places

ONE = "pub fn one() -> i32 {\n    1\n}\n"
CHANGED = "pub fn one(n: i32) -> i32 {\n    n\n}\n"
APP = "pub fn two() -> i32 {\n    base::one() + 1\n}\n"
BROKEN_CALLER = [("app/src/lib.rs", 2, "E0061")]


def manifest(name, extra=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{extra}'


def logging_script(log):
    return f"""use std::io::Write;
fn main() {{
    let mut log = std::fs::File::options().create(true).append(true).open("{log}").unwrap();
    writeln!(log, "built").unwrap();
}}
"""


def builds(box):
    """How often the dependency from the registry has been built."""
    return box.read(box.folder / "log").count("built")


def commit_workspace(box, files=None, registry=None):
    """`base` is a path dependency and no member. `heavy` stands for a registry's crate."""
    tools.provide(box, "cargo", "cargo-clippy")
    registry = registry or box.folder / "registry"
    box.put(f"{registry}/heavy/Cargo.toml", manifest("heavy"))
    box.put(f"{registry}/heavy/src/lib.rs", "")
    box.put(f"{registry}/heavy/build.rs", logging_script(box.folder / "log"))
    box.put(f"{registry}/heavy/.cargo-checksum.json", '{"files": {}}')
    dependencies = '[dependencies]\nbase = { path = "../base" }\nheavy = "0.1"\n'
    usual = {
        ".cargo/config.toml": '[source.crates-io]\nreplace-with = "here"\n'
        f'[source.here]\ndirectory = "{registry}"\n',
        "Cargo.toml": '[workspace]\nmembers = ["app"]\nexclude = ["base"]\nresolver = "2"\n',
        "app/Cargo.toml": manifest("app", dependencies),
        "app/src/lib.rs": APP,
        "base/Cargo.toml": manifest("base"),
        "base/src/lib.rs": ONE,
    }
    for path, text in (usual | (files or {})).items():
        box.put(path, text)
    box.run("cargo", "generate-lockfile", "--offline", check=True)
    box.commit()


def ticket(box, name, files):
    """A new worktree, with a change. All its files are older than any build."""
    tree = box.folder / name
    box.git("worktree", "add", "--quiet", "--detach", tree)
    for path, text in (
        {"app/src/lib.rs": f"{box.read('app/src/lib.rs')}// {name}\n"} | files
    ).items():
        box.put(tree / path, text)
    for file in tree.rglob("*"):
        os.utime(file, (1e9, 1e9))
    return tree


def check(box, tree, oracle="cargo"):
    report = box.check(f"--only={oracle}", "app", cwd=tree)
    assert tools.endings(report) == [("ran", None)]
    return places(report)


def test_a_dependency_is_built_once_for_all_worktrees_and_their_before_trees(box):
    commit_workspace(box)
    trees = [ticket(box, name, {"app/src/lib.rs": APP.replace("one()", "one(1)")}) for name in "ab"]
    assert [check(box, tree) for tree in trees] == [BROKEN_CALLER] * 2
    assert builds(box) == 1


def test_gates_at_the_same_time_each_judge_their_own_path_dependency(box):
    commit_workspace(box)
    texts = {"a": ONE, "b": CHANGED, "c": ONE, "d": CHANGED}
    trees = [ticket(box, name, {"base/src/lib.rs": text}) for name, text in texts.items()]
    box.may_fork = False

    def found(tree):
        return places(box.check("--only=cargo", cwd=tree))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(found, trees)) == [[], BROKEN_CALLER] * 2
    assert builds(box) == 1


def test_a_build_scripts_output_is_not_taken_from_another_tree(box):
    script = """fn main() {
    println!("cargo:rerun-if-changed=one.txt");
    std::fs::copy("one.txt", std::env::var("OUT_DIR").unwrap() + "/one.rs").unwrap();
}
"""
    lib = 'include!(concat!(env!("OUT_DIR"), "/one.rs"));\n'
    commit_workspace(box, {"base/build.rs": script, "base/one.txt": ONE, "base/src/lib.rs": lib})
    assert check(box, ticket(box, "a", {})) == []
    second = ticket(box, "b", {"base/one.txt": CHANGED})
    assert places(box.check("--only=cargo", cwd=second)) == BROKEN_CALLER


def test_a_tree_keeps_its_own_build_while_others_come_and_go(box):
    commit_workspace(box, {"base/build.rs": logging_script(box.folder / "own")})
    first, second = ticket(box, "a", {}), ticket(box, "b", {})
    for tree in (first, second, first):
        assert check(box, tree) == []
    assert box.read(box.folder / "own").count("built") == 2


def test_dependencies_that_are_vendored_in_each_tree_are_not_rebuilt_in_turns(box):
    commit_workspace(box, registry="vendor")
    first, second = ticket(box, "a", {}), ticket(box, "b", {})
    for tree in (first, second, first):
        assert check(box, tree) == []
    assert builds(box) == 2


@pytest.mark.parametrize("kind", ['"lib"', '"cdylib", "rlib"'])
def test_cargo_test_shares_dependencies_and_runs_each_trees_own_code(box, kind):
    test = "#[test]\nfn it() {\n    assert_eq!(two(), 2);\n}\n"
    base = manifest("base", f"[lib]\ncrate-type = [{kind}]\n")
    commit_workspace(box, {"app/src/lib.rs": APP + test, "base/Cargo.toml": base})
    suites.configure(box, '{runner = "cargo"}')
    good, bad = ticket(box, "a", {}), ticket(box, "b", {"base/src/lib.rs": ONE.replace("1", "5")})
    found = [places(box.check("--only=tests", cwd=tree)) for tree in (good, bad, good, bad)]
    assert found == [[], [("app/src/lib.rs", 6, "broken")]] * 2
    assert builds(box) == 1


def test_a_test_does_not_find_the_program_that_another_tree_built(box):
    test = """#[test]
fn it() {
    assert!(std::env::current_exe().unwrap().parent().unwrap().with_file_name("app").exists());
}
"""
    commit_workspace(box, {"app/src/main.rs": "fn main() {}\n", "app/tests/it.rs": test})
    suites.configure(box, '{runner = "cargo"}')
    assert check(box, ticket(box, "a", {}), "tests") == []
    without = ticket(box, "b", {})
    (without / "app/src/main.rs").unlink()
    assert check(box, without, "tests") == [("app/tests/it.rs", 3, "broken")]


def test_rust_analyzer_shares_dependencies_and_reads_each_trees_own_generated_code(box):
    script = """fn main() {
    std::fs::copy("one.txt", std::env::var("OUT_DIR").unwrap() + "/one.rs").unwrap();
}
"""
    lib = 'include!(concat!(env!("OUT_DIR"), "/one.rs"));\n'
    commit_workspace(box, {"base/build.rs": script, "base/one.txt": ONE, "base/src/lib.rs": lib})
    tools.provide(box, "rust-analyzer")
    trees = ticket(box, "a", {}), ticket(box, "b", {"base/one.txt": CHANGED})
    answers = [box.oracles("lsp", "diagnostics", "app/src/lib.rs", cwd=tree) for tree in trees]
    assert ["argument" in answer.stdout for answer in answers] == [False, True]
    assert builds(box) == 1


def test_the_crates_of_removed_worktrees_do_not_pile_up(box):
    commit_workspace(box)
    counts = []
    for name in "abcde":
        tree = ticket(box, name, {})
        assert check(box, tree) == []
        counts.append(len(list(box.home.glob(".cache/oracles/builds/**/libbase-*.rmeta"))))
        box.git("worktree", "remove", "--force", tree)
    assert (counts, builds(box)) == ([1, 2, 3, 4, 1], 1)


def build_folder(box, purpose, megabytes=1, *, made_days_ago=2, used_days_ago=0, root=None):
    folder = prune.build_folder(purpose, root or box.root, box.env)
    box.put(folder / "target/data", b"x" * megabytes * 10**6)
    for path, days in ((folder / "root", made_days_ago), (folder, used_days_ago)):
        os.utime(path, (time.time() - days * 86400,) * 2)
    return folder


def test_over_the_limit_the_least_recently_used_folder_goes_unless_it_is_new_or_in_use(box):
    folders = [
        build_folder(box, "recent"),
        build_folder(box, "new", made_days_ago=0.5, used_days_ago=0.2),
        build_folder(box, "busy", used_days_ago=1),
        build_folder(box, "idle", used_days_ago=1.5),
    ]
    with locks.acquire_any([prune.build_lock(folders[2])], box.env, Deadline()):
        prune.prune_folders(box.env, 0.0015)
    assert [folder.exists() for folder in folders] == [True, True, True, False]


def test_a_folder_goes_after_a_week_or_with_its_repository(box):
    (box.folder / "gone").mkdir()
    folders = [
        build_folder(box, "kept", used_days_ago=6),
        build_folder(box, "old", used_days_ago=8),
        build_folder(box, "orphan", root=box.folder / "gone"),
    ]
    (box.folder / "gone").rmdir()
    prune.prune_folders(box.env, 1)
    assert [folder.exists() for folder in folders] == [True, False, False]
