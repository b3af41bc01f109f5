"""Renders answers. Text is masked before it is cut, since half a secret is not recognised."""

from collections.abc import Sequence
from pathlib import Path

from oracles.core.phrases import shortened
from oracles.leaks.mask import mask, mask_message
from oracles.queries.outline import Symbol
from oracles.queries.query_context import Location, QueryContext
from oracles.report.lines import one_line, printable_path

_WIDTH = 140
_LEAD = 40
_PROSE_WIDTH = 400
_BY_NAME = "[by name only]"


def location_line(location: Location, lookup: QueryContext, label: str = "") -> str:
    path, span, text = lookup.path(location.file), location.span, lookup.text(location.file)
    line = lookup.line_at(location)
    shown = mask(line, text)
    if shown == line and len(line) > _WIDTH and line[: max(0, span.column - _LEAD)].strip():
        shown = "…" + line[span.column - _LEAD :]
    where = f"{printable_path(path)}:{span.line}:{span.column}"
    parts = [where, one_line(mask(label, text)), shortened(one_line(shown), _WIDTH)]
    return " ".join(filter(None, parts))


def locations(
    found: Sequence[Location], limit: int, lookup: QueryContext, by_name: Sequence[Location] = ()
) -> list[str]:
    labelled = [(place, "") for place in found] + [(place, _BY_NAME) for place in by_name]
    lines = [location_line(place, lookup, label) for place, label in labelled[:limit]]
    return lines + _truncation_note(len(labelled), limit)


def symbols(found: Sequence[Symbol], limit: int, lookup: QueryContext) -> list[str]:
    lines = []
    for symbol in found[:limit]:
        lines.append(location_line(symbol.location, lookup, f"[{'.'.join(symbol.names)}]"))
    return lines + _truncation_note(len(found), limit)


def prose(markdown: str, quoted: Sequence[Path], limit: int, lookup: QueryContext) -> list[str]:
    for file in quoted:
        markdown = mask_message(markdown, lookup.text(file))
    lines = []
    for line in markdown.split("\n"):
        if line.strip(" \t\r-") and not line.lstrip().startswith("```"):
            indent = " " * (len(line) - len(line.lstrip()))
            lines.append(indent + shortened(one_line(line), _PROSE_WIDTH))
    return lines[:limit] + _truncation_note(len(lines), limit)


def _truncation_note(count: int, limit: int) -> list[str]:
    return [f"… and {count - limit} more; raise the limit to see them"] if count > limit else []
