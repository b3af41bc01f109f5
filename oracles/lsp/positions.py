"""Converts between our positions (characters from 1) and the protocol's (UTF-16 units from 0)."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from oracles.core.span import Span, column_in_characters


def path_of(uri: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(urlsplit(uri).path)))


def position(lines: Sequence[str], line: int, column: int) -> dict[str, int]:
    lead = lines[line - 1][: column - 1]
    return {"line": line - 1, "character": len(lead.encode("utf-16-le")) // 2}


def span(lines: Sequence[str], span: Mapping[str, Mapping[str, int]]) -> Span:
    def point(edge: Mapping[str, int]) -> tuple[int, int]:
        line = min(edge["line"] + 1, len(lines))
        return line, column_in_characters(lines, line, edge["character"] + 1, "utf-16-le")

    return Span(*point(span["start"]), *point(span["end"]))
