import os

import pytest

from oracles.core.change import Source
from oracles.git import baseline_tree
from oracles.git.repo import Git
from oracles.system.deadline import Deadline
from tests import tools


@pytest.fixture
def copy(box):
    return box.folder / "copy"


def synced(box, copy, **overrides):
    sources = {path: text and Source(path, text) for path, text in overrides.items()}
    git = Git(box.root, box.env, Deadline())
    return baseline_tree.synced(box.root, copy, sources, git, Deadline())


def update(box, copy, **overrides):
    with synced(box, copy, **overrides) as (state, _):
        return state


def test_it_is_the_work_tree_with_files_put_back_and_shares_no_inode(box, copy):
    box.commit({"kept": "kept", "edited": "new"})
    box.put("created", "new")
    update(box, copy, edited="old", created=None, deleted="old")
    assert {file.name: file.read_text() for file in copy.iterdir()} == {
        "kept": "kept",
        "edited": "old",
        "deleted": "old",
    }
    assert not (copy / "kept").samefile(box.root / "kept")


def test_ignored_inputs_are_copied_for_the_run_and_build_outputs_are_not(box, copy):
    box.commit({".gitignore": "local.py\ntarget\n*.pyc", "app/a.py": ""})
    for path in ("app/local.py", "target/debug/a", "app/__pycache__/a.pyc"):
        box.put(path, "ignored")
    with synced(box, copy):
        assert sorted(os.listdir(copy)) == [".gitignore", "app"]
        assert sorted(os.listdir(copy / "app")) == ["a.py", "local.py"]
    assert os.listdir(copy / "app") == ["a.py"]


def test_a_virtualenv_that_ignores_itself_is_linked(box, copy):
    box.commit({"api/a.py": ""})
    for name in (".gitignore", "pyvenv.cfg", "lib/python3/site-packages/b.py"):
        box.put(f"api/.venv/{name}", "*")
    with synced(box, copy):
        assert (copy / "api/.venv").readlink() == box.root / "api/.venv"


def test_a_file_gets_a_later_second_whenever_its_content_changes_and_only_then(box, copy):
    box.commit({"a": "1"})
    states, seconds = [], []
    for text in ("1", "2", "2", "1"):
        states.append(update(box, copy, a=text))
        seconds.append(int((copy / "a").stat().st_mtime))
    assert seconds[0] < seconds[1] == seconds[2] < seconds[3]
    assert states[0] == states[3] != states[1] == states[2]


def test_a_workspace_package_leads_into_the_copy_and_a_dependency_does_not(box, copy):
    box.commit({".gitignore": "node_modules", "packages/core/a.ts": ""})
    box.put("node_modules/@types/dep/a.ts", "")
    (box.root / "node_modules/core").symlink_to("../packages/core")
    update(box, copy)
    assert (copy / "node_modules/core").resolve() == copy / "packages/core"
    assert (copy / "node_modules/@types/dep").resolve() == box.root / "node_modules/@types/dep"


def test_a_folder_that_was_ignored_is_never_written_through(box, copy):
    box.commit({".gitignore": "data/"})
    box.put("data/a", "the user's")
    update(box, copy)
    box.put(".gitignore", "")
    update(box, copy, **{"data/a": "put back"})
    assert (copy / "data/a").read_text() == "put back"
    update(box, copy, **{"data/a": None})
    assert not (copy / "data").exists()
    assert box.read("data/a") == "the user's"


def test_what_a_tool_changed_in_the_copy_is_restored(box, copy):
    box.commit({"a": "original"})
    update(box, copy)
    (copy / "a").write_text("scribbled")
    update(box, copy)
    assert (copy / "a").read_text() == "original"


def test_what_a_tool_added_and_an_ignored_folder_that_vanished_are_removed(box, copy):
    box.commit({".gitignore": "data", "src/a": ""})
    data = box.put("data/a", "")
    with synced(box, copy):
        (copy / "added").write_text("")
        (copy / "src").rename(copy / "moved")
        (copy / "src").symlink_to(box.root / "src")
    data.unlink()
    data.parent.rmdir()
    update(box, copy, **{"src/a": "old"})
    assert sorted(os.listdir(copy)) == [".gitignore", "src"]
    assert box.read("src/a") == ""


def test_no_write_in_the_copy_reaches_a_file_of_the_user(box, copy):
    outside = box.put(box.folder / "outside/a", "mine")
    box.commit({".gitignore": "data\n.env", "a": "mine", "large": "x" * 2_000_001})
    for nested in ("submodule", "nested"):
        box.git("init", box.put(f"{nested}/a", "mine").parent)
    box.git("add", "a", cwd=box.root / "submodule")
    box.git(
        "-c", "user.name=a", "-c", "user.email=a@b", "commit", "-ma", cwd=box.root / "submodule"
    )
    box.git("add", "submodule")
    paths = ["large", "submodule/a", "nested/a", ".env", "data/a"]
    for path in paths[-2:]:
        box.put(path, "mine")
    for folder in (".", "data"):
        for number, target in enumerate([box.root / "a", outside]):
            (box.root / folder / f"absolute{number}").symlink_to(target)
            relative = os.path.relpath(target.parent, box.root / folder)
            (box.root / folder / f"relative{number}").symlink_to(relative)
            paths += [f"{folder}/absolute{number}", f"{folder}/relative{number}/a"]
    (box.root / "dangling").symlink_to(outside.with_name("absent"))
    files = tools.contents(box.root)
    with synced(box, copy) as (_, lacks):
        for path in paths:
            assert (copy / path).read_text() == box.read(path)
        for path in [*paths, "dangling"]:
            (copy / path).write_text("scribbled")
    assert (lacks, tools.contents(box.root)) == ("", files)
    assert os.listdir(outside.parent) == ["a"]
    assert outside.read_text() == "mine"


def test_a_repeated_sync_leaves_the_files_and_their_times_alone(box, copy):
    box.commit({".gitignore": "local*", "a": ""})
    box.put("local-large", "x" * 2_000_001)
    seen = []
    for text in ("1", "1", "2"):
        box.put("local", text)
        with synced(box, copy) as (state, _):
            kept = [(copy / path).stat().st_ctime_ns for path in ("a", "local-large")]
            seen.append((state, (copy / "local").stat().st_mtime, kept))
    assert seen[0] == seen[1]
    assert all(old != new for old, new in zip(seen[1], seen[2], strict=True))
