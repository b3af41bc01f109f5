"""Reads SQL as its database would get it: without what a driver or a client takes out first."""

import difflib
import re
from collections.abc import Iterator, Sequence

from oracles.checks.sql.parsers import PARSERS, Error
from oracles.core.change import replace_lone_surrogates

_VERBS = (
    *("SELECT", "INSERT", "UPDATE", "DELETE", "WITH", "CREATE", "ALTER", "DROP", "TRUNCATE"),
    *("REPLACE", "MERGE", "GRANT", "REVOKE"),
)
_OTHER_STARTS = (
    *("BEGIN", "START", "SET", "PRAGMA", "DO", "COMMENT", "COPY", "CALL", "LOCK", "REFRESH"),
    *("EXPLAIN", "ANALYZE", "VACUUM"),
)

_QUOTED = r"""
    \b[eE]'(?:[^'\\]|\\.)*+' | '[^']*+' | "[^"]*+" | `[^`]*+`
    | (?P<tag>\$(?:[A-Za-z_]\w*)?\$).*?(?P=tag)
"""
_NOT_FOR_THE_SERVER = re.compile(
    rf"""
    {_QUOTED}
    | (?P<separator>
        --[ ]*(?:name:|:name|migrate:|\+goose|\+migrate|changeset|;;|>[ ]statement-)[^\n]*
        | (?<=\bstdin);.*?(?:^\\\.|\Z)  # the data of a COPY
        | \\[a-z!][^\n]* | ^\.[a-z][^\n]*  # commands of psql and sqlite3
    )
    | (?P<comment> --[^\n\r]* | /\*(?:/\*.*?\*/|.)*?\*/ )
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_TEMPLATE = re.compile(
    rf"{_QUOTED} | (?P<tag_start> \{{ | <% | \$[(<\[/] | %[ILdv]\b | @\w+@ | \$\d+[:~^\#](?!:) )",
    re.VERBOSE | re.DOTALL,
)
_NAMED = r"""
    %s | %\(\w+\)s | (?<![\w@<])[@$]\w+ | (?<![\w:\]]):(?:\w+(?:\.\w+)*|'\w+'|"\w+")
    | \bsqlc\.\w+\([^()]*\)
"""
_FILLERS = ("x", "'1'", "1")
"""A driver may put a name, a string or a number in the place of a placeholder."""


def starts_like_sql(text: str, verbs: Sequence[str] = _VERBS) -> bool:
    """Return whether the first word is one of `verbs`, or a misspelling of one."""
    first = re.match(r"[\s;(]*([A-Za-z]+)\b", text)
    return bool(first and difflib.get_close_matches(first[1].upper(), verbs, n=1, cutoff=0.8))


def for_the_server(text: str) -> str:
    """Blank out comments and the commands of a client, keeping each line in its place."""

    def blanked(token: re.Match[str]) -> str:
        if not (token["separator"] or token["comment"]):
            return token[0]
        return (";" if token["separator"] else " ") + "\n" * token[0].count("\n")

    return _NOT_FOR_THE_SERVER.sub(blanked, replace_lone_surrogates(text).replace("\0", " "))


def error_in(text: str, dialects: Sequence[str]) -> Error | None:
    """Return an error if every dialect refuses every reading of a text that is plain SQL."""
    text = for_the_server(text)
    if not starts_like_sql(text, _VERBS + _OTHER_STARTS):
        return None
    if any(token["tag_start"] for token in _TEMPLATE.finditer(text)):
        return None
    errors = []
    for reading in _readings(text):
        for dialect in dialects:
            if (error := PARSERS[dialect](reading)) is None:
                return None
            errors.append(error)
    # The reading that got furthest stopped at the mistake, and not at a placeholder.
    return max(errors)


def _readings(text: str) -> Iterator[str]:
    yield text
    seen = {text}
    # `?` is also an operator of PostgreSQL.
    for placeholder in (_NAMED, rf"{_NAMED} | \?\??\w*"):
        for filler in _FILLERS:
            reading = _filled(text, placeholder, filler)
            if reading not in seen:
                seen.add(reading)
                yield reading


def _filled(text: str, placeholder: str, filler: str) -> str:
    def fill(token: re.Match[str]) -> str:
        if token["list"]:
            return f"{token['list']}({filler})"
        if token["value"]:
            return filler
        return "%" if token[0] == "%%" else token[0]

    pattern = rf"{_QUOTED} | %% | (?P<list>\b(?i:in|values)\s+)?(?P<value>{placeholder})"
    return re.sub(pattern, fill, text, flags=re.VERBOSE | re.DOTALL)
