"""JSON with comments and trailing commas."""

import re

STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
"""One that is never closed ends with its line, which keeps the time linear."""

_EXTRAS = (
    re.compile(rf"({STRING})|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"),
    re.compile(rf"({STRING})|,(?=\s*+[}}\]])"),
)
"""Comments, then trailing commas. Strings are matched so that they are stepped over."""


def as_json(text: str) -> str:
    """The text with spaces for what plain JSON lacks, so that no place in it moves."""
    for pattern in _EXTRAS:
        text = pattern.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)
    return text
