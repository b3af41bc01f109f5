"""What a hit says of its document's standing, and which section it shows."""

import json

import pytest

from oracles.documents import vocabulary
from oracles.memory import lookup
from oracles.memory.index import metadata
from tests.sample_vault import KEYWORDS_ONLY, ask, library, paths

RECORD = """# 2. Storage of orders

Date: 2025-03-04

## Status

{}

## Decision Drivers

Storage is dear.

## Decision Outcome

We keep them in MongoDB, which the team knows well and which is already paid for.

## Storage in files

Too slow.

## Consequences

Backups take a week of work, and every report has to be written again by someone.
"""
PATH = "doc/adr/adr-0002-mongo.md"


@pytest.fixture(autouse=True)
def record(box):
    box.personal(KEYWORDS_ONLY)
    box.commit({PATH: RECORD.format("Accepted")})


def test_a_superseded_record_names_its_successor(box):
    assert ask(box, "mongodb", type_="ADR").hits[0].flags == ()
    box.put(PATH, RECORD.format("Superseded by [9. Move](0009-move.md)"))
    text = box.oracles("memory", "search", "mongodb").stdout
    assert "[decision, superseded, replaced by doc/adr/0009-move.md]" in text
    (hit,) = json.loads(box.oracles("memory", "search", "mongodb", "--format=json").stdout)["hits"]
    assert (hit["flags"], hit["successor"]) == (["superseded"], "doc/adr/0009-move.md")


def test_a_word_added_to_the_vocabulary_applies_to_unchanged_files(box):
    box.put(PATH, RECORD.format("Ersetzt"))
    assert ask(box, "mongodb").hits[0].flags == ()
    box.put(vocabulary.FILE, '[statuses]\nsuperseded = ["ersetzt"]\n')
    assert ask(box, "mongodb").hits[0].flags == ("superseded",)


@pytest.mark.parametrize(
    ("query", "heading"),
    [
        ("which storage for orders?", "Decision Outcome"),
        ("ADR-0002", "Decision Outcome"),
        ("storage of orders, and reports", "Consequences"),
        ("status of the storage", "Status"),
    ],
)
def test_a_hit_shows_the_section_that_answers(box, query, heading):
    assert ask(box, query).hits[0].heading == heading


def test_a_page_found_by_its_title_shows_its_first_words(box):
    box.put("a.md", "# Zebras\n\nThey are striped, and live in herds.\n\n## See also\n\nOwls.\n")
    assert ask(box, "zebra").hits[0].snippet == "They are striped, and live in herds."


def test_templates_are_left_out_from_when_obsidian_names_them(box):
    box.commit(
        {"notes/Forms/a.md": "Zebras.", "notes/b.md": "Zebras graze.", ".trash/c.md": "Zebra"}
    )
    assert paths(box, "zebra") == ["notes/Forms/a.md", "notes/b.md"]
    box.put("notes/.obsidian/templates.json", '{"folder": "Forms"}')
    assert paths(box, "zebra", limit=1) == ["notes/b.md"]
    assert [card.path for card in metadata.cards(library(box), box.env)] == [PATH, "notes/b.md"]


def test_another_projects_note_says_so_and_comes_after_our_own(box):
    box.personal(f'{KEYWORDS_ONLY}vault = "~/notes"\n')
    for name in ("bakery", "garage"):
        box.put(box.home / f"notes/{name}.md", f"---\nproject: {name}\npaths: ['*']\n---\nZebras.")
    box.git("remote", "add", "origin", "https://git.example.com/shop/garage.git")
    assert [hit.project for hit in ask(box, "zebra").hits] == ["", "bakery"]
    assert "[from the project bakery]" in box.oracles("memory", "search", "zebra").stdout
    box.git("remote", "set-url", "origin", "https://git.example.com/shop/bakery.git")
    assert [hit.project for hit in ask(box, "zebra").hits] == ["", "garage"]


def test_bare_carriage_returns_change_nothing(box):
    clean = ask(box, "backups").hits
    box.put(PATH, RECORD.format("Accepted").replace("\n", "\r"))
    assert ask(box, "backups").hits == clean
    assert lookup.read(library(box), box.env, PATH, "", clean[0].line).startswith("Backups")
