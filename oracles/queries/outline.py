"""The symbols of one file, under the same kind of name whichever server lists them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from oracles.core.span import Span
from oracles.lsp import positions
from oracles.queries.query_context import Location, ServerQuery

# The protocol's numbers for these.
_CALLABLE = {6, 9, 12}
_MAYBE_IMPORTED = {2, 13, 14}

_WORD = re.compile(r"[\w$-]+")
_PARAMETERS = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|(?<=\w)\([^()]*\)")
_RUST_IMPL = re.compile(r"impl\b(.* for )?")


@dataclass(frozen=True)
class Symbol:
    names: tuple[str, ...]
    """Those of its containers, and then its own."""
    spot: Location
    is_local: bool = False
    is_heading: bool = False
    """It only groups others, as Rust's `impl` does, and defines no name."""
    may_be_imported: bool = False


def parts(name: str) -> tuple[str, ...]:
    """`Cart` and `total`, from `Cart.total`, `Cart::total` or Go's `(*Cart[T]).total`."""
    while (shorter := _PARAMETERS.sub("", name)) != name:
        name = shorter
    return tuple(_WORD.findall(name))


def whole_word(word: str) -> str:
    return rf"(?<![\w$]){re.escape(word)}(?![\w$])"


def of(file: Path, consultation: ServerQuery) -> list[Symbol]:
    rows = consultation.about(file, "documentSymbol") or []
    found = _walk(rows, file, consultation.inquiry.context.files.lines(file), (), is_local=False)
    return sorted(found, key=lambda symbol: symbol.spot)


def _walk(
    rows: list[dict[str, Any]], file: Path, lines: list[str], above: tuple[str, ...], is_local: bool
) -> Iterator[Symbol]:
    for row in rows:
        heading = _RUST_IMPL.match(row["name"]) if file.suffix == ".rs" else None
        own = parts(row["name"][heading.end() :])[-1:] if heading else parts(row["name"])
        names = (*above, *parts(row.get("containerName") or ""), *(own or [row["name"]]))
        span = positions.span(lines, row.get("selectionRange") or row["location"]["range"])
        spot = Location(file, _narrowed(span, names[-1], lines))
        yield Symbol(names, spot, is_local, bool(heading), row["kind"] in _MAYBE_IMPORTED)
        inner = is_local or row["kind"] in _CALLABLE
        yield from _walk(row.get("children") or [], file, lines, names, inner)


def _narrowed(span: Span, word: str, lines: list[str]) -> Span:
    """The name within `span`: some servers give the whole declaration."""
    pattern = re.compile(whole_word(word))
    for number in range(span.line, span.end_line + 1):
        if match := pattern.search(
            lines[number - 1], span.column - 1 if number == span.line else 0
        ):
            return Span(number, match.start() + 1, number, match.end() + 1)
    return span
