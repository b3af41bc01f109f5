"""Words counts and lists, for a message."""

from collections.abc import Sequence


def plural(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def list_some(items: Sequence[str], most: int) -> str:
    """List the first items, as in "a, b and 3 more"."""
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest
