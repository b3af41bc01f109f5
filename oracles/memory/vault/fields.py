"""Changes some keys of a frontmatter, and leaves every other line as it is."""

from collections.abc import Mapping

from oracles.core.errors import OraclesError
from oracles.memory import frontmatter
from oracles.memory.document import Document


def changed(document: Document, fields: Mapping[str, object]) -> str:
    """`None` removes a key."""
    front = document.front
    if front.error or not front.length:
        raise OraclesError(f"{document.path}: its frontmatter is missing or broken; mend it")
    lines = list(document.lines)
    starts = sorted(line - 1 for line in front.lines.values())
    ends = dict(zip(starts, [*starts[1:], front.length - 1], strict=True))
    closing = front.length - 1
    places = {key: front.lines[key] - 1 if key in front.lines else closing for key in fields}
    for key in sorted(places, key=places.__getitem__)[::-1]:
        value, start = fields[key], places[key]
        new = [] if value is None else frontmatter.render({key: value}).split("\n")[1:-2]
        lines[start : ends.get(start, start)] = new
    return "\n".join(lines)
