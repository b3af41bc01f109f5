"""The code of a Jupyter notebook, and the way back from it to the notebook's own JSON.

Findings are placed in the file as it is on disk, like all others, so newness and every report
format treat a notebook as any text.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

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
    """Where each character of the code stands in the JSON, and then where the code ends."""


class Notebook:
    """A notebook that is not valid, or not in Python, has no code."""

    def __init__(self, source: Source) -> None:
        self._index = LineIndex(source.text)
        self._cells = {cell.number: cell for cell in _code_cells(source.text)}

    @cached_property
    def script(self) -> str:
        """All the code as one Python text, with IPython's own commands made comments."""
        return "".join(_MAGIC.sub(r"\1#", cell.code) + "\n" for cell in self._cells.values())

    def from_cell(self, number: int, finding: Finding) -> Finding:
        """Moves a finding from its place in a cell to its place in the file."""
        cell = self._cells.get(number)
        if cell is None:
            return finding
        index, place = LineIndex(cell.code), finding.span
        start, end = (
            cell.offsets[min(index.offset(line, column), len(cell.code))]
            for line, column in ((place.line, place.column), (place.end_line, place.end_column))
        )
        message = f"{finding.message} (cell {number}, line {place.line})"
        return replace(finding, span=self._index.span(start, end), message=message)

    def from_script(self, finding: Finding) -> Finding:
        """Moves a finding from its place in `script` to its place in the file."""
        cells = list(self._cells.values())
        lines_above = [0]
        for cell in cells[:-1]:
            lines_above.append(lines_above[-1] + cell.code.count("\n") + 1)
        place = finding.span
        position = bisect_right(lines_above, place.line - 1) - 1
        shift = lines_above[position]
        place = replace(place, line=place.line - shift, end_line=place.end_line - shift)
        return self.from_cell(cells[position].number, replace(finding, span=place))


def _code_cells(text: str) -> Iterator[_Cell]:
    try:
        document = json.loads(text)
        metadata = document.get("metadata", {})
        language = metadata.get("language_info", {}).get("name")
        language = language or metadata.get("kernelspec", {}).get("language") or "python"
        kinds = [cell["cell_type"] for cell in document["cells"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return
    if language != "python":
        return
    for number, literals in _source_literals(text).items():
        if kinds[number - 1 : number] == ["code"]:
            offsets = [
                character.start()
                for literal in literals
                for character in _CHARACTER.finditer(text, literal.start() + 1, literal.end() - 1)
            ]
            code = "".join(replace_lone_surrogates(json.loads(literal[0])) for literal in literals)
            yield _Cell(number, code, [*offsets, literals[-1].end() - 1])


def _source_literals(text: str) -> dict[int, list[re.Match[str]]]:
    """The strings under `cells[n].source` in valid JSON, by cell number. `json` tells no places."""
    literals: dict[int, list[re.Match[str]]] = {}
    keys: list[str] = []
    number = 0
    for token, following in pairwise(_TOKEN.finditer(text)):
        if token[0] in "{[":
            number += keys == ['"cells"', ""]
            keys.append("")
        elif token[0] in "}]":
            keys.pop()
        elif following[0] == ":":
            keys[-1] = token[0]
        elif token[0] != ":" and keys[:3] == ['"cells"', "", '"source"']:
            literals.setdefault(number, []).append(token)
    return literals
