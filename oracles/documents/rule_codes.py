"""The codes of business rules, such as `RG-ACH-01`."""

import re
from collections.abc import Iterator

from oracles.documents.doc_types import Type
from oracles.documents.document import Document
from oracles.documents.markdown import without_comments

CODE = re.compile(
    r"(?<![\w/-])[A-Z][A-Z0-9]{0,15}(?:-[A-Z][A-Z0-9]{0,15}){0,4}-\d{1,6}(?:\.\d{1,3}){0,3}[a-z]?\b"
)

_OPENS = re.compile(
    r"[\s>]*+(?:#+ |[-*+] |\d+[.)] |\|(?:\s*+\d*+\s*+\|)?)?(?:\[[ xX]\])?[\s*`\[(_]*+"
    rf"(?:(?i:r[èe]gle|rule)[\s*`]++)?({CODE.pattern})"
)
_CLOSES = re.compile(rf"[(\[][*`]{{0,2}}({CODE.pattern})[*`]{{0,2}}[)\]][\s.*]*+$")
_IS_ITEM = re.compile(r"#+ |[-*+] |\d+[.)] ")


def defined(document: Document, type_: Type) -> Iterator[tuple[str, int]]:
    """The code of each item, row, heading or paragraph of the rules, and where it is."""
    lines = without_comments("\n".join(document.prose)).split("\n")
    sections = (each for part in type_.parts if part.codes for each in part.within(document))
    for at in (at for each in sections for at in range(each.body, each.end)):
        line, above = lines[at], lines[at - 1]
        match = _OPENS.match(line) or (_IS_ITEM.match(line) and _CLOSES.search(line))
        # A line of running text may start with a code that it only cites.
        runs_on = above[-1:] not in ("", " ", ".") and not above.startswith("#")
        is_wrapped = runs_on and line.lstrip()[:1].isalpha() and not _is_labelled(line)
        if match and not is_wrapped:
            yield match[1], at


def _is_labelled(line: str) -> bool:
    return bool(re.match(rf"{CODE.pattern}\s*:", line))


def family(code: str) -> str:
    return code.partition("-")[0]
