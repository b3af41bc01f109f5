# ruff: noqa: RUF001
import json
import os
import unicodedata

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from oracles.core.errors import OraclesError
from tests.sample_vault import DOCUMENTS, KEYWORDS_ONLY, PURCHASING, ask, index_file, paths


@pytest.fixture(autouse=True)
def documents(box):
    box.personal(KEYWORDS_ONLY)
    box.commit(DOCUMENTS)


def test_a_question_finds_the_section_and_the_line_by_other_forms_of_its_words(box):
    (hit,) = ask(box, "Who approves large orders?").hits
    assert (hit.path, hit.heading, hit.line) == ("docs/purchasing.md", "Business rules", 13)
    assert hit.snippet.startswith("- RG-ACH-01: An order above")


@pytest.mark.parametrize(
    "query",
    ["dépenses validées", "DEPENSE VALIDEE", "valider", unicodedata.normalize("NFD", "dépense")],
)
def test_french_is_stemmed_with_or_without_its_accents(box, query):
    box.put("docs/frais.md", "# Frais\n\nLes dépenses sont validées par le chef de service.\n")
    answer = ask(box, query)
    assert [hit.path for hit in answer.hits] == ["docs/frais.md"]
    assert answer.language == "English and French"


@pytest.mark.parametrize("query", ["RG-ACH-01", "rg-ach-01", "which parcels does RG-ACH-01 cover?"])
def test_an_identifier_finds_its_definition_before_those_that_cite_it(box, query):
    box.put("docs/notes.md", "# About RG-ACH-01\n\nRG-ACH-01 again: parcels, and RG-ACH-01.\n")
    box.put("docs/other.md", "# Other\n\n- RG-ACH-010: ten.\n- RG-VTE-01: one.\n")
    hits = ask(box, query).hits
    assert [hit.path for hit in hits[:2]] == ["docs/purchasing.md", "docs/notes.md"]
    assert hits[0].line == 13
    assert "docs/other.md" not in [hit.path for hit in hits]


def test_an_identifier_in_a_file_name_outranks_a_table_that_lists_it(box):
    box.put("adr/dec-0054-use-postgres.md", "# Use Postgres\n\nIt is well known.\n")
    box.put("adr/README.md", "# Decisions\n\n| DEC-0054 | Postgres, see DEC-0054 |\n")
    assert paths(box, "DEC-0054") == ["adr/dec-0054-use-postgres.md", "adr/README.md"]
    assert paths(box, "DEC-0055") == []


def test_a_name_from_code_is_found_whole_and_by_its_parts(box):
    box.put("docs/api.md", "# API\n\n## `maxRetryCount`\n\nThree by default.\n")
    box.put("docs/guide.md", "# Guide\n\nSet maxRetryCount, as maxRetryCount matters.\n")
    assert paths(box, "maxRetryCount") == ["docs/api.md", "docs/guide.md"]
    assert "docs/api.md" in paths(box, "retries")


def test_hits_are_one_per_document_and_can_be_narrowed(box):
    box.put("docs/suppliers.md", "# Suppliers\n\n## One\n\nA supplier.\n\n## Two\n\nA supplier.\n")
    assert paths(box, "supplier") == ["docs/suppliers.md", "docs/purchasing.md"]
    assert paths(box, "supplier", limit=1) == ["docs/suppliers.md"]
    assert paths(box, "supplier", type_="Spec") == ["docs/purchasing.md"]
    assert "the types are: spec" in ask(box, "supplier", type_="specs").notices[0]


def test_journals_and_archived_lessons_come_after_the_spec(box):
    body = "# Orders approved by managers\n\nOrders are approved by managers.\n"
    box.put(".oracles/memory/journal/a.md", f"---\ntype: journal\n---\n{body}")
    box.put(".oracles/memory/archive/b.md", f"---\ntype: lesson\nstatus: archived\n---\n{body}")
    spec, journal, lesson = ask(box, "orders approved by managers").hits
    assert (spec.type, journal.type, lesson.flags) == ("spec", "journal", ("archived",))


def test_drafts_and_expired_documents_are_flagged(box):
    box.put("a.md", "---\nstatus: draft\nexpires: 2020-01-01\n---\nZebras.\n")
    box.put("b.md", "---\nexpires: 2999-01-01\n---\nZebras.\n")
    flags = {hit.path: hit.flags for hit in ask(box, "zebra").hits}
    assert flags == {"a.md": ("draft", "expired"), "b.md": ()}


def test_each_search_sees_the_files_as_they_are_and_writes_none(box):
    assert paths(box, "lorry") == ["docs/shipping.md"]
    file = box.root / "docs/shipping.md"
    before = file.stat()
    file.write_text(file.read_text().replace("lorry", "barge"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (paths(box, "lorry"), paths(box, "barge")) == ([], ["docs/shipping.md"])
    file.rename(box.root / "été 1.md")
    assert paths(box, "barge") == ["été 1.md"]
    (box.root / "été 1.md").unlink()
    assert paths(box, "barge") == []
    assert box.git("status", "--porcelain", "--ignored") == "D docs/shipping.md"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_crlf_and_a_bom_change_nothing(box, encoding):
    clean = ask(box, "when is a supplier paid").hits
    box.put("docs/purchasing.md", PURCHASING.replace("\n", "\r\n").encode(encoding))
    assert ask(box, "when is a supplier paid").hits == clean


def test_a_chunk_ends_at_a_real_heading_down_to_h3(box):
    lines = ["Zoo", "===", "## Mammals", "### Horses", "- ```sh", "  # a comment", "  ```"]
    lines += ["```", "## code", "```", "#### Striped", "Zebras.", "", "Birds", "-----", "Owls."]
    box.put("zoo.md", "\n".join(lines))
    hits = [ask(box, word).hits[0] for word in ("zebra", "owl")]
    assert [(hit.title, hit.heading, hit.line) for hit in hits] == [
        ("Zoo", "Horses", 12),
        ("Zoo", "Birds", 16),
    ]


def test_a_snippet_comes_from_deep_inside_a_long_text(box):
    box.put("long.md", "Nothing to see here.\n" * 900 + "pad " * 300 + "zebra crossing\n")
    (hit,) = ask(box, "zebra").hits
    assert hit.line == 901
    assert "zebra" in hit.snippet
    assert len(hit.snippet) <= 240


def test_any_query_is_only_text(box):
    @given(st.text(st.characters() | st.sampled_from('"*^:()-+{}\0\ud800')))
    @example('NEAR(a b) AND NOT title:"')
    @example("'; DROP TABLE files; --")
    @settings(max_examples=20)
    def finds_the_parcels(text):
        assert "docs/shipping.md" in paths(box, f"parcels {text}")

    finds_the_parcels()
    assert paths(box, '"*') == []
    with pytest.raises(OraclesError, match="the query is empty"):
        ask(box, " ")


@pytest.mark.parametrize(
    ("language", "text", "other", "queries"),
    [
        (
            "Chinese",
            "大额订单需要经理审批，然后重跑billing任务。",
            "仓库每周一盘点什么，经过检查。",
            ["经理审批", "谁来审批订单？", "什么是大额？", "billing", "重跑 billing", "额"],
        ),
        (
            "Japanese",
            "返金はマネージャーが承認する。本を買う。",
            "在庫は月曜日に数える。",
            ["承認", "返金を承認するのは誰？", "ﾏﾈｰｼﾞｬｰ", "本は"],
        ),
        (
            "Korean",
            "환불은 관리자가 승인합니다. 책을 삽니다.",
            "재고는 월요일에 센다.",
            ["환불을 누가 승인하나요?", "관리자", "책은", unicodedata.normalize("NFD", "환불")],
        ),
    ],
)
def test_words_are_found_in_a_text_without_spaces(box, language, text, other, queries):
    box.commit({"a.md": text, "b.md": other})
    for query in queries:
        answer = ask(box, query)
        assert [hit.path for hit in answer.hits] == ["a.md"], query
        assert text.endswith(answer.hits[0].snippet)
    assert answer.language == f"English and {language}"


def test_an_identifier_and_a_snippet_are_found_deep_inside_a_chinese_line(box):
    box.put("a.md", "天气很好" * 500 + "。退款见SHOP-7的说明" + "天气很好" * 500)
    for query in ("退款", "SHOP-7"):
        (hit,) = ask(box, query).hits
        assert hit.snippet.startswith("退款见SHOP-7的说明")
        assert len(hit.snippet) == 240


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", lambda size: f"# {'word ' * size}zebra\n" + "## Part\nText.\n" * (size // 50)),
        ("a.md", lambda size: f"# A\n## {'word ' * size}zebra\n" + "### B\nC.\n" * (size // 50)),
        ("a.json", lambda size: json.dumps({"key " * size: ["zebra"] * (size // 50)})),
    ],
)
def test_the_index_grows_linearly_with_a_long_title_heading_or_key(box, name, text):
    box.put("oracles.toml", '[memory]\nsources = ["exports"]\n')
    sizes = []
    for size in (5000, 20_000):
        box.put(f"exports/{name}", text(size))
        assert paths(box, "zebra") == [f"exports/{name}"]
        sizes.append(index_file(box).stat().st_size)
        index_file(box).unlink()
    assert sizes[1] < 5 * sizes[0]
