import os

import pytest

from oracles.core.change import Source
from oracles.system import mirror
from oracles.system.deadline import Deadline
from oracles.system.git import Git


@pytest.fixture
def copy(box):
    return box.folder / "copy"


def update(box, copy, **overrides):
    sources = {path: text and Source(path, text) for path, text in overrides.items()}
    return mirror.update(box.root, copy, sources, Git(box.root, box.env, Deadline()), Deadline())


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


def test_ignored_inputs_are_linked_and_build_outputs_are_not(box, copy):
    box.commit({".gitignore": "local.py\ntarget\n*.pyc", "app/a.py": ""})
    for path in ("app/local.py", "target/debug/a", "app/__pycache__/a.pyc"):
        box.put(path, "ignored")
    update(box, copy)
    assert (copy / "app/local.py").is_symlink()
    assert sorted(os.listdir(copy)) + sorted(os.listdir(copy / "app")) == [
        *(".gitignore", "app"),
        *("a.py", "local.py"),
    ]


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


def test_a_folder_that_was_linked_is_never_written_through(box, copy):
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
