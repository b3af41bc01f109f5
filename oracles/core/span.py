"""Positions and ranges in a text. Lines and columns count characters from 1."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Span:
    line: int
    column: int
    end_line: int
    end_column: int
    """One past the last character."""

    @classmethod
    def at(cls, line: int, column: int = 1) -> "Span":
        return cls(line, column, line, column)

    def excerpt(self, lines: Sequence[str]) -> str:
        """Return the text in the span, or the whole line if the span is empty."""
        flagged = list(lines[self.line - 1 : self.end_line])
        if flagged and (self.line, self.column) != (self.end_line, self.end_column):
            flagged[-1] = flagged[-1][: self.end_column - 1]
            flagged[0] = flagged[0][self.column - 1 :]
        return "\n".join(flagged)


def line_at(lines: Sequence[str], number: int) -> str:
    """Return a line by its number, or "" if the text has no such line."""
    return "".join(lines[number - 1 : number])


def column_in_characters(lines: Sequence[str], line: int, column: int, encoding: str) -> int:
    """Convert a column counted in units of `encoding`: bytes in Go, UTF-16 in JavaScript."""
    units = line_at(lines, line).encode(encoding)
    before = units[: max(0, column - 1) * len(" ".encode(encoding))]
    return len(before.decode(encoding, errors="ignore")) + 1


class LineIndex:
    """Converts between offsets in a text and its lines and columns."""

    def __init__(self, text: str) -> None:
        self._starts = [0, *(match.end() for match in re.finditer("\n", text))]

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def span(self, start: int, end: int) -> Span:
        return Span(*self.position(start), *self.position(end))

    def offset(self, line: int, column: int) -> int:
        return self._starts[min(line, len(self._starts)) - 1] + column - 1
