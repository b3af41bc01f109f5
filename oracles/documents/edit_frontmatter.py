"""Changes some keys of a frontmatter, and leaves every other line as it is."""

import re
from collections.abc import Mapping

from oracles.core.errors import OraclesError
from oracles.documents import frontmatter
from oracles.documents.document import Document

_GOES_ON = r"(?:\n(?:[ \t]*(?:#.*)?\n)*(?:[ \t]+[^\s#]|-[ \t]).*)*"
"""The rest of a value: indented lines and list items, with any gaps between them."""


def changed(document: Document, fields: Mapping[str, object]) -> str:
    """The document's text with `fields` set. `None` removes a key."""
    front = document.front
    if front.error or not front.length:
        raise OraclesError(f"{document.path}: its frontmatter is missing or broken; fix it")
    block = "\n".join(document.lines[: front.length - 1])
    for key, value in fields.items():
        new = "" if value is None else _entry(key, value)
        old = re.search(rf"\n{key}[ \t]*:.*{_GOES_ON}", block)
        block = block[: old.start()] + new + block[old.end() :] if old else block + new
    return "\n".join([block, *document.lines[front.length - 1 :]])


def _entry(key: str, value: object) -> str:
    """Its lines, each with the line end before it."""
    return frontmatter.render({key: value}).removeprefix("---").removesuffix("\n---\n")
