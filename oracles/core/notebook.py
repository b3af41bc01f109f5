"""Extracts the code of a Jupyter notebook, and maps findings in it back to the notebook's JSON.

Their spans then refer to the file on disk, so the rest of the engine treats it as any other text.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise

from oracles.core.change import Source, replace_lone_surrogates
from oracles.core.finding import Finding
from oracles.core.span import LineIndex

SUFFIX = ".ipynb"

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\[\]:]')
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.")
_MAGIC = re.compile(r"^([ \t]*)[%!]", re.MULTILINE)


@dataclass(frozen=True)
class _Cell:
    number: int
    """From 1, counting cells of every kind."""
    code: str
    offsets: list[int]
    """The offset in the JSON of each character of the code, and then of the code's end."""


class Notebook:
    """A notebook that is not valid, or not in Python, has no code."""

    def __init__(self, source: Source) -> None:
        self._index = LineIndex(source.text)
        self._cells = {cell.number: cell for cell in _code_cells(source.text)}

    @cached_property
    def script(self) -> str:
        """All the code as one Python text, with IPython magics commented out."""
        return "".join(_MAGIC.sub(r"\1#", cell.code) + "\n" for cell in self._cells.values())

    def from_cell(self, number: int, finding: Finding) -> Finding:
        """Translate a finding's span from a cell to the file."""
        cell = self._cells.get(number)
        if cell is None:
            return finding
        index, span = LineIndex(cell.code), finding.span
        start = cell.offsets[min(index.offset(span.line, span.column), len(cell.code))]
        end = cell.offsets[min(index.offset(span.end_line, span.end_column), len(cell.code))]
        message = f"{finding.message} (cell {number}, line {span.line})"
        return replace(finding, span=self._index.span(start, end), message=message)

    def from_script(self, finding: Finding) -> Finding:
        """Translate a finding's span from `script` to the file."""
        cells, span = list(self._cells.values()), finding.span
        lines_above = [0, *accumulate(cell.code.count("\n") + 1 for cell in cells[:-1])]
        position = bisect_right(lines_above, span.line - 1) - 1
        shift = lines_above[position]
        span = replace(span, line=span.line - shift, end_line=span.end_line - shift)
        return self.from_cell(cells[position].number, replace(finding, span=span))


def _code_cells(text: str) -> Iterator[_Cell]:
    try:
        document = json.loads(text)
        metadata = document.get("metadata", {})
        language = metadata.get("language_info", {}).get("name")
        language = language or metadata.get("kernelspec", {}).get("language") or "python"
        cell_types = [cell["cell_type"] for cell in document["cells"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return
    if language != "python":
        return
    for number, literals in _source_literals(text).items():
        if cell_types[number - 1 : number] == ["code"]:
            offsets = []
            for literal in literals:
                characters = _CHARACTER.finditer(text, literal.start() + 1, literal.end() - 1)
                offsets += [character.start() for character in characters]
            code = "".join(replace_lone_surrogates(json.loads(literal[0])) for literal in literals)
            yield _Cell(number, code, [*offsets, literals[-1].end() - 1])


def _source_literals(text: str) -> dict[int, list[re.Match[str]]]:
    """Locate the strings of each cell's `source` in valid JSON. `json` gives no offsets."""
    literals: dict[int, list[re.Match[str]]] = {}
    keys: list[str] = []
    number = 0
    for token, following in pairwise(_TOKEN.finditer(text)):
        if token[0] in "{[":
            if keys == ['"cells"', ""]:
                number += 1
            keys.append("")
        elif token[0] in "}]":
            keys.pop()
        elif following[0] == ":":
            keys[-1] = token[0]
        elif token[0] != ":" and keys[:3] == ['"cells"', "", '"source"']:
            literals.setdefault(number, []).append(token)
    return literals
