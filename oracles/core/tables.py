"""Reads parsed TOML, JSON or YAML, in which any value may have the wrong type."""

from typing import Any

Table = dict[str, Any]


def table(value: object, *keys: str) -> Table:
    """Return the table under `keys`, or an empty one if anything else is there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def words(settings: Table, *keys: str) -> list[str]:
    """Collect the strings under `keys`, each of which may hold one string or a list."""
    return [str(item) for key in keys for item in items(settings.get(key))]


def strings(value: object) -> list[str]:
    """List every string in a JSON value of any shape, leaving out keys."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [string for item in value for string in strings(item)]
    return [value] if isinstance(value, str) else []
