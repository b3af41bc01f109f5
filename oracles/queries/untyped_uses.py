"""Finds the uses of a member's name on values whose type the server does not know."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from oracles.checks.syntax_tree import syntax_tree
from oracles.core import languages
from oracles.core.span import Span
from oracles.queries import outline
from oracles.queries.query_context import Location, QueryClient, QueryContext

_MOST_TRIED = 300
_MEMBER_ACCESS = (
    (languages.PYTHON, "python", "attribute", "attribute"),
    (languages.SCRIPTS, "tsx", "member_expression", "property"),
)
"""For each language with untyped values: suffixes, grammar, the node of `a.b`, the field of `b`."""


def find(
    location: Location, known: Sequence[Location], mentioning: Sequence[Path], client: QueryClient
) -> list[Location]:
    """List the places, apart from the `known` ones, that may use the member at `location`."""
    lookup = client.lookup
    name = lookup.word_at(location)
    row = next((row for row in _MEMBER_ACCESS if location.file.suffix in row[0]), None)
    if not (name and row and _is_member(location, client)):
        return []
    suffixes, *syntax = row
    files = [file for file in mentioning if file.suffix in suffixes]
    starts = {(place.file, place.span.line, place.span.column) for place in known}
    others = (
        place
        for file in files
        for place in _accesses(name, file, syntax, lookup)
        if (file, place.span.line, place.span.column) not in starts
    )
    found = [place for place in islice(others, _MOST_TRIED) if not client.definitions(place)]
    if next(others, None):
        lookup.doubts[f"only {_MOST_TRIED} other uses of the name were looked at"] = None
    return found


def _is_member(location: Location, client: QueryClient) -> bool:
    origin = next(iter(client.definitions(location)), location)
    line = client.lookup.line_at(origin)
    # A server may place an attribute at its name, or at the `self` before it.
    if "." in line[max(0, origin.span.column - 2) : origin.span.end_column - 1]:
        return True
    symbols = outline.of(origin.file, client) if client.offers("documentSymbol") else []
    members = (symbol for symbol in symbols if len(symbol.names) > 1 and not symbol.is_local)
    return any(member.location.contains(origin) for member in members)


def _accesses(name: str, file: Path, syntax: list[str], lookup: QueryContext) -> Iterator[Location]:
    grammar, kind, field = syntax
    for access in syntax_tree(lookup.text(file), grammar).find_all(kind=kind):
        if (member := access.field(field)) and member.text() == name:
            start = member.range().start
            yield Location(file, Span.at(start.line + 1, start.column + 1))
