"""Finds signed JSON Web Tokens."""

import re
from collections.abc import Iterator

from oracles.leaks.secrets.candidate import Candidate, Evidence
from oracles.leaks.secrets.placeholders import decode_base64, is_made_up

# The last two parts are optional so that a long run is consumed once, not retried at each `eyJ`.
_TOKEN = re.compile(r"(eyJ[\w-]{10,}+)(?:={0,2}\.([\w-]++)={0,2}\.([\w-]{20,}+))?", re.ASCII)
# The sample on jwt.io, and the keys that Supabase means for browsers and for local work.
_PUBLIC_CLAIM = re.compile(r'"1234567890"|"John Doe"|"role": ?"anon"|"supabase-demo"')
_MADE_FOR_TESTS = re.compile(r"emulat|dummy|fake|mock|\"test_?data\"", re.IGNORECASE)


def detect(text: str) -> Iterator[Candidate]:
    for match in _TOKEN.finditer(text):
        header, payload, signature = match.groups()
        if signature is None or '"alg"' not in (decode_base64(header) or ""):
            continue
        claims = decode_base64(payload) or ""
        if not is_made_up(signature) and not _PUBLIC_CLAIM.search(claims):
            evidence = Evidence.DOUBTFUL if _MADE_FOR_TESTS.search(claims) else Evidence.LIKELY
            yield Candidate("jwt", "JSON Web Token", *match.span(), evidence)
