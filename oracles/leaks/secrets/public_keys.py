"""Recognises the keys that an app hands to every browser or phone, by the text around them."""

import re

from oracles.leaks.secrets.evidence import Candidate

_REACH = 300
_PLAIN_NAME = re.compile(r"(?:\b|search_?)(?:api[_-]?key|key|token)\W*\Z", re.IGNORECASE)
_CONTEXTS = {
    "google-api-key": re.compile(
        r"""
        authDomain | AUTH_DOMAIN | \.firebaseapp\.com | "current_key" | GCM_SENDER_ID  # Firebase
        | messagingSenderId
        | /maps/(?:api/js|embed/) | android\.(?:geo|maps\.v2)\.API_KEY  # Google Maps
        """,
        re.VERBOSE,
    ),
    "generic-secret": re.compile(
        r"""
        docsearch | typesenseServerConfig | (?:algolia|typesense|meili)\w*search_?(?:api_?)?key
        | \balgolia["']?(?::|,\s*options:)[^}]*index_?name  # a site's search box
        | data-cf-beacon  # Cloudflare's analytics
        """,
        re.VERBOSE | re.IGNORECASE,
    ),
}
"""For each rule, what shows that the value is meant to be published."""


def is_public(candidate: Candidate, text: str) -> bool:
    context = _CONTEXTS.get(candidate.rule)
    start = max(0, candidate.start - _REACH)
    if context is None or not context.search(text, start, candidate.end + _REACH):
        return False
    # An `adminKey` or a `mailgunKey` may be in the same config.
    return candidate.rule != "generic-secret" or bool(
        _PLAIN_NAME.search(text, start, candidate.start)
    )
