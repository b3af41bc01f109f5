"""Words counts and lists for a message, and keeps them short."""

from collections.abc import Sequence


def plural(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def list_some(items: Sequence[str], most: int) -> str:
    """List the first items, as in "a, b and 3 more"."""
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def shortened(line: str, most: int) -> str:
    return line if len(line) <= most else line[: most - 1] + "…"


def capped(lines: Sequence[str], most: int, note: str = "… and {} more.") -> list[str]:
    """Keep the first lines, and put the number of the others in the `{}` of a last line, `note`."""
    return [*lines[:most], note.format(len(lines) - most)] if len(lines) > most else list(lines)
