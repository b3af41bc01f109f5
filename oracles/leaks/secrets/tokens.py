"""Finds tokens in the formats of their providers, and signed JSON Web Tokens."""

import importlib
import re
import threading
from collections.abc import Iterator
from functools import cache

from oracles.leaks.secrets.entropy import wordiness
from oracles.leaks.secrets.evidence import Candidate, Evidence
from oracles.leaks.secrets.formats import FORMATS, Format
from oracles.leaks.secrets.placeholders import decode_base64, is_made_up

_ANCHORS = [(anchor, form) for form in FORMATS for anchor in form.anchors.split()]
_SHORTEST_TOKEN = 20
_RUN = re.compile(rf"[A-Za-z0-9_.:/+=~$-]{{{_SHORTEST_TOKEN},}}")
_IDENTIFIER = re.compile(r"(?:[A-Z]?[a-z]{2,14}+(?![a-z])|[_.:/=-])+")
# These end in a letter or a digit, and yet a token can start right after them.
_SEPARATOR = re.compile(
    r"(?:\\[nrtfvb0]|\\x[0-9a-f]{2}|\\u[0-9a-f]{4}|%(?:25)?[0-9a-f]{2}|\[[0-9;]*m|\bbot)\Z",
    re.IGNORECASE,
)
_ALPHANUMERIC = re.compile("[A-Za-z0-9]")
_BLOB_SIZE = 80
_BLOB = re.compile(rf"[A-Za-z0-9+/]{{{_BLOB_SIZE}}}|[A-Za-z0-9_-]{{{_BLOB_SIZE}}}")

# detect-secrets has import cycles, which two threads entering at different modules would trip on.
_IMPORT_LOCK = threading.Lock()

# The last two parts are optional so that a long run is consumed once, not retried at each `eyJ`.
_WEB_TOKEN = re.compile(r"(eyJ[\w-]{10,}+)(?:={0,2}\.([\w-]++)={0,2}\.([\w-]{20,}+))?", re.ASCII)
# The sample on jwt.io, and the keys that Supabase means for browsers and for local work.
_PUBLIC_CLAIM = re.compile(r'"1234567890"|"John Doe"|"role": ?"anon"|"supabase-demo"')
_MADE_FOR_TESTS = re.compile(r"emulat|dummy|fake|mock|\"test_?data\"", re.IGNORECASE)


def detect(text: str) -> Iterator[Candidate]:
    runs = _token_like_runs(text)
    for token_format in dict.fromkeys([form for anchor, form in _ANCHORS if anchor in runs]):
        if not _pattern(token_format).search(runs):
            continue
        for match in _pattern(token_format).finditer(text):
            if _stands_alone(text, *match.span()) and _is_genuine(match, token_format):
                start = match.start("body") if token_format.labelled else match.start()
                evidence = Evidence.LIKELY if token_format.heuristic else Evidence.FORMAT
                yield Candidate(token_format.rule, token_format.kind, start, match.end(), evidence)


def warm() -> None:
    """Preload the patterns and plugins that a scan would load lazily."""
    for token_format in FORMATS:
        _pattern(token_format)
        if token_format.plugin:
            _denylist(token_format.plugin)


def _token_like_runs(text: str) -> str:
    """Extract the small part of a text that could hold a token, to search it cheaply."""
    long_words = " ".join([word for word in text.split() if len(word) >= _SHORTEST_TOKEN])
    return " ".join(run for run in _RUN.findall(long_words) if not _IDENTIFIER.fullmatch(run))


def _stands_alone(text: str, start: int, end: int) -> bool:
    # As lookarounds, these would fail each match in a long run, and retry at the next anchor.
    if _ALPHANUMERIC.match(text, end):
        return False
    before = text[max(0, start - _BLOB_SIZE) : start]
    if _ALPHANUMERIC.match(before[-1:]):
        return _SEPARATOR.search(before[-12:]) is not None
    return not (_BLOB.fullmatch(before) and wordiness(before) < 0.5)


def _is_genuine(match: re.Match[str], token_format: Format) -> bool:
    generated = match[0] if token_format.lead else match["body"]
    # A short run of capitals and digits, such as an AWS key id, often reads as words by chance.
    is_words = wordiness(generated) > 0.8 and not (generated.isupper() and generated.isalnum())
    if is_made_up(generated) or is_words:
        return False
    if token_format.plugin is None:
        return True
    # A plugin's own methods return only the prefix of some tokens, and can call their provider.
    return any(pattern.search(match[0]) for pattern in _denylist(token_format.plugin))


@cache
def _pattern(token_format: Format) -> re.Pattern[str]:
    anchors = "|".join(re.escape(anchor) for anchor in token_format.anchors.split())
    source = f"{token_format.lead}(?:{anchors})(?P<body>{token_format.body})"
    return re.compile(source, re.ASCII)


@cache
def _denylist(plugin: str) -> tuple[re.Pattern[str], ...]:
    module_name, class_name = plugin.split(".")
    with _IMPORT_LOCK:
        module = importlib.import_module(f"detect_secrets.plugins.{module_name}")
    return tuple(getattr(module, class_name)().denylist)


def detect_web_tokens(text: str) -> Iterator[Candidate]:
    for match in _WEB_TOKEN.finditer(text):
        header, payload, signature = match.groups()
        if signature is None or '"alg"' not in (decode_base64(header) or ""):
            continue
        claims = decode_base64(payload) or ""
        if not is_made_up(signature) and not _PUBLIC_CLAIM.search(claims):
            evidence = Evidence.DOUBTFUL if _MADE_FOR_TESTS.search(claims) else Evidence.LIKELY
            yield Candidate("jwt", "JSON Web Token", *match.span(), evidence)
