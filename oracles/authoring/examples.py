"""Cut the code around a change out of a file, so that it still parses on its own."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ast_grep_py import SgNode

from oracles.checks.syntax_tree import syntax_tree
from oracles.core import diff
from oracles.core.change import Source

# The grammars agree on these words far more than on the whole names of their nodes.
_FUNCTION = re.compile(r"function|method|constructor|^func_")
_CONTAINER = re.compile(r"class|impl|trait|mod|namespace|interface|object|struct_|enum|record")
_ATTACHED = frozenset({"attribute_item", "decorator"})
"""Siblings of a function that belong to it."""
_WORD = re.compile(r"\w")


@dataclass(frozen=True)
class Excerpt:
    before: str
    after: str
    """Empty if the change deleted it."""
    is_function: bool


@dataclass(frozen=True)
class _Unit:
    """A function, or a statement outside any function. Lines count from 0."""

    lines: range
    shell: frozenset[int]
    """The lines that open and close the classes and modules around it."""
    node: SgNode


@dataclass(frozen=True)
class _Side:
    lines: Sequence[str]
    units: list[_Unit]
    unchanged: dict[int, int]
    """Maps each unchanged line to its index on the other side."""

    def units_at(self, lines: Iterable[int]) -> list[_Unit]:
        wanted = {line for line in lines if self.lines[line].strip()}
        return [unit for unit in self.units if not wanted.isdisjoint(unit.lines)]

    def counterparts(self, units: Iterable[_Unit]) -> list[int]:
        """Map `units` to lines of the other side. Skip lone braces, which diffs mismatch."""
        lines = (line for unit in units for line in unit.lines if line in self.unchanged)
        return [self.unchanged[line] for line in lines if _WORD.search(self.lines[line])]

    def text(self, units: Iterable[_Unit]) -> str:
        kept = sorted({line for unit in units for line in (*unit.lines, *unit.shell)})
        return textwrap.dedent("".join(f"{self.lines[line].rstrip()}\n" for line in kept))


def excerpts(before: Source, after: Source | None, language: str) -> list[Excerpt]:
    """Return an excerpt for each part of `before` that the change touched."""
    lines = after.lines if after else []
    forward = diff.unchanged(before.lines, lines)
    old = _side(before.lines, language, forward)
    new = _side(lines, language, {new_line: old_line for old_line, new_line in forward.items()})
    hunks = diff.hunks(old.lines, new.lines)
    found = list(_changed(old, new, hunks)) or _neighbours(old, new, hunks)
    return [excerpt for excerpt in found if excerpt.before and excerpt.before != excerpt.after]


def _changed(old: _Side, new: _Side, hunks: list[diff.Hunk]) -> Iterator[Excerpt]:
    removed = [line for hunk in hunks for line in hunk.old]
    # Added lines have no position in the old text, but the rest of their function does.
    grown = new.counterparts(new.units_at(line for hunk in hunks for line in hunk.new))
    for unit in old.units_at(removed + grown):
        rewritten = (line for hunk in hunks if _overlap(hunk.old, unit.lines) for line in hunk.new)
        successors = new.units_at(old.counterparts([unit]) or rewritten)
        yield Excerpt(old.text([unit]), new.text(successors), _has_function(unit.node))


def _neighbours(old: _Side, new: _Side, hunks: list[diff.Hunk]) -> Iterator[Excerpt]:
    """Use the neighbours of added statements, since only they show what was missing."""
    for hunk in hunks:
        above = sum(unit.lines.start < hunk.old.start for unit in old.units)
        around = old.units[max(0, above - 1) : above + 1]
        successors = new.units_at([*hunk.new, *old.counterparts(around)])
        yield Excerpt(old.text(around), new.text(successors), is_function=False)


def _side(lines: Sequence[str], language: str, unchanged: dict[int, int]) -> _Side:
    root = syntax_tree("\n".join(lines), language)
    return _Side(lines, list(_units(root, frozenset())), unchanged)


def _units(body: SgNode, shell: frozenset[int]) -> Iterator[_Unit]:
    start = None
    for node in _members(body):
        lines = _lines(node)
        start = lines.start if start is None else start
        if node.kind() in _ATTACHED:
            continue
        if inner := _body(node):
            members = _members(inner)
            inside = range(_lines(members[0]).start, _lines(members[-1]).stop)
            yield from _units(inner, shell | (set(range(start, lines.stop)) - set(inside)))
        else:
            yield _Unit(range(start, lines.stop), shell, node)
        start = None


def _body(node: SgNode) -> SgNode | None:
    """Return the body of a class or module, if it has functions on lines of their own."""
    # A decorator or an `export` holds its class in one of these fields.
    inner = node.field("definition") or node.field("declaration") or node
    body = inner.field("body") if _CONTAINER.search(inner.kind()) else None
    members = _members(body) if body else []
    if body is None or not members or not _has_function(body):
        return None
    braces = [_lines(child) for child in body.children() if child.kind() in ("{", "}")]
    edges = [range(_lines(inner).start, _lines(inner).start + 1), *braces]
    outermost = (_lines(members[0]), _lines(members[-1]))
    return None if any(_overlap(edge, lines) for edge in edges for lines in outermost) else body


def _members(body: SgNode) -> list[SgNode]:
    return [node for node in body.children() if node.is_named() and "comment" not in node.kind()]


def _has_function(node: SgNode) -> bool:
    pending = [node]
    while pending:
        node = pending.pop()
        if node.is_named() and _FUNCTION.search(node.kind()):
            return True
        pending += node.children()
    return False


def _lines(node: SgNode) -> range:
    start, end = node.range().start, node.range().end
    # Some grammars give a node the line break that follows it.
    return range(start.line, max(start.line + 1, end.line + bool(end.column)))


def _overlap(one: range, other: range) -> bool:
    return max(one.start, other.start) < min(one.stop, other.stop)
