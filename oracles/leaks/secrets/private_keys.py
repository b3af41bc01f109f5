"""Finds private keys that have a body. A header alone also appears in code that parses keys."""

import re
from collections.abc import Iterator

from oracles.leaks.secrets.entropy import looks_random
from oracles.leaks.secrets.evidence import Candidate, Evidence
from oracles.leaks.secrets.placeholders import decode_base64

_HEADER = re.compile(
    r"-{4,5} ?BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
    r"|PuTTY-User-Key-File-\d(?s:.{1,2000}?)Private-Lines: \d+"
)
_FIELD = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}+"
# What a language may put between two lines of a key: escapes, quotes, `+`, comment marks.
_GAP = rf"""(?:\\+[nr]|{_FIELD}|&\#1[03];|\+(?=[\s"'])|//\s|\bb(?=["'])|[\s"'`,.\\\#*>;])"""
_LINE = re.compile(rf"{_GAP}{{0,400}}([A-Za-z0-9+/]{{16,}}+={{0,2}})")
_FOOTER = re.compile(r"(?s:.{0,200}?)-{4,5} ?END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{4,5}")
# "-----BEGIN" in base64, as in a kubeconfig or a Kubernetes secret.
_ENCODED = re.compile(r"LS0tLS1CRUdJT[A-Za-z0-9+/]{120,}+={0,2}")
# The private part of a JSON Web Key.
_WEB_KEY = re.compile(r'"d": ?"([\w-]{43,}+)"')
_SHORTEST_BODY = 60


def detect(text: str) -> Iterator[Candidate]:
    if "PRIVATE KEY" in text or "Private-Lines" in text:
        for header in _HEADER.finditer(text):
            if end := _end_of_key(text, header.end()):
                yield _candidate(header.start(), end)
    if '"kty"' in text:
        for match in _WEB_KEY.finditer(text):
            if looks_random(match[1]):
                yield _candidate(*match.span(1))
    for match in _ENCODED.finditer(text):
        if "PRIVATE KEY" in (decode_base64(match[0][:64]) or ""):
            yield _candidate(*match.span())


def _end_of_key(text: str, position: int) -> int | None:
    lines = []
    while line := _LINE.match(text, position):
        lines.append(line[1])
        position = line.end()
    # A key starts with fixed fields and may end in a comment, so one random line is enough.
    if sum(map(len, lines)) < _SHORTEST_BODY or not any(map(looks_random, lines)):
        return None
    if text.startswith(("...", "…"), position):
        return None
    footer = _FOOTER.match(text, position)
    return footer.end() if footer else position


def _candidate(start: int, end: int) -> Candidate:
    return Candidate("private-key", "private key", start, end, Evidence.LIKELY)
