"""The documents that steer an agent, through the real client."""

import pytest

from tests.e2e.client import Tool, bash, edit, play, write
from tests.sample_documents import TICKET, spec

OPT_IN = {"oracles.toml": "[docs]\nrules_before_write = true\n"}
RULE = {".claude/rules/api.md": "---\npaths: api/*.{txt,py}\n---\nName routes in the plural.\n"}

GLOBS = [
    *("src/**", "src/*", "*.txt", "/*.txt", "./src/**", "**/deep/**", "src/**/*.{txt,md}", "deep/"),
    *("{src/deep,lib}/*.txt", "SRC/**", "a.txt, lib/**", "src/?.txt", "src/[ab].txt", "**"),
]


@pytest.fixture(autouse=True)
def installed(box):
    box.oracles("install", check=True)


def test_a_rule_reaches_the_model_before_the_file_exists(box):
    box.commit(OPT_IN | RULE)
    create = write(box.root / "api/a.txt", "a")
    denied, listed, retried = play(box, create, bash("test -e api/a.txt || echo absent"), create)
    assert "Name routes in the plural." in denied
    assert "absent" in listed
    assert "oracles" not in retried
    assert box.read("api/a.txt") == "a"


def test_a_rule_that_the_client_has_sent_costs_no_retry(box):
    box.commit(OPT_IN | RULE | {"api/old.txt": "a"})
    read = Tool("Read", {"file_path": str(box.root / "api/old.txt")})
    heard = play(box, read, bash("sleep 2"), write(box.root / "api/a.txt", "a"))
    assert "plural" in heard[0]
    assert box.read("api/a.txt") == "a"


@pytest.mark.parametrize("path", ["a.txt", "src/a.txt", "src/deep/a.txt", "web/src/lib/a.txt"])
def test_paths_are_matched_as_the_client_matches_them(box, path):
    rules = {
        f".claude/rules/{n}.md": f'---\npaths: "{g}"\n---\n<{n}>\n' for n, g in enumerate(GLOBS)
    }
    box.commit(rules)
    (theirs,) = play(box, write(box.root / path, "a"))
    (box.root / path).unlink()
    box.commit(OPT_IN)
    ours = box.agent().write(path, "a").agent
    sent = [[g for n, g in enumerate(GLOBS) if f"<{n}>" in text] for text in (theirs, ours)]
    assert sent[0] == sent[1] != []


def test_the_guard_denies_and_allows(box):
    box.commit({"a.md": TICKET})
    note = box.root / "a.md"
    denied, allowed = play(box, edit(note, "a day", "a week"), edit(note, "Open.", "Shut."))
    assert "human-owned" in denied
    assert "oracles" not in allowed.replace("oracles: managed", "")
    assert box.read("a.md") == TICKET.replace("Open.", "Shut.")


def test_the_guide_comes_with_the_first_edit_and_drift_is_asked_once(box):
    box.commit({"a.md": spec(), "src/cart/a.py": "x = 1\n", "src/cart/AGENT.md": "In cents.\n"})
    code = box.root / "src/cart/a.py"
    heard = play(box, edit(code, "1", "2"), "Done.", edit(code, "2", "3"), "It still holds.")
    assert ["In cents." in item for item in heard] == [True, False, False]
    assert ["RG-ACH-01" in item for item in heard] == [False, True, False]
