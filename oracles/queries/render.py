"""Answers in a few lines. Text is masked before it is cut: half a secret is not known as one."""

from collections.abc import Sequence
from pathlib import Path

from oracles.leaks.mask import mask, mask_message
from oracles.queries.outline import Symbol
from oracles.queries.query_context import Location, QueryContext
from oracles.report.lines import one_line

_WIDTH = 140
_LEAD = 40
_PROSE_WIDTH = 400


def spot_line(spot: Location, inquiry: QueryContext, label: str = "") -> str:
    path, place, text = inquiry.path(spot.file), spot.span, inquiry.context.files.text(spot.file)
    line = "".join(inquiry.context.files.lines(spot.file)[place.line - 1 : place.line])
    shown = mask(line, text)
    if shown == line and len(line) > _WIDTH and line[: max(0, place.column - _LEAD)].strip():
        shown = "…" + line[place.column - _LEAD :]
    where = f"{path if path.isprintable() else ascii(path)}:{place.line}:{place.column}"
    return " ".join(
        filter(None, [where, one_line(mask(label, text)), _cut(one_line(shown), _WIDTH)])
    )


def spots(found: Sequence[Location], limit: int, inquiry: QueryContext) -> list[str]:
    lines = [spot_line(spot, inquiry) for spot in found[:limit]]
    return lines + _rest(len(found), limit)


def symbols(found: Sequence[Symbol], limit: int, inquiry: QueryContext) -> list[str]:
    lines = [spot_line(each.spot, inquiry, f"[{'.'.join(each.names)}]") for each in found[:limit]]
    return lines + _rest(len(found), limit)


def prose(markdown: str, about: Sequence[Path], limit: int, inquiry: QueryContext) -> list[str]:
    for file in about:
        markdown = mask_message(markdown, inquiry.context.files.text(file))
    lines = [
        " " * (len(line) - len(line.lstrip())) + _cut(one_line(line), _PROSE_WIDTH)
        for line in markdown.split("\n")
        if line.strip(" \t\r-") and not line.lstrip().startswith("```")
    ]
    return lines[:limit] + _rest(len(lines), limit)


def _rest(count: int, limit: int) -> list[str]:
    return [f"… and {count - limit} more; raise the limit to see them"] if count > limit else []


def _cut(line: str, width: int) -> str:
    return line if len(line) <= width else f"{line[:width]}…"
