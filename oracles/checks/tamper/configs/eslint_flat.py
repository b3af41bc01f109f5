"""Converts the literals in a JavaScript eslint config to the shape of a JSON one.

The config is never run, so anything that it computes or imports is missed.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from oracles.checks.tamper.configs.readers import UnparsedError
from oracles.config.compare import items, table
from oracles.config.schema import Table

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_PRESET = r"""\b\w+\.(?:flatC|c)onfigs(?:\.\w+|\[["'][^"']+["']\])+"""


def read(text: str) -> Table:
    # Only an edit of such a config pays for this import.
    from ast_grep_py import SgRoot

    root = SgRoot(text.encode(errors="replace").decode(), "typescript").root()
    if root.find(kind="ERROR"):
        raise UnparsedError
    config: Table = {"rules": {}, "overrides": [], "ignorePatterns": [], "extends": []}
    for block in (table(_literal(node)) for node in root.find_all(kind="object")):
        config["ignorePatterns"] += items(block.get("ignores") or block.get("ignorePatterns"))
        config["extends"] += items(block.get("extends"))
        if "files" in block:
            config["overrides"].append(block | {"files": block["files"] or "some files"})
        else:
            config["rules"] |= table(block, "rules")
    for call in root.find_all(kind="call_expression", regex=r"^globalIgnores\("):
        config["ignorePatterns"] += items(_literal(call.find(kind="array")))
    for member in root.find_all(
        any=[{"kind": "member_expression"}, {"kind": "subscript_expression"}]
    ):
        parent = member.parent()
        is_outermost = not (parent and re.fullmatch(_PRESET, parent.text()))
        if is_outermost and re.fullmatch(_PRESET, member.text()):
            config["extends"].append(member.text().replace("'", '"'))
    return config


def _literal(node: SgNode | None) -> object:
    """Evaluate a literal. Return `None` for anything that would have to be computed."""
    if node is None:
        return None
    match node.kind():
        case "string" | "number" | "property_identifier":
            return node.text().strip("\"'")
        case "array":
            return [child for child in map(_literal, node.named_children()) if child is not None]
        case "object":
            pairs = (child for child in node.named_children() if child.kind() == "pair")
            return {str(_literal(p.field("key"))): _literal(p.field("value")) for p in pairs}
    return None
