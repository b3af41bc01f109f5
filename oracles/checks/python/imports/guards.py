"""Recognises the code that expects an import to fail, or that runs only on some machines."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING

from oracles.checks.python.imports.unresolved import Unresolved
from oracles.checks.syntax_tree import syntax_tree

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_ERRORS = r"\b(ImportError|ModuleNotFoundError|AttributeError|(Base)?Exception)\b"
_HANDLER = re.compile(rf"except\s*:|[^:]*{_ERRORS}")
_ABOUT_THE_MACHINE = re.compile(
    r"platform|os\.name|version|TYPE_CHECKING|hasattr|getattr|find_spec|\bha(s|ve)_|available"
    r"|win(dows|32)|linux|darwin|macos|posix|\bpy(py|\d)|installed|skip",
    re.IGNORECASE,
)
_LEAVES = re.compile(r"\b(raise|return|exit|skip)\b")
_CONDITIONS = {
    **dict.fromkeys(("if_statement", "elif_clause"), "condition"),
    "match_statement": "subject",
    "boolean_operator": "left",
}
_IMPORTS = ("import_statement", "import_from_statement")


def unguarded(found: list[Unresolved], texts: Mapping[str, str]) -> list[Unresolved]:
    """Keep what would fail wherever the code runs."""
    tree_of = cache(lambda path: syntax_tree(texts[path], "python"))
    return [item for item in found if not _is_guarded(item, tree_of(item.path))]


def _is_guarded(item: Unresolved, root: SgNode) -> bool:
    nodes = _nodes_at(root, (item.span.line - 1, item.span.column - 1))
    is_import = any(node.kind() in _IMPORTS for node in nodes)
    if re.search(rf"""importorskip\(\s*["']{item.package}\b""", root.text()):
        return True
    return any(_guards(node, is_import) or _follows_an_exit(node) for node in nodes)


def _nodes_at(root: SgNode, position: tuple[int, int]) -> list[SgNode]:
    """List the nodes that contain a position, from the outside in."""
    nodes = [root]
    while inner := [child for child in nodes[-1].children() if _contains(child, position)]:
        nodes.append(inner[0])
    return nodes


def _contains(node: SgNode, position: tuple[int, int]) -> bool:
    start, end = node.range().start, node.range().end
    return (start.line, start.column) <= position < (end.line, end.column)


def _guards(node: SgNode, is_import: bool) -> bool:
    kind, children = node.kind(), node.children()
    if kind == "try_statement":
        handlers = (child for child in children if child.kind() == "except_clause")
        return any(_HANDLER.match(handler.text()) for handler in handlers)
    if kind == "with_statement":
        return bool(re.search(_ERRORS, node.text().partition(":\n")[0]))
    if kind == "decorated_definition":
        return any("skip" in child.text() for child in children if child.kind() == "decorator")
    if kind == "conditional_expression":
        return bool(_ABOUT_THE_MACHINE.search(node.text()))
    if kind in _CONDITIONS and (condition := node.field(_CONDITIONS[kind])):
        # Whatever an import's condition is called, it is there to keep the import from running.
        is_optional = is_import and "__main__" not in condition.text()
        return is_optional or bool(_ABOUT_THE_MACHINE.search(condition.text()))
    return False


def _follows_an_exit(node: SgNode) -> bool:
    """Return whether an earlier statement leaves the block on other machines."""
    for earlier in node.prev_all():
        if earlier.kind() == "assert_statement" and "platform" in earlier.text():
            return True
        is_check = earlier.kind() == "if_statement" and _guards(earlier, is_import=False)
        if is_check and _LEAVES.search(earlier.text()):
            return True
    return False
