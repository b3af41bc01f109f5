import json
from pathlib import Path

import pytest

from oracles.memory import types
from tests.documents import TICKET


@pytest.mark.parametrize("language", ["en", "fr"])
def test_every_template_has_its_own_shape(box, language):
    for name in types.load():
        ended = box.oracles("memory", "new", name, "Été: a/b", f"--language={language}", check=True)
        assert f"type: {name}\n" in box.read(ended.stdout.strip())
    assert "# Été: a/b\n" in box.read("docs/specs/ete-a-b.md")
    report = box.check()
    assert report["findings"] == []
    assert "docs" in [each["oracle"] for each in report["outcomes"]]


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
