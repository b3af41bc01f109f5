"""Reads and parses config files as they were on one side of a change."""

import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from oracles.checks.context import RunContext
from oracles.checks.syntax_tree import syntax_tree
from oracles.core import ini, jsonc, toml
from oracles.core.change import Source, text_of
from oracles.core.tables import Table, table

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class UnparsedError(Exception):
    """The config does not parse, so it cannot be compared. The syntax oracle reports that."""


@dataclass(frozen=True)
class Side:
    context: RunContext
    changed: Mapping[str, Source | None]

    def text(self, path: str) -> str | None:
        for known in (self.changed, self.context.overlay):
            if path in known:
                return text_of(known[path])
        file = self.context.root / path
        return self.context.files.text(file) if os.path.isfile(file) else None


Reader = Callable[[str], Table | None]
"""Parses a tool's settings from a text, or returns `None` if the text has none."""


def parsed(parse: Callable[[str], Any], text: str) -> Any:
    try:
        return parse(text)
    except (ValueError, RecursionError) as error:
        raise UnparsedError from error


def from_json(text: str) -> Table:
    return table(parsed(json.loads, jsonc.as_json(text).strip() or "{}"))


@lru_cache(maxsize=16)
def from_toml(text: str) -> Table:
    return table(parsed(toml.loads, text))


def section(read: Callable[[str], Table], *keys: str) -> Reader:
    """Make a reader for one section of a file that several tools share."""

    def reader(text: str) -> Table | None:
        parent = table(read(text), *keys[:-1]) if keys[-1] in text else {}
        return table(parent, keys[-1]) if keys[-1] in parent else None

    return reader


def in_pyproject(*names: str) -> dict[str, Reader]:
    def read(text: str) -> Table | None:
        for name in names:
            if (settings := section(from_toml, "tool", name)(text)) is not None:
                return settings
        return None

    return {"pyproject.toml": read}


def yaml_documents(text: str) -> list[Table]:
    """Parse every scalar as a string, since `severity: off` would otherwise be a boolean."""
    # Most edits need no YAML.
    from oracles.core import yaml_loader

    return list(map(table, parsed(yaml_loader.load_all, text)))


def from_yaml(text: str) -> Table:
    return next(iter(yaml_documents(text)), {})


def ini_sections(text: str) -> dict[str, dict[str, str]]:
    sections = ini.sections(text, strict=True)
    if sections is None:
        raise UnparsedError
    return sections


def from_ini(text: str) -> dict[str, Table]:
    """Parse an INI file into sections, with each value a boolean or a list."""
    from configparser import RawConfigParser

    return {
        name: {
            key: RawConfigParser.BOOLEAN_STATES.get(value.lower(), re.findall(r"[^,\s]+", value))
            for key, value in section.items()
        }
        for name, section in ini_sections(text).items()
    }


def script(text: str) -> "SgNode":
    """Parse a JavaScript or TypeScript config. It is never run."""
    root = syntax_tree(text, "typescript")
    if root.find(kind="ERROR"):
        raise UnparsedError
    return root


def literal(node: "SgNode | None") -> object:
    """Evaluate a literal. Return `None` for anything that would have to be computed."""
    if node is None:
        return None
    match node.kind():
        case "string" | "number" | "true" | "false" | "property_identifier":
            return node.text().strip("\"'")
        case "array":
            return [child for child in map(literal, node.named_children()) if child is not None]
        case "object":
            pairs = (child for child in node.named_children() if child.kind() == "pair")
            return {str(literal(p.field("key"))): literal(p.field("value")) for p in pairs}
    return None
