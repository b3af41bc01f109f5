"""Asks PostgreSQL's and SQLite's own parsers for the first syntax error in a text."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

POSTGRESQL, SQLITE = "PostgreSQL", "SQLite"

_SQLITE_SYNTAX = re.compile(r"syntax error$|^incomplete input|^unrecognized token")
_NO_TABLE = re.compile(r"no such table: (?:main\.)?(\w+)")
_NEAR = re.compile(r'(?:near|token:) "(.*)"', re.DOTALL)
_LONG_QUOTE = re.compile(r'(?: at or near|^near|:) "(?![\w(),;.*=<>`]{1,30}").*":? ?', re.DOTALL)
_EXPLAIN = re.compile(r"\s*explain\b", re.IGNORECASE)
_MOST_TRIES = 100


@dataclass(frozen=True, order=True)
class Error:
    line: int
    column: int
    message: str

    @classmethod
    def at(cls, text: str, offset: int, message: str) -> "Error":
        before = text[: min(offset, len(text.rstrip()))]
        # A parser may quote a value, or all the rest of the file.
        message = _LONG_QUOTE.sub("", message)
        return cls(before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1, message)


def _postgresql(text: str) -> Error | None:
    # This takes a tenth of a second, so only a project with such SQL pays for it.
    import postgast

    try:
        postgast.split(text, method="parser")
    except postgast.PgQueryError as error:
        return Error.at(text, max(0, error.cursorpos - 1), error.message)
    return None


def _sqlite(text: str) -> Error | None:
    with closing(sqlite3.connect(":memory:")) as database:
        database.set_authorizer(_deny_pragmas)
        for start, statement in _statements(text):
            if message := _refusal(database, statement):
                return Error.at(text, start + _offset(database, statement, message), message)
    return None


def _deny_pragmas(action: int, *_: str | None) -> int:
    # A pragma takes effect as it is compiled, and some affect the whole process.
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_PRAGMA else sqlite3.SQLITE_OK


def _statements(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    for end in re.finditer(r"'[^']*'|(;)", text):
        if end[1] and sqlite3.complete_statement(text[start : end.end()]):
            yield start, text[start : end.end()]
            start = end.end()
    yield start, text[start:]


def _refusal(database: sqlite3.Connection, statement: str) -> str | None:
    """Compile a statement without running it, and return SQLite's complaint about its syntax."""
    if not statement.strip().strip(";"):
        return None
    try:
        database.execute(statement if _EXPLAIN.match(statement) else f"EXPLAIN {statement}")
    except sqlite3.Error as error:
        if _SQLITE_SYNTAX.search(str(error)):
            return str(error)
        # In a trigger or an ALTER TABLE, SQLite reads no further than a table that it lacks.
        if (table := _NO_TABLE.fullmatch(str(error))) and _create(database, table[1]):
            return _refusal(database, statement)
    return None


def _create(database: sqlite3.Connection, table: str) -> bool:
    try:
        database.execute(f'CREATE TABLE "{table}" (placeholder)')
    except sqlite3.Error:
        return False
    return True


def _offset(database: sqlite3.Connection, statement: str, message: str) -> int:
    """Find the token that a message names, since Python does not pass on its position."""
    if near := _NEAR.search(message):
        for token in islice(re.finditer(re.escape(near[1]), statement), _MOST_TRIES):
            if _refusal(database, statement[: token.end()]) == message:
                return token.start()
    return len(statement)


PARSERS: dict[str, Callable[[str], Error | None]] = {POSTGRESQL: _postgresql, SQLITE: _sqlite}
