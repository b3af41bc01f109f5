"""The codes of business rules, such as `RG-ACH-01`."""

import re
from collections.abc import Iterator
from itertools import chain

from oracles.documents.doc_types import Type
from oracles.documents.document import Document
from oracles.documents.markdown import without_comments

CODE = re.compile(
    r"(?<![\w/-])[A-Z][A-Z0-9]{0,15}(?:-[A-Z][A-Z0-9]{0,15}){0,4}-\d{1,6}(?:\.\d{1,3}){0,3}[a-z]?\b"
)

_LEADING_CODE = re.compile(
    r"[\s>]*+(?:#+ |[-*+] |\d+[.)] |\|(?:\s*+\d*+\s*+\|)?)?(?:\[[ xX]\])?[\s*`\[(_]*+"
    rf"(?:(?i:r[èe]gle|rule)[\s*`]++)?({CODE.pattern})"
)
_TRAILING_CODE = re.compile(rf"[(\[][*`]{{0,2}}({CODE.pattern})[*`]{{0,2}}[)\]][\s.*]*+$")
_LABEL = re.compile(rf"{CODE.pattern}\s*:")
_ITEM = re.compile(r"#+ |[-*+] |\d+[.)] ")


def defined(document: Document, type_: Type) -> Iterator[tuple[str, int]]:
    """Yield the code and line of each rule, be it an item, row, heading or paragraph."""
    lines = without_comments("\n".join(document.prose)).split("\n")
    sections = [section for part in type_.parts if part.codes for section in part.within(document)]
    for index in chain.from_iterable(range(section.body, section.end) for section in sections):
        line, above = lines[index], lines[index - 1]
        match = _LEADING_CODE.match(line) or (_ITEM.match(line) and _TRAILING_CODE.search(line))
        # A line of running text may start with a code that it only cites.
        continues = above[-1:] not in ("", " ", ".") and not above.startswith("#")
        is_wrapped = continues and line.lstrip()[:1].isalpha() and not _LABEL.match(line)
        if match and not is_wrapped:
            yield match[1], index


def family(code: str) -> str:
    return code.partition("-")[0]
