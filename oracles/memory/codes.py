"""The codes of business rules, such as `RG-ACH-01`."""

import re
from collections.abc import Iterator

from oracles.memory.document import Document
from oracles.memory.outline import without_comments
from oracles.memory.types import Type

CODE = re.compile(r"(?<![\w/-])[A-Z][A-Z0-9]{0,15}(?:-[A-Z][A-Z0-9]{0,15}){0,4}-\d{1,6}[a-z]?\b")

_DEFINITION = re.compile(rf"(?:#+ |[-*+] |\d+[.)] |\|)?[\s*`\[(_]*({CODE.pattern})")


def defined(document: Document, type_: Type) -> Iterator[tuple[str, int]]:
    """Each code that opens an item, a row, a heading or a paragraph of the rules, and where."""
    lines = without_comments("\n".join(document.prose)).split("\n")
    sections = (each for part in type_.parts if part.codes for each in part.within(document))
    for at in sorted({at for each in sections for at in range(each.body, each.end)}):
        match = _DEFINITION.match(lines[at])
        # A line of running text may start with a code that it only cites.
        is_wrapped = lines[at][:1].isalpha() and lines[at - 1][-1:] not in ("", " ", ".")
        if match and not (is_wrapped and not lines[at - 1].startswith("#")):
            yield match[1], at


def family(code: str) -> str:
    return code.partition("-")[0]
