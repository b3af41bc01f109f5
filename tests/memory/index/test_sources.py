"""What is read, and what never is."""

import json
import os
import shutil

import pytest

from oracles.core.errors import OraclesError
from oracles.memory import lookup
from tests.sample_vault import DOCUMENTS, KEYWORDS_ONLY, ask, index_file, library, paths
from tests.sandbox import github_token


@pytest.fixture(autouse=True)
def documents(box):
    box.personal(KEYWORDS_ONLY)
    box.commit(DOCUMENTS)


def read(box, path, section="", line=0):
    return lookup.read(library(box), box.env, path, section, line)


def test_nothing_outside_the_documents_is_found_or_read(box):
    outside = box.put(box.folder / "private/a.md", "zebra")
    box.commit({".gitignore": "ignored.md\n.env\n", "code.py": "zebra", "moved/a.md": "plain"})
    for name in ("ignored.md", ".env", "node_modules/x/a.md", ".git/a.md"):
        box.put(name, "zebra")
    shutil.rmtree(box.root / "moved")
    (box.root / ".oracles/memory").mkdir(parents=True)
    links = {"out.md": outside, "env.md": box.root / ".env", ".oracles/memory/b.md": outside}
    for name, target in (links | {"moved": outside.parent, "loop": "loop"}).items():
        (box.root / name).symlink_to(target)

    assert paths(box, "zebra") == []
    refused = [
        "ignored.md",
        ".env",
        "code.py",
        ".git/a.md",
        "moved/a.md",
        "docs",
        "a\0.md",
        "\ud800",
    ]
    refused.append("loop/../out.md")
    for path in (*refused, *links, str(outside), "../private/a.md", "docs/../../private/a.md"):
        with pytest.raises(OraclesError, match="no document of the project"):
            read(box, path)


def test_a_link_to_a_document_reads_it_and_makes_no_second_hit(box):
    (box.root / "link.md").symlink_to("docs/shipping.md")
    (box.root / "loop.md").symlink_to("loop.md")
    assert paths(box, "lorry") == ["docs/shipping.md"]
    assert "lorry" in read(box, "link.md")


def test_outside_folders_are_searched_only_while_they_are_trusted(box):
    note = box.put(box.folder / "vault/note.md", "A zebra.")
    chat = box.put(box.folder / "exports/chat.txt", "# no heading\nThe zebra ran.")
    box.put(box.folder / "vault/.obsidian/a.md", "zebra")
    box.put(box.folder / "exports/a.csv", "zebra")
    box.put("oracles.toml", '[memory]\nvault = "../vault"\nsources = ["../exports"]\n')
    from_cli = json.loads(box.oracles("memory", "search", "zebra", "--format=json").stdout)
    assert len(from_cli["hits"]) == 2
    assert paths(box, "zebra") == []
    box.trust(check=True)
    assert set(paths(box, "zebra")) == {str(note), str(chat)}
    assert read(box, str(chat), line=2) == "The zebra ran."


def test_each_json_line_is_a_document_and_a_broken_one_is_named(box):
    rows = [
        {"key": "SHOP-1", "fields": {"summary": "Slow cart", "comments": ["See SHOP-12."]}},
        {"key": "SHOP-12", "title": "Remboursé", "body": "Refunds fail.\nAlways. \ud83d"},
    ]
    box.put("exports/tickets.jsonl", "\n".join([*map(json.dumps, rows), "{oops", ""]))
    box.put("oracles.toml", '[memory]\nsources = ["exports", "gone"]\n')
    answer = ask(box, "SHOP-12")
    assert [(hit.line, hit.title) for hit in answer.hits] == [
        (2, "SHOP-12 Remboursé"),
        (1, "SHOP-1 Slow cart"),
    ]
    assert "gone: skipped, as it is no folder" in answer.notices[0]
    assert "exports/tickets.jsonl: skipped, as line 3 is not JSON" in answer.notices[1]
    assert read(box, "exports/tickets.jsonl", line=1) == read(
        box, "exports/tickets.jsonl", "SHOP-1"
    )


def test_an_unreadable_note_is_named_and_the_rest_are_searched(box):
    box.put("binary.md", b"\0\1\2\0\0")
    box.put("huge.md", "word " * 500_000)
    box.put("broken.md", "---\ntitle: [unclosed\n---\nA lorry.\n")
    box.put(os.fsdecode(b"caf\xe9.md"), b"A lorry at the caf\xe9.")
    answer = ask(box, "lorry")
    assert len(answer.hits) == 3
    assert answer.notices == [
        "binary.md: skipped, as it is binary",
        "huge.md: skipped, as it is over the limit of 2 MB",
    ]


def test_a_vault_that_is_not_where_the_config_says_is_named(box):
    box.personal(KEYWORDS_ONLY + 'vault = "~/nowhere"\n')
    assert ask(box, "lorry").notices == [
        f"{box.home}/nowhere: skipped, as it is no folder that can be read"
    ]


def test_a_closed_folder_of_the_vault_is_named(box, monkeypatch):
    closed, scandir = box.put(".oracles/memory/closed/a.md", "zebra").parent, os.scandir

    # No mode keeps root out, and the tests may run as root.
    def refusing(path):
        if path == str(closed):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert ask(box, "zebra").notices[0].startswith(".oracles/memory/closed: skipped")


def test_no_secret_is_in_a_hit_a_document_or_the_index(box):
    token, password = github_token(), github_token(1)[4:24]
    box.put("keys.md", f"# Deploy {token}\n\nThe deploy key is {token}.\n")
    box.put("exports/a.jsonl", json.dumps({"title": "deploy", "password": password}))
    box.put("oracles.toml", '[memory]\nsources = ["exports"]\n')
    answer = ask(box, "deploy")
    assert len(answer.hits) == 2
    stored = index_file(box).read_bytes().decode("latin-1")
    shown = f"{answer} {read(box, 'keys.md')} {read(box, 'exports/a.jsonl')} {stored}".lower()
    assert token[4:].lower() not in shown
    assert password.lower() not in shown


def test_without_git_the_folder_is_searched(box):
    shutil.rmtree(box.root / ".git")
    assert paths(box, "RG-ACH-02") == ["docs/purchasing.md"]


def test_a_section_is_read_by_its_heading_and_a_long_document_in_parts(box):
    assert read(box, "docs/purchasing.md", "purpose").endswith("from its suppliers.")
    with pytest.raises(OraclesError, match='did you mean "Purpose"'):
        read(box, "docs/purchasing.md", "Porpoise")

    box.put("long.md", "".join(f"This is line {at}.\n" for at in range(1, 2001)))
    shown, cut = read(box, "long.md").split("\n\n")
    following = shown.count("\n") + 2
    assert f"Ask for line {following} " in cut
    assert read(box, "long.md", line=following).startswith(f"This is line {following}.")
