"""Keeps the value of a secret or of personal data out of anything that we say."""

import re

import xxhash

from oracles.leaks import pii, secrets
from oracles.leaks.leak import merge_ranges
from oracles.leaks.secrets.entropy import looks_random
from oracles.leaks.secrets.placeholders import is_harmless

MASK = "[masked]"

_SHORTEST_PART = 12
"""A tool may quote a value cut short. From this length on, its start is masked as well."""

_LITERAL = re.compile(r'"([^\s"]{12,500})"')

_MOST_KNOWN = 10_000
_known_spans: dict[bytes, tuple[tuple[int, int], ...]] = {}


def mask(message: str, quoting: str = "") -> str:
    """`message` without any sensitive value.

    `quoting` is the text that it speaks of. A password is known as one only by the name next to
    it, which a message that quotes the value may leave out.
    """
    hidden = list(_spans(message))
    for value in {row for start, end in _spans(quoting) for row in quoting[start:end].split("\n")}:
        hidden += _occurrences(value.strip(), message)

    parts = []
    shown_from = 0
    for start, end in merge_ranges(hidden):
        parts += [message[shown_from:start], MASK]
        shown_from = end
    return "".join([*parts, message[shown_from:]])


def mask_message(message: str, quoting: str = "") -> str:
    """Also masks a quoted value that looks random: type checkers quote other files' literals."""

    def hidden(literal: re.Match[str]) -> str:
        return (
            f'"{MASK}"' if looks_random(literal[1]) and not is_harmless(literal[1]) else literal[0]
        )

    return _LITERAL.sub(hidden, mask(message, quoting))


def _spans(text: str) -> tuple[tuple[int, int], ...]:
    # A file's old findings come by again with every edit. The key is a hash, to keep no value.
    key = xxhash.xxh3_128_digest(text.encode(errors="surrogatepass"))
    spans = _known_spans.get(key)
    if spans is None:
        if len(_known_spans) > _MOST_KNOWN:
            _known_spans.clear()
        spans = _known_spans[key] = (*secrets.spans(text), *pii.spans(text))
    return spans


def _occurrences(value: str, message: str) -> list[tuple[int, int]]:
    found = []
    for match in re.finditer(re.escape(value[:_SHORTEST_PART]), message) if value else ():
        rest = zip(message[match.start() :], value, strict=False)
        differing = (index for index, (shown, wanted) in enumerate(rest) if shown != wanted)
        found.append(
            (match.start(), min(match.start() + next(differing, len(value)), len(message)))
        )
    return found
