"""Text is read as its format reads it."""

import base64
import json

import pytest

from oracles.leaks.secrets import find, spans
from tests.leaks.secrets.samples import make

TOKEN = make("ghp_<a36>")
PASSWORD = make("<a24>")
HEX_KEY = make("<h32>")


def blocking(text, path="a.py"):
    return [text[leak.start : leak.end] for leak in find(text, path) if leak.blocks]


@pytest.mark.parametrize(
    "spelling", ["\\u{:04x}", "\\\\u{:04X}", "\\u{{{:x}}}", "\\U{:08x}", "&#x{:x};", "&#{:d};"]
)
def test_a_word_in_escapes_is_no_secret(spelling):
    label = "".join(spelling.format(ord(letter)) for letter in "Κωδικός")
    assert find(f'password = "{label}"', "a.js") == []


@pytest.mark.parametrize(
    "written",
    [
        TOKEN.replace("_", "\\u005f"),
        make("https:\\/\\/hooks.slack.com\\/services\\/T<U9>\\/B<U9>\\/<a24>"),
    ],
)
def test_escapes_hide_a_token_neither_from_the_scan_nor_from_the_mask(written):
    text = f'{{"é\\u00e9": "{written}"}}'
    assert blocking(text, "a.json") == [written]
    assert [text[start:end] for start, end in spans(text)] == [written]


@pytest.mark.parametrize(
    "template",
    [
        '{"title": "Password",\n "<a20>": "x"}',
        '{"password": {\n  "<a20>": "x"}}',
        "['title' => 'API key', '<a20>' => 'x']",
        "'password' => [\n  '<a20>' => 'x']",
        'password:\n"<a20>": x',
        "password:\n  - <a20>: x",
    ],
)
def test_the_next_key_is_not_a_value(template):
    assert find(make(template), "a.conf") == []


@pytest.mark.parametrize(
    "template", ['if password == "VALUE":', 'API_KEYS = {"VALUE": "ann"}', 'pwd = a ? "VALUE" : b']
)
def test_a_value_before_a_colon_is_still_a_value(template):
    assert blocking(template.replace("VALUE", PASSWORD)) == [PASSWORD]


@pytest.mark.parametrize(
    "path",
    ["src/i18n/pl.ts", "texts/pt-BR.json", "messages_fi.properties", "res/values-pl/strings.xml"],
)
def test_a_translation_may_hold_any_label_but_nothing_generated(path):
    labels = "".join(f'password: "{label}"\n' for label in ("Haslo(2FA)", "Uwierz(2FA/PIN)xq"))
    assert blocking(labels, "db.json") != []
    assert find(labels, path) == []
    assert blocking(f'api_key: "{HEX_KEY}"\npassword: "{TOKEN}"', path) == [HEX_KEY, TOKEN]


@pytest.mark.parametrize(
    "key",
    [
        bytes(range(16)).hex(),
        bytes(range(0x5F, 0x3F, -1)).hex().upper(),
        bytes(range(0x20, 0x40)).hex(":"),
        base64.b64encode(bytes(range(0x80, 0xA0))).decode(),
    ],
)
def test_a_key_that_counts_is_silent(key):
    assert find(json.dumps({"secretKey": key}), "a.json") == []


@pytest.mark.parametrize(
    "template",
    [
        'algolia: {\n  appId: "A",\n  apiKey: "<h32>",\n  indexName: "a",\n}',
        "search: {provider: 'algolia', options: {indexName: 'a', apiKey: '<h32>'}}",
        "docsearch({container: '#a', apiKey: '<h32>'})",
        "ALGOLIA_SEARCH_API_KEY=<h32>",
        '<script src="https://maps.googleapis.com/maps/api/js?key=AIza<u35>"></script>',
        "<key>API_KEY</key><string>AIza<u35></string><key>GCM_SENDER_ID</key>",
    ],
)
def test_a_key_that_is_public_by_design_only_advises(template):
    assert [leak.blocks for leak in find(make(template), "site.js")] == [False]


@pytest.mark.parametrize(
    "line", ['adminApiKey: "<h32>"', 'password: "<h32>"', 'x: "ghp_<a36>"', 'mailgunKey: "<a32>"']
)
def test_a_secret_beside_a_public_key_blocks(line):
    assert len(blocking(make(f'algolia: {{indexName: "a"}},\n{line}'), "site.js")) == 1
