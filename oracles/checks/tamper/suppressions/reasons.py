"""Tells a reason from the other things that stand in a comment."""

import re

_NO_PROSE = (
    r"^#!.*|-\*-.*|\b(?:copyright|spdx-license)\b.*|<explanation>"
    r"|\bpragma:\s*no ?\w+|\b(?:fmt|isort|yapf|ruff|pylint|type|go|coding):\s*\S+"
    r"|\b(?:prettier-ignore|biome-ignore-end|(?:es|ox)lint-enable|(?:istanbul|c8|v8) ignore)\b.*"
    r"|\bshellcheck \w+=.*"
)
"""Headers, placeholders, and directives that silence nothing."""
_DOCUMENTATION = ("///", "//!", "/**")
"""It describes the item below, not what is silenced on it."""

_WORD = r"https?://\S+|#\d+|\b[A-Z]+-\d+\b|\b[^\W\d_]{3,}\b|[\u2e80-\ud7ff]"
"""A link or a ticket will do. In Chinese, Japanese or Korean, a character is taken for a word."""
_FILLER = frozenset(
    {"todo", "fixme", "xxx", "hack", "tbd", "wip", "fix", "later", "now", "temp", "temporary"}
    | {"ignore", "ignored", "skip", "skipped", "skipping", "disable", "disabled", "suppress"}
    | {"silence", "noqa", "lint", "linter", "error", "warning", "test", "reason", "why"}
    | {"explanation", "the", "this", "for", "here", "line", "needed", "because", "none"}
)


def within(text: str) -> str:
    """The reason in a string, or in what is left of a comment without its directives."""
    return _prose(text, fewest=1)


def above(comment: str) -> str:
    """The reason in a comment on the line above, where a lone word is more likely a heading."""
    return "" if comment.startswith(_DOCUMENTATION) else _prose(comment, fewest=2)


def _prose(text: str, fewest: int) -> str:
    text = re.sub(_NO_PROSE, " ", text, flags=re.IGNORECASE)
    words = [word for word in re.findall(_WORD, text) if word.lower() not in _FILLER]
    if len(words) < fewest and not any(re.search(r"[/\d]", word) for word in words):
        return ""
    bare = re.sub(r"(?<!\S)(?:[#*]+|//+|/\*+|\*/|<!--|-->)(?!\S)", " ", text)
    return " ".join(bare.split()).strip("/*-:;, ")
