"""Separates PHP from the page around it, which ast-grep's grammar cannot read."""

import re

_MARKUP = r".*?(?:<\?(?:php\b|=|(?=\s))|\Z)"
_TOKEN = re.compile(
    rf"""
    (?P<markup> \A{_MARKUP} | \?>{_MARKUP} )
    | '(?:[^'\\]|\\.)*+' | "(?:[^"\\]|\\.)*+"
    | /\*.*?(?:\*/|\Z)
    | (?P<comment> (?://|\#(?!\[)) (?:(?!\?>)[^\n])*+ )
    | <<<[ ]*['"]?(?P<label>\w+) .*? (?:\n[ \t]*(?P=label)\b|\Z)
    """,
    re.DOTALL | re.VERBOSE | re.IGNORECASE,
)


def without_markup(text: str) -> str:
    """Blank out everything outside the PHP tags, keeping the code in its place."""
    return _TOKEN.sub(_blanked, text)


def _blanked(token: re.Match[str]) -> str:
    if not (token["markup"] or token["comment"]):
        return token[0]
    blank = re.sub(r"[^\n]", " ", token[0])
    # A closing tag also ends a statement.
    return ";" + blank[1:] if token[0].startswith("?>") else blank
