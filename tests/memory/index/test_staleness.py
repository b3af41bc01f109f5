import os

import pytest

from tests.sample_vault import DOCUMENTS, KEYWORDS_ONLY, PURCHASING, ask

CODE = "src/purchasing/orders.py"


@pytest.fixture(autouse=True)
def documents(box):
    box.personal(KEYWORDS_ONLY)
    box.commit(DOCUMENTS | {CODE: "LIMIT = 5000\n"})


def is_outdated(box, query="RG-ACH-01"):
    return "older than its code" in ask(box, query).hits[0].flags


def test_a_spec_is_flagged_from_a_commit_to_its_code_until_it_is_revised(box):
    box.commit({"src/other.py": "x = 1\n"})
    assert not is_outdated(box)
    box.commit({CODE: "LIMIT = 9000\n"})
    assert is_outdated(box)
    box.put("docs/purchasing.md", PURCHASING.replace("5,000", "9,000"))
    assert not is_outdated(box)
    box.commit()
    assert not is_outdated(box)


def test_an_acknowledgement_holds_until_the_code_changes_again(box):
    box.commit({CODE: "LIMIT = 5_000 + 0\n"})
    box.oracles("memory", "ack", "docs/purchasing.md", check=True)
    assert not is_outdated(box)
    box.commit({CODE: "LIMIT = 9000\n"})
    assert is_outdated(box)


def test_a_modules_guide_is_compared_with_the_code_in_its_folder(box):
    box.commit({"src/cart/AGENT.md": "# Cart\n\nZebras.\n"})
    box.commit({CODE: "LIMIT = 1\n"})
    assert not is_outdated(box, "zebra")
    box.commit({"src/cart/total.py": "x = 1\n"})
    assert is_outdated(box, "zebra")


def test_a_note_outside_the_repository_is_dated_by_its_modification_time(box):
    box.personal(f'{KEYWORDS_ONLY}vault = "{box.folder}/vault"\n')
    note = box.put(box.folder / "vault/a.md", "---\npaths: [src/**]\n---\nZebras.\n")
    assert not is_outdated(box, "zebra")
    os.utime(note, (1e9, 1e9))
    assert is_outdated(box, "zebra")
