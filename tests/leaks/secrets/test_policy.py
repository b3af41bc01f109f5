import base64
import hashlib
import json
import random
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oracles.leaks.leak import fingerprint
from oracles.leaks.secrets import find, spans
from tests.leaks.secrets.samples import make, notebook, private_key, web_token

TOKEN = make("ghp_<a36>")
PASSWORD = make("<a20>")
KEY = private_key(random.Random(0))
ALLOW = "pragma: allowlist secret"


def found(text, path="a.py"):
    return [(text[leak.start : leak.end], leak.blocks) for leak in find(text, path)]


def test_every_occurrence_is_reported_once_and_in_order():
    other = make("ghp_<a36>", seed=1)
    text = f'password = "{PASSWORD}"\ntoken = "{TOKEN}"\n# {other} {TOKEN}'
    assert [value for value, _ in found(text)] == [PASSWORD, TOKEN, other, TOKEN]


def test_in_a_test_a_heuristic_advises_and_a_token_blocks():
    text = f'password = "{PASSWORD}"\nconnect("{TOKEN}")'
    assert found(text, "tests/test_a.py") == [(PASSWORD, False), (TOKEN, True)]


def test_a_machine_written_file_is_read_for_tokens_only():
    assert found(f'password="{PASSWORD}";f("{TOKEN}")', "a.min.js") == [(TOKEN, True)]


@pytest.mark.parametrize(
    "template",
    [f"{{}}  # {ALLOW}", "{}  # gitleaks:allow", "// pragma: allowlist nextline secret\n{}"],
)
def test_an_allow_comment_covers_a_heuristic_but_no_token(template):
    assert found(template.format(f'password = "{PASSWORD}"')) == []
    assert found(template.format(f'password = "{TOKEN}"')) == [(TOKEN, True)]


def test_an_allow_comment_covers_one_line():
    assert found(f'x = 1  # {ALLOW}\npassword = "{PASSWORD}"') == [(PASSWORD, True)]


def test_masking_ignores_allow_comments():
    assert spans(f'pwd = "{PASSWORD}"  # {ALLOW}') == [(7, 27)]


@pytest.mark.parametrize("before", ["\\n", "\\t", "%20", "%3D", "\\u003d", "\\x1b[0m", "é", "İ "])
def test_a_token_is_found_right_after_an_escape(before):
    assert found(f'"a{before}{TOKEN}%0A"; pwd = "{PASSWORD}"') == [(TOKEN, True), (PASSWORD, True)]


def test_a_token_shape_inside_a_blob_is_silent():
    assert found(make("<b200>/AKIA<U16>+<b200>")) == []


def test_a_storage_key_is_reported_without_its_label():
    key = make("<b86>==")
    assert found(f'"AccountName=a;AccountKey={key};EndpointSuffix=b"') == [(key, True)]


def test_a_named_aws_secret_key_counts_as_a_provider_token():
    key = make("<b40>")
    assert found(f"aws_secret_access_key = {key}  # {ALLOW}", "docs/a.md") == [(key, True)]


def test_a_documented_example_is_silent():
    assert found('api_key = "sk_test_' + "4eC39HqLyjWD" + 'arjtT1zdp7dc"') == []


def test_the_key_of_a_firebase_web_app_only_advises():
    key = make("AIzaSy<u33>")
    assert found(f'{{apiKey: "{key}", authDomain: "a.firebaseapp.com"}}') == [(key, False)]


def test_a_password_that_a_user_chose_advises_outside_tests_only():
    text = 'password = "Winter' + '2031!"'
    assert [blocks for _, blocks in found(text)] == [False]
    assert found(text, "tests/test_a.py") == []


def test_a_password_for_a_reserved_host_only_advises():
    assert found(f"postgres://app:{PASSWORD}@db.example.com/app") == [(PASSWORD, False)]


@pytest.mark.parametrize(
    "template",
    [
        'def f():\n    """Call it so:\n\n    f(token="{}")\n    """',
        '#!/bin/python\n"""\ntoken="{}"\n"""',
        '/**\n * f({{token: "{}"}})\n */',
        '# For example: token="{}"',
    ],
)
def test_an_example_in_a_docstring_advises_unless_it_is_a_provider_token(template):
    assert found(template.format(PASSWORD)) == [(PASSWORD, False)]
    assert found(template.format(TOKEN)) == [(TOKEN, True)]


def test_a_long_string_that_is_no_docstring_blocks():
    assert found(f'"""Settings."""\nCONFIG = """\ntoken={PASSWORD}\n"""') == [(PASSWORD, True)]


@pytest.mark.parametrize(
    "written",
    [
        KEY,
        KEY.replace("\n", "\\n"),
        KEY.replace("\n", " "),
        KEY.replace("\n", '\\n" +\n    "'),
        KEY.replace("\n", '",\n    "'),
        KEY.replace("\n", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n", 1),
        textwrap.indent(KEY, "    ").strip(),
        KEY.rpartition("\n")[0],
        base64.b64encode(KEY.encode()).decode(),
    ],
    ids=range(9),
)
def test_a_private_key_is_reported_whole_however_it_is_written(written):
    assert found(f'x = "{written}"') == [(written, True)]


@pytest.mark.parametrize("body", ["", "...", "<your key>", "X" * 64, make("<b64>...")])
def test_a_private_key_without_a_real_body_is_silent(body):
    header, *_, footer = KEY.splitlines()
    assert found(f"{header}\n{body}\n{footer}") == []


def test_a_web_token_blocks_unless_it_is_meant_for_browsers():
    secret = web_token(random.Random(0), role="service_role")
    public = web_token(random.Random(0), role="anon")
    assert found(f'api_key = "{secret}"\napi_key = "{public}"') == [(secret, True)]


@pytest.mark.parametrize("as_lines", [True, False])
def test_offsets_in_a_notebook_are_those_of_its_json(as_lines):
    text = notebook(f'é = 1\nclé_api = "{PASSWORD}"\n{TOKEN}\n', as_lines)
    assert found(text, "a.ipynb") == [(PASSWORD, True), (TOKEN, True)]


@pytest.mark.parametrize("as_lines", [True, False])
def test_an_allow_comment_in_a_notebook_covers_one_line_of_its_cell(as_lines):
    other = make("<a20>", seed=1)
    code = f'# pragma: allowlist nextline secret\npwd = "{other}"\npwd = "{PASSWORD}"'
    assert found(notebook(code, as_lines), "a.ipynb") == [(PASSWORD, True)]


def test_an_image_in_a_notebook_is_silent_and_printed_output_is_not():
    output = {"image/png": [make("/AKIA<U16>+\n")], "text/plain": [TOKEN]}
    assert found(json.dumps({"data": output}, indent=1), "a.ipynb") == [(TOKEN, True)]


def test_the_key_of_something_unknown_blocks_only_as_a_long_constant():
    value = make("<a32>")
    assert found(f'gadget_key = "{value}"') == [(value, False)]
    assert found(f'GADGET_KEY = "{value}"') == [(value, True)]


@pytest.mark.parametrize("shape", ["<a20>/<a22>=", "<a10>"])
def test_a_password_for_a_real_host_blocks_even_if_short_or_with_a_slash(shape):
    password = make(shape)
    assert found(f'"rediss://:{password}@cache.acme.io:6380/0"') == [(password, True)]


def test_a_web_token_that_says_it_is_a_mock_only_advises():
    token = web_token(random.Random(0), source="local emulator")
    assert found(f'x = "{token}"') == [(token, False)]


def test_the_private_part_of_a_web_key_blocks():
    public, private = make("<u43>"), make("<u43>", seed=1)
    assert found(json.dumps({"kty": "EC", "x": public, "d": private})) == [(private, True)]


def test_a_teams_webhook_blocks():
    secret = make("<h32>/<h8>-<h4>-<h4>-<h4>-<h12>")
    assert found(f'"https://a.webhook.office.com/b/IncomingWebhook/{secret}"') == [(secret, True)]


@pytest.mark.parametrize(
    "template",
    [
        'ARN = "arn:aws:secretsmanager:eu-west-3:<d12>:secret:prod/db-<a12>"',
        "checksum/secret: <h64>",
        'passwordIcon = "<b200>"',
        'secret = "iVBORw0K<b200>"',
        'access_token_jti = "<a32>"',
        'applicationServerKey = "<u87>"',
        'JWT_VERIFYING_KEY = "<b43>="',
        'stripe_token = "tok_<a24>"',
        "password: Ag<b200>",
        "password: *db_pw_anchor2",
        'id_cle_api = "<a20>"',
        'token_audience = "<a32>"',
        'designToken = "--color-bg-<h12>"',
        'nom_du_secret = "<a20>"',
        'url = "postgres://user:<password>@db.acme.io/x"',
        "kubectl get secret app-<h20>",
        "password: gAAAAAB<u93>",
        "password: ssm:/prod/db/<a20>",
        'secret = "<d8>T<d6>Z"',
    ],
)
def test_references_assets_ciphertexts_and_public_values_are_silent(template):
    assert found(make(template)) == []


def test_the_digest_of_a_stock_word_is_silent():
    assert found(f'secret = "{hashlib.sha256(b"").hexdigest()}"') == []


@pytest.mark.parametrize(
    ("template", "blocks"),
    [
        ('PASSWORD_RESET_FLOW = "<h8>-<h4>-<h4>-<h4>-<h12>"', False),
        ('api_key_creator = "usr_<a24>"', False),
        ("secret-manager: <h40>", False),
        ('id_token = "<a32>"', True),
        ('API_KEY_BILLING = "<a32>"', True),
        ('API_KEY_PROD = "<h40>"', True),
        ('jeton_api_facturation = "<h40>"', True),
    ],
)
def test_an_id_only_advises_under_a_name_that_goes_on_to_something_else(template, blocks):
    assert [leak.blocks for leak in find(make(template), "a.py")] == [blocks]


@pytest.mark.parametrize(
    ("template", "blocks"),
    [
        ("# Fix auth: <h40>", False),
        ('CHECKSUMS = {"secret": "<h64>"}', False),
        ("digests:\n  web: none\n  auth: <h64>", False),
        ("digests:\n  web: none\nsecret: <h64>", True),
        ('CHECKSUMS = {}\nsecret = "<h64>"', True),
    ],
)
def test_a_value_that_is_labelled_as_a_digest_only_advises(template, blocks):
    assert [leak.blocks for leak in find(make(template), "a.py")] == [blocks]


def test_the_id_of_a_signing_key_only_advises():
    key_id = make("<h40>").upper()
    assert found(f'RELEASE_SIGNING_KEY = "{key_id}"') == [(key_id, False)]


def test_a_password_in_a_pair_named_auth_blocks():
    assert found(f'auth = ("svc", "{PASSWORD}")') == [(PASSWORD, True)]


def test_a_fingerprint_never_changes():
    assert fingerprint("abc") == "ba7816bf8f01cfea"


PIECES = [TOKEN, PASSWORD, KEY, "password", "key", "://a:", "İ", "\ud800", *"\"'\\\n =:@(un", '"""']


@settings(deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["a.py", "a.ipynb"]))
def test_leaks_are_in_the_text_in_order_and_apart(text, path):
    edges = [edge for leak in find(text, path) for edge in (leak.start, leak.end)]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
