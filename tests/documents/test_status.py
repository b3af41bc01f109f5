from datetime import date

import pytest

from oracles.documents import dates, vocabulary
from oracles.documents.document import Document


def record(status):
    text = f"# 2. Use queues\n\n## Status\n\n{status}\n\n## Context\n\nA.\n\n## Decision\n\nB.\n"
    return Document("doc/adr/0002-use-queues.md", text)


@pytest.mark.parametrize(
    ("section", "status", "successor"),
    [
        ("Accepted", "accepted", ""),
        ("Superseded by [9. Streams](0009-streams.md)", "superseded", "doc/adr/0009-streams.md"),
        ("Accepted\n\nSuperceded by [9. Streams](0009.md)", "superseded", "doc/adr/0009.md"),
        ("~~Accepted~~ **Superseded** by ADR-9.", "superseded", "ADR-9"),
        ("Accepted (superseded by [[Streams|that]])", "superseded", "Streams"),
        ("Superseded on 2025-03-04 by\nADR-9", "superseded", "ADR-9"),
        ("2025-03-04: Remplacée par l'ADR 9", "superseded", "l'ADR 9"),
        ("Remplacé le 4 mars", "superseded", ""),
        ("Accepted\n\nSupersedes [1. Files](0001-files.md)", "accepted", ""),
        ("Acceptée\n\nRemplace [1. Fichiers](0001.md)", "accepted", ""),
        ("Accepted\n\nAmended by [9. Streams](0009.md)", "accepted", ""),
        ("Accepted by the board", "accepted", ""),
        ("This decision has been superseded by ADR-9.", "superseded", "ADR-9"),
        ("Cette décision est remplacée par [9](0009.md)", "superseded", "doc/adr/0009.md"),
        ("Accepted in 2020 and superseded by ADR-9", "superseded", "ADR-9"),
        ("Acceptée puis remplacée par ADR-9", "superseded", "ADR-9"),
        ("Annulée et remplacée par ADR-9", "superseded", "ADR-9"),
        ("Status: Superseded (ADR-9)", "superseded", "ADR-9"),
        ("Rejected due to cost", "rejected", ""),
        ("Accepted, supersedes ADR-1 (deprecated)", "accepted", ""),
        ("Acceptée. Annule et remplace ADR-1", "accepted", ""),
        ("Accepted\n\nSee [3. Archived in S3](0003.md)", "accepted", ""),
        ("Accepted. Kafka was rejected and files are obsolete.", "accepted", ""),
        ("Accepted. It is not superseded.", "accepted", ""),
        ("Partly superseded by ADR-9", "", ""),
        ("Obsolete calls are being removed.", "", ""),
        ("Proposed | Accepted | Superseded", "", ""),
        ("- [x] Proposed\n- [ ] Rejected", "proposed", ""),
        ("<!-- oracles: managed -->\nRejected", "", ""),
    ],
)
def test_a_status_section_is_read(section, status, successor):
    document = record(section)
    assert (document.status, document.successor) == (status, successor)


@pytest.mark.parametrize(
    ("text", "status", "successor"),
    [
        ("---\nstatut: Remplacée\n---\n", "superseded", ""),
        ("---\nÉtat: brouillon\n---\n", "draft", ""),
        ("---\nstatus:\n  - '[[Draft]]'\n---\n", "draft", ""),
        ("---\nstatus: superseded by ADR-0009\n---\n", "superseded", "ADR-0009"),
        ("---\nstatus: accepted\nsuperseded-by: [[Streams]]\n---\n", "superseded", "Streams"),
        ("---\nstatus: accepted\nremplacé par: null\n---\n", "accepted", ""),
        ("---\nstatut\xa0:\xa0brouillon\n---\n", "draft", ""),
        ("##\xa0Statut\nRejetée\n", "rejected", ""),
        ("---\nstatut: en cours\n---\n", "", ""),
        ("---\rstatut: rejetée\r---\r# Files\r", "rejected", ""),
        ("# Files\n\n* Status: deprecated\n* Date: 2020-01-01\n", "deprecated", ""),
        ("# Files\n\n**Statut** : validée\n", "accepted", ""),
        ("# Files\n\n| Status | Superseded by [B](b.md) |\n|---|---|\n", "superseded", "b.md"),
        ("# Files\n\n| Date | Status |\n|---|---|\n| 2020 | Rejected |\n", "rejected", ""),
        ("# Files\n\n**Status**\n\nRejected\n", "rejected", ""),
        ("# Files\n\n### Status\n\nRejected\n\n### Context\n", "rejected", ""),
        ("# Files\n\n## Statut de la décision\n\nRejetée\n", "rejected", ""),
        ("---\nsupersededBy: [ADR-8, ADR-9]\n---\n", "superseded", "ADR-8, ADR-9"),
        ("---\nstatus: accepted\nsuperseded_by: TBD\n---\n", "accepted", ""),
        ("# Files\n\n## Options\n\n### Status\n\nRejected\n", "", ""),
        ("# Files\n\n```\nstatus: draft\n```\n", "", ""),
    ],
)
def test_a_status_is_read_from_frontmatter_or_a_labelled_line(text, status, successor):
    document = Document("a.md", text)
    assert (document.status, document.successor) == (status, successor)


@pytest.mark.parametrize(
    ("path", "text", "type_"),
    [
        ("doc/adr/0002-a.md", record("Accepted").text, "decision"),
        ("log/0002-a.md", "## Considered Options\n## Decision Outcome\n", "decision"),
        ("décisions/a.md", "## Contexte\n## Décision\n", "decision"),
        ("a.md", "---\ntype: ADR\n---\n", "decision"),
        ("a.md", "---\nType: Décision\n---\n", "decision"),
        ("a.md", "---\ntype: contexte\n---\n", "context"),
        ("adr/0039-a.md", "## Status\nPending\n## Context\n## Proposal\n", "decision"),
        ("a.md", "---\ntype: ['[[Books]]']\n---\n", "books"),
        ("doc/adr/README.md", "# Decision log\n", ""),
        ("doc/adr/index.md", "## Context\n## Decision log\n", ""),
        ("doc/adr/queues/README.md", "## Context\n## Decision\n", "decision"),
        ("minutes/2025-03-04-team.md", "## Context\n## Decision\n", ""),
    ],
)
def test_a_type_is_recognised_without_our_keys(path, text, type_):
    assert Document(path, text).type == type_


@pytest.mark.parametrize(
    "text",
    [
        *("2030-01-31", "2030-01-31T10:00:00Z", "20300131", "2030/1/31", "31/01/2030"),
        *("31.01.30", "01/31/2030", "31 janvier 2030", "Jan 31st, 2030", "jeudi 31 janv. 2030"),
        "le 31/01/2030",
    ],
)
def test_a_date_is_read_however_it_is_written(text):
    assert dates.readings(text) == [date(2030, 1, 31)]


def test_a_date_has_two_readings_until_the_project_gives_the_order():
    assert dates.readings("03/04/2030") == [date(2030, 3, 4), date(2030, 4, 3)]
    assert dates.readings("03/04/2030", "day-first") == [date(2030, 4, 3)]


def test_a_successor_of_countless_brackets_is_cut_short():
    assert Document("a.md", f"---\nsuperseded_by: x{'[' * 30_000}\n---\n").successor[:3] == "x[["


def test_a_project_adds_words_of_its_own():
    words = vocabulary.load('[keys]\nstatus = ["Zustand"]\n[statuses]\nsuperseded = ["ersetzt"]\n')
    assert Document("a.md", "# A\n\n## Zustand\n\nErsetzt\n", words).status == "superseded"


def test_a_key_is_changed_under_the_name_that_the_file_gives_it():
    document = Document("a.md", "---\ntype: spec\nstatut: brouillon\n---\n")
    assert document.with_fields({"status": None}) == "---\ntype: spec\n---\n"
