"""Finds the string literals that are a whole argument of a query call."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from oracles.checks.sql import statements
from oracles.checks.syntax_tree import syntax_tree
from oracles.core import languages
from oracles.core.change import Source

if TYPE_CHECKING:
    from ast_grep_py import SgNode

GRAMMARS = {
    ".py": "python",
    **dict.fromkeys(languages.JAVASCRIPT, "javascript"),
    **dict.fromkeys(languages.TYPESCRIPT, "typescript"),
    ".tsx": "tsx",
    ".rs": "rust",
    ".go": "go",
}
_STRINGS = {
    "python": ("string", "concatenated_string"),
    **dict.fromkeys(("javascript", "typescript", "tsx"), ("string", "template_string")),
    "rust": ("string_literal", "raw_string_literal"),
    "go": ("interpreted_string_literal", "raw_string_literal"),
}
_ARGUMENT_LISTS = ("argument_list", "arguments", "token_tree")
_INTERPOLATIONS = ("interpolation", "template_substitution")

_CALLEE = re.compile(r"(\w+)!?(?:(?:::)?<[^()]*>)?\s*\Z")
_QUERY_CALL = re.compile(
    r"(must|named|batch_|simple_|sql_)?(exec|query|prepare|fetch(row|val|_|$))\w*|read_sql\w*"
    r"|(get|select)(context)?|run|all|each|any|one(ornone)?|many(ornone)?|none|raw(_sql)?|text"
    r"|runsql|unsafe",
    re.IGNORECASE,
)
_UPPER_CASE_SQL = re.compile(
    r"[\s(]*[A-Z]+\s.*?\b(FROM|FORM|INTO|SET|WHERE|VALUES|TABLE|INDEX|VIEW|TRIGGER|COLUMN|KEY|AS)\b"
    r"|\s*(SELECT|CREATE|ALTER|INSERT)\s.*[(*=]",
    re.DOTALL,
)
_LOWER_CASE_SQL = re.compile(
    r"\s*(select\s.*?\b(from|form|where)\b|insert\s+into\b|update\s+\S+\s+set\b|delete\s+from\b"
    r"|(create|alter|drop)\s+(unique\s+)?(table|index|view)\b|with\s+\w+\s+as\s*\()",
    re.DOTALL,
)
_PUNCTUATION = re.compile(r"[(*=,_;?$%]")
"""In lower case, this is all that tells a query from a sentence."""
_WORDS = (
    *("SELECT", "INSERT", "UPDATE", "DELETE", "CREATE", "ALTER", "DROP"),
    *(" FROM ", " INTO ", " SET ", " TABLE "),
    *("select", "insert into", "update ", "delete from", "create ", "alter ", "drop "),
)
_HINT = re.compile(
    r"SELECT|INSERT|UPDATE|DELETE|CREATE|ALTER|DROP| FROM | INTO | SET | TABLE "
    r"""|["'`\n][ \t(]*+(?:select|insert|update|delete|create|alter|drop)\s|["'`]with\s"""
)

_LITERAL = re.compile(r"""(\w*)#*("{3}|'{3}|["'`])(.*)\2#*""", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPED = {"n": "\r", "r": "\r", "t": " "}
"""A carriage return ends an SQL comment as a newline does, but starts no line of the file."""


def may_have_one(source: Source) -> bool:
    """Rule out most files without parsing them."""
    # A search for fixed words is many times quicker than the pattern.
    return any(word in source.text for word in _WORDS) and bool(_HINT.search(source.text))


def literals(source: Source) -> Iterator[tuple[int, str]]:
    """Yield the first line and the value of each literal query."""
    grammar = GRAMMARS[source.suffix]
    root = syntax_tree(source.text, grammar)
    for node in root.find_all(any=[{"kind": kind} for kind in _STRINGS[grammar]]):
        if not _HINT.search(node.text()) or not _is_query_argument(node, source.text):
            continue
        value = _value(node)
        if value and _is_sql(statements.for_the_server(value)):
            yield node.range().start.line + 1, value


def _is_query_argument(node: SgNode, text: str) -> bool:
    arguments = node.parent()
    if arguments and arguments.kind() == "call_expression":
        arguments = node  # It is a tagged template.
    elif arguments is None or arguments.kind() not in _ARGUMENT_LISTS:
        return False
    # A macro's arguments are mere tokens, among which a literal may be part of an expression.
    if any(side and side.kind() in ("+", ".") for side in (node.prev(), node.next())):
        return False
    start = arguments.range().start.index
    callee = _CALLEE.search(text[max(0, start - 200) : start])
    return bool(callee and _QUERY_CALL.fullmatch(callee[1]))


def _value(node: SgNode) -> str | None:
    """Return a literal's text, or `None` if part of it is only known at run time."""
    if node.kind() == "concatenated_string":
        return _joined([part for part in node.children() if part.kind() == "string"])
    literal = _LITERAL.fullmatch(node.text())
    if literal is None or any(child.kind() in _INTERPOLATIONS for child in node.children()):
        return None
    if node.kind() == "raw_string_literal" or "r" in literal[1].lower():
        return literal[3]
    return _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), literal[3])


def _joined(parts: list[SgNode]) -> str | None:
    text = ""
    for part in parts:
        if (value := _value(part)) is None:
            return None
        # Keep the lines in step with the file's, where a space shows that no word is cut.
        if text.endswith((" ", "\r")) or value.startswith(" "):
            line = part.range().start.line - parts[0].range().start.line
            text += "\n" * (line - text.count("\n"))
        text += value
    return text


def _is_sql(text: str) -> bool:
    if _UPPER_CASE_SQL.match(text):
        return statements.starts_like_sql(text)
    return bool(_LOWER_CASE_SQL.match(text) and _PUNCTUATION.search(text))
