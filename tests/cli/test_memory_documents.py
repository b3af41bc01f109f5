import json
import os
import shutil
import signal
from pathlib import Path

import pytest

from oracles.documents import doc_types
from oracles.system import dirs, files
from tests.sample_documents import TICKET


@pytest.mark.parametrize("language", ["en", "fr"])
def test_every_template_has_its_own_shape(box, language):
    for name in doc_types.load():
        ended = box.oracles("memory", "new", name, "Été: a/b", f"--language={language}", check=True)
        assert f"type: {name}\n" in box.read(ended.stdout.strip())
    assert "# Été: a/b\n" in box.read("docs/specs/ete-a-b.md")
    report = box.check()
    assert report["findings"] == []
    assert "docs" in [item["oracle"] for item in report["outcomes"]]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("spec", "Taken"), "exists already"),
        (("specs", "A"), 'did you mean "spec"'),
        (("spec", "…"), "needs a letter"),
        (("module", "../out"), "outside the project"),
    ],
)
def test_new_refuses(box, words, said):
    box.put("docs/specs/taken.md", "Mine.")
    ended = box.oracles("memory", "new", *words)
    assert (ended.returncode, said in ended.stderr) == (2, True)
    assert box.read("docs/specs/taken.md") == "Mine."


def refresh(box, script):
    box.personal(f"docs.refresh = {json.dumps(['sh', '-c', script])}\n")
    return box.oracles("memory", "refresh")


def rewriting(*changes):
    return f"sed '{';'.join(changes)}' a.md > new && mv new a.md"


def test_a_note_over_the_size_limit_is_restored_too(box):
    note = TICKET + "word " * (files.SIZE_LIMIT // 5)
    box.put("a.md", note)
    assert refresh(box, rewriting("s/Open/Shut/", "s/slow/quick/")).returncode == 1
    assert box.read("a.md") == note.replace("Open", "Shut")


def test_a_projects_command_needs_trust(box):
    script = rewriting("s/Open/Shut/")
    box.put("oracles.toml", f"docs.refresh = {json.dumps(['sh', '-c', script])}\n")
    box.put("a.md", TICKET)
    assert "oracles trust" in box.oracles("memory", "refresh").stderr
    assert box.read("a.md") == TICKET
    box.trust()
    assert box.oracles("memory", "refresh").returncode == 0
    assert box.read("a.md") == TICKET.replace("Open", "Shut")


@pytest.mark.parametrize(("ending", "status"), [("", 1), ("; exit 3", 2)])
def test_what_it_changes_elsewhere_is_restored_and_kept_aside(box, ending, status):
    windows = "\ufeff" + TICKET.replace("\n", "\r\n")
    box.put("a.md", windows)
    ended = refresh(box, rewriting("s/Open/Shut/", "s/a day/a year/") + ending)
    assert ended.returncode == status
    assert box.read("a.md") == windows.replace("Open", "Shut")
    assert "a year" in Path(ended.stdout.rpartition(" is in ")[2].strip()).read_text()


@pytest.mark.parametrize("script", ["rm -r notes", ": > notes/a.md", "printf '\\0' > notes/a.md"])
def test_a_note_that_it_destroys_comes_back(box, script):
    box.put("notes/a.md", TICKET)
    assert (refresh(box, script).returncode, box.read("notes/a.md")) == (1, TICKET)


def data_folder(box):
    return dirs.private(dirs.data(box.env))


def originals(box):
    return list(data_folder(box).glob("originals/**/*.md"))


@pytest.mark.parametrize(
    "script",
    [
        "rm notes/a.md; mkdir notes/a.md",
        "rm notes/a.md; mkfifo notes/a.md",
        "ln -sf ../other/a.md notes/a.md",
        "rm -r notes; ln -s other notes",
        "rm -r notes; : > notes",
    ],
)
def test_what_takes_a_notes_place_is_moved_and_not_written_through(box, script):
    box.put("notes/a.md", TICKET)
    box.put("other/a.md", "Other.")
    ended = refresh(box, script)
    assert (ended.returncode, ".rejected-" in ended.stdout) == (1, True)
    assert (box.read("notes/a.md"), box.read("other/a.md")) == (TICKET, "Other.")
    assert originals(box) == []


def test_a_note_that_is_a_symlink_stays_one(box):
    box.put("z.md", TICKET)
    (box.root / "a.md").symlink_to("z.md")
    assert refresh(box, "echo gone > a.md").returncode == 1
    assert ((box.root / "a.md").is_symlink(), box.read("a.md")) == (True, TICKET)


@pytest.mark.parametrize(("folder", "status"), [("rejected", 1), ("originals", 2)])
def test_the_command_needs_room_for_the_originals_alone(box, folder, status):
    box.put("a.md", TICKET)
    (data_folder(box) / folder).write_text("")
    ended = refresh(box, "echo gone > a.md; : > ran")
    assert (ended.returncode, box.read("a.md")) == (status, TICKET)
    assert (box.root / "ran").exists() == (folder == "rejected")


def test_sigterm_restores_the_notes(box):
    box.put("a.md", TICKET)
    refresh(box, "echo gone > a.md; kill $PPID; sleep 30")
    assert (box.read("a.md"), originals(box)) == (TICKET, [])


def test_after_a_kill_the_originals_are_named_and_nothing_is_overwritten(box):
    box.put("a.md", TICKET)
    refresh(box, "echo gone > a.md; kill -9 $PPID")
    box.put("a.md", "Typed since.")
    ended = refresh(box, "echo gone > a.md")
    (copy,) = originals(box)
    assert (ended.returncode, str(copy) in ended.stderr) == (2, True)
    assert (copy.read_text(), box.read("a.md")) == (TICKET, "Typed since.")
    shutil.copy(copy, box.root / "a.md")
    assert (refresh(box, "true").returncode, originals(box)) == (0, [])


def test_the_originals_stay_while_a_killed_refreshs_command_runs(box):
    box.put("a.md", TICKET)
    refresh(box, "echo $$ > pid; kill -9 $PPID; exec sleep 30")
    try:
        assert "still running" in refresh(box, "true").stderr
        assert len(originals(box)) == 1
    finally:
        os.kill(int(box.read("pid")), signal.SIGKILL)
