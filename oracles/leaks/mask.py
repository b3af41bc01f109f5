"""Masks secrets and personal data in everything that we print."""

import re
from collections.abc import Iterator

import xxhash

from oracles.leaks import pii, secrets
from oracles.leaks.leak import merge_ranges
from oracles.leaks.secrets.entropy import looks_random
from oracles.leaks.secrets.placeholders import is_harmless

MASK = "[masked]"

_SHORTEST_PART = 12
"""A tool may truncate a value. A prefix of at least this length is masked too."""

_LITERAL = re.compile(r'"([^\s"]{12,500})"')

_MAX_CACHED = 10_000
_span_cache: dict[bytes, tuple[tuple[int, int], ...]] = {}


def mask(message: str, quoting: str = "") -> str:
    """Mask every sensitive value in `message`.

    `quoting` is the text that the message is about. A password is recognised only by the name next
    to it, which a message that quotes the value may leave out.
    """
    hidden = list(_spans(message))
    values = {row for start, end in _spans(quoting) for row in quoting[start:end].split("\n")}
    for value in values:
        hidden += _occurrences(value.strip(), message)
    if not hidden:
        return message

    parts = []
    shown_from = 0
    for start, end in merge_ranges(hidden):
        parts += [message[shown_from:start], MASK]
        shown_from = end
    return "".join([*parts, message[shown_from:]])


def mask_message(message: str, quoting: str = "") -> str:
    """Also mask quoted values that look random: type checkers quote other files' literals."""

    def mask_if_random(literal: re.Match[str]) -> str:
        is_random = looks_random(literal[1]) and not is_harmless(literal[1])
        return f'"{MASK}"' if is_random else literal[0]

    return _LITERAL.sub(mask_if_random, mask(message, quoting))


def _spans(text: str) -> tuple[tuple[int, int], ...]:
    # A file's old findings are masked again on every edit. The key is a hash, to store no secret.
    key = xxhash.xxh3_128_digest(text.encode(errors="surrogatepass"))
    spans = _span_cache.get(key)
    if spans is None:
        if len(_span_cache) > _MAX_CACHED:
            _span_cache.clear()
        spans = _span_cache[key] = (*secrets.spans(text), *pii.spans(text))
    return spans


def _occurrences(value: str, message: str) -> Iterator[tuple[int, int]]:
    if not value:
        return
    for match in re.finditer(re.escape(value[:_SHORTEST_PART]), message):
        start, end = match.span()
        while end - start < len(value) and message.startswith(value[end - start], end):
            end += 1
        yield start, end
