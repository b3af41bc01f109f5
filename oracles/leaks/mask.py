"""Keeps the value of a secret or of personal data out of anything that we say."""

import re

from oracles.leaks import personal, secrets

MASK = "[masked]"

_SHORTEST_PART = 12
"""A tool may quote a value cut short. From this length on, its start is masked as well."""


def mask(message: str, quoting: str = "") -> str:
    """`message` without any sensitive value.

    `quoting` is the text that it speaks of. A password is known as one only by the name next to
    it, which a message that quotes the value may leave out.
    """
    hidden = _spans(message)
    for start, end in _spans(quoting):
        for value in quoting[start:end].split("\n"):
            hidden += _occurrences(value.strip(), message)

    parts = []
    shown_from = 0
    for start, end in sorted(hidden):
        if start >= shown_from:
            parts += [message[shown_from:start], MASK]
        shown_from = max(shown_from, end)
    return "".join([*parts, message[shown_from:]])


def _spans(text: str) -> list[tuple[int, int]]:
    return [*secrets.spans(text), *personal.spans(text)] if text else []


def _occurrences(value: str, message: str) -> list[tuple[int, int]]:
    found = []
    for match in re.finditer(re.escape(value[:_SHORTEST_PART]), message) if value else ():
        rest = zip(message[match.start() :], value, strict=False)
        differing = (index for index, (shown, wanted) in enumerate(rest) if shown != wanted)
        found.append(
            (match.start(), min(match.start() + next(differing, len(value)), len(message)))
        )
    return found
