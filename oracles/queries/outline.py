"""Lists the symbols of one file, named the same way whichever server reports them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from oracles.core.span import Span
from oracles.lsp import positions
from oracles.queries.query_context import Location, QueryClient

# Values of the protocol's SymbolKind.
_CALLABLE = {6, 9, 12}
_MAYBE_IMPORTED = {2, 13, 14}

_WORD = re.compile(r"[\w$-]+")
_PARAMETERS = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|(?<=\w)\([^()]*\)")
_RUST_IMPL = re.compile(r"impl\b(.* for )?")


@dataclass(frozen=True)
class Symbol:
    names: tuple[str, ...]
    """The names of its containers, then its own."""
    location: Location
    is_local: bool = False
    is_heading: bool = False
    """It only groups others, as Rust's `impl` does, and defines no name."""
    may_be_imported: bool = False


def parts(name: str) -> tuple[str, ...]:
    """Split `Cart.total`, `Cart::total` or Go's `(*Cart[T]).total` into `Cart` and `total`."""
    while (shorter := _PARAMETERS.sub("", name)) != name:
        name = shorter
    return tuple(_WORD.findall(name))


def whole_word(word: str) -> str:
    return rf"(?<![\w$]){re.escape(word)}(?![\w$])"


def of(file: Path, client: QueryClient) -> list[Symbol]:
    rows = client.about(file, "documentSymbol") or []
    found = _walk(rows, file, client.lookup.lines(file), (), is_local=False)
    return sorted(found, key=lambda symbol: symbol.location)


def _walk(
    rows: list[dict[str, Any]], file: Path, lines: list[str], outer: tuple[str, ...], is_local: bool
) -> Iterator[Symbol]:
    for row in rows:
        heading = _RUST_IMPL.match(row["name"]) if file.suffix == ".rs" else None
        name_parts = parts(row["name"][heading.end() :])[-1:] if heading else parts(row["name"])
        names = (*outer, *parts(row.get("containerName") or ""), *(name_parts or [row["name"]]))
        span = positions.span(lines, row.get("selectionRange") or row["location"]["range"])
        location = Location(file, _narrow(span, names[-1], lines))
        yield Symbol(names, location, is_local, bool(heading), row["kind"] in _MAYBE_IMPORTED)
        inner = is_local or row["kind"] in _CALLABLE
        yield from _walk(row.get("children") or [], file, lines, names, inner)


def _narrow(span: Span, word: str, lines: list[str]) -> Span:
    """Narrow `span` to the name, since some servers give the whole declaration."""
    pattern = re.compile(whole_word(word))
    for number in range(span.line, span.end_line + 1):
        start = span.column - 1 if number == span.line else 0
        if match := pattern.search(lines[number - 1], start):
            return Span(number, match.start() + 1, number, match.end() + 1)
    return span
