import json

import pytest

from oracles.memory import lookup
from oracles.memory.index import rebuild
from tests.sample_vault import KEYWORDS_ONLY, ask, library
from tests.sandbox import github_token

TICKETS = [{"key": "SHOP-1", "title": "Slow cart"}, {"key": "SHOP-2", "title": "Zebras escape"}]
PAGE = """<!DOCTYPE html><html><head><title>The zoo</title><style>p { color: teal }</style>
<script>var teal = "<p>";</script></head><body><nav><a href="/">Teal</a></nav>
<h2>Caf&eacute; <b>rules</b><svg><title>teal</title></svg></h2><p>Ze<i>bras</i> drink
 water &amp; tea.<p># No heading<table><tr><td>Owl<td>Mouse</table><!-- teal -->Last words
"""


@pytest.fixture(autouse=True)
def config(box):
    box.commit({"oracles.toml": KEYWORDS_ONLY + 'sources = ["exports"]\n'})


def read(box, path, section="", line=0):
    return lookup.read(library(box), box.env, path, section, line)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(TICKETS),
        json.dumps({"total": 2, "issues": TICKETS}, indent=2),
        "\n".join(map(json.dumps, TICKETS)),
        "".join(json.dumps([ticket]) for ticket in TICKETS),
        json.dumps(TICKETS).encode("utf-16"),
    ],
)
def test_each_record_of_a_json_export_is_a_document(box, text):
    box.put("exports/a.json", text)
    answer = ask(box, "zebra")
    assert [(hit.title, hit.line, hit.type) for hit in answer.hits] == [
        ("SHOP-2 Zebras escape", 2, "source")
    ]
    assert answer.notices == []
    assert read(box, "exports/a.json", line=2) == "key: SHOP-2\ntitle: Zebras escape"


def test_one_ticket_keeps_its_comments(box):
    box.put("exports/a.json", json.dumps(TICKETS[0] | {"comments": [{"body": "Zebras."}]}))
    assert [hit.title for hit in ask(box, "zebra").hits] == ["SHOP-1 Slow cart"]


def test_a_page_is_read_as_a_browser_shows_it(box):
    box.put("exports/a.HTML", PAGE)
    (hit,) = ask(box, "zebra").hits
    assert (hit.title, hit.heading, hit.type) == ("The zoo", "Café rules", "source")
    assert read(box, hit.path, line=hit.line).splitlines() == [
        "Zebras drink water & tea.",
        "\\# No heading",
        "Owl Mouse",
        "Last words",
    ]
    assert ask(box, "teal").hits == []


def test_a_secret_is_masked_after_its_escapes_are_decoded(box):
    token = github_token()
    box.put("exports/a.html", f"<p>Deploy with {token.replace('_', '&#95;')}")
    box.put("exports/a.json", json.dumps([f"Deploy with {token}"]).replace("_", "\\u005f"))
    assert [hit.snippet for hit in ask(box, "deploy").hits] == ["Deploy with [masked]"] * 2


def test_what_is_not_read_is_named(box):
    box.put("exports/cut.json", json.dumps(TICKETS)[:-5])
    box.put("exports/2026/a.pdf", "%PDF")
    (notice,) = ask(box, "zebra").notices
    assert notice.startswith("exports/cut.json: skipped, as it is not JSON (Unterminated")
    assert rebuild.reindex(library(box), box.env)[1] == [
        notice,
        "exports/**/*.pdf: skipped, as files of this kind are not read",
    ]
