"""A document cut at its headings down to H3, and the identifiers that it defines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import PurePosixPath

from oracles.documents import rule_codes
from oracles.documents.doc_types import Type
from oracles.documents.markdown import Section, without_comments
from oracles.memory.index import tokenize
from oracles.memory.index.ingest import Entry

SUMMARY_KEYS = ("description", "summary")

_DEEPEST = 3
_LONGEST = 4000
_OPENER = re.compile(r"[\s>|*+`\[(_-]*+(?:\d+[.)] )?[\s*`\[_]*+([\w.-]++)[\])*`_]*+(.*)")
_SEPARATOR = re.compile(r"\s*[:|=(\u2013\u2014-]")
_NAMING_KEYS = ("id", "key", "code", "aliases")


@dataclass(frozen=True)
class Chunk:
    heading: str
    trail: str
    """With the headings above it, short of the title."""
    start: int
    """Its first line, from 0."""
    text: str


class Claim(IntEnum):
    """How surely a place defines an identifier, and does not just cite it."""

    OPENS_A_LINE = 1
    LABELS_A_LINE = 2
    IN_A_HEADING = 3
    IN_THE_TITLE = 4
    DECLARED = 5


def split(entry: Entry) -> list[Chunk]:
    """There is always one, so that an empty document is found by its title."""
    document = entry.document
    sections = [each for each in document.outline.sections if each.level <= _DEEPEST]
    ends = [*(each.start for each in sections), len(document.lines)]
    found = [
        Chunk(entry.title, "", document.front.lines.get(key, 1) - 1, summary[:_LONGEST])
        for key in SUMMARY_KEYS
        if (summary := " ".join(document.front.text(key).split()))
    ][:1]
    found += _parts(entry.title, "", document.lines, document.front.length, ends[0])
    above: list[Section] = []
    for section, end in zip(sections, ends[1:], strict=True):
        above = [*(each for each in above if each.level < section.level), section]
        trail = " > ".join(each.heading for each in above if each.heading != entry.title)
        parts = list(_parts(section.heading, trail, document.lines, section.body, end))
        has_subsections = end < section.end
        found += parts if parts or has_subsections else [Chunk(section.heading, trail, end - 1, "")]
    return found or [Chunk(entry.title, "", 0, "")]


def definitions(entry: Entry, type_: Type | None) -> Iterator[tuple[str, Claim, int]]:
    """Each identifier, kept whole, with the line where it stands."""
    document, top = entry.document, entry.document.front.length
    names = [name for key in _NAMING_KEYS for name in document.front.words(key)]
    names += [] if entry.record else [PurePosixPath(document.path).stem]
    places = [(name, Claim.DECLARED, top) for name in names]
    places.append((entry.title, Claim.IN_THE_TITLE, top))
    places += [(each.heading, Claim.IN_A_HEADING, each.body) for each in document.outline.sections]
    if type_:
        places += [(code, Claim.DECLARED, at) for code, at in rule_codes.defined(document, type_)]
    for at, line in enumerate(document.prose):
        if (opener := _OPENER.match(line)) and opener[2].strip():
            is_label = _SEPARATOR.match(opener[2])
            places.append((opener[1], Claim.LABELS_A_LINE if is_label else Claim.OPENS_A_LINE, at))

    for text, claim, at in places:
        for position, token in enumerate(tokenize.tokens(text)):
            if tokenize.is_compound(token):
                # "Why we dropped DEC-0054" only speaks of it.
                strength = min(claim, Claim.LABELS_A_LINE) if position else claim
                for term in {tokenize.whole(token), *tokenize.codes_in(token)}:
                    yield term, strength, at


def _parts(heading: str, trail: str, lines: list[str], start: int, end: int) -> Iterator[Chunk]:
    """A long section is cut again, between paragraphs if it has any."""
    text = "\n".join(lines[start:end])
    text = without_comments(text) if "-->" in text else text
    at = 0
    while at < len(text):
        cut = limit = at + _LONGEST
        if limit < len(text):
            gaps = (text.rfind(gap, at + _LONGEST // 2, limit) for gap in ("\n\n", "\n", " "))
            cut = next((gap for gap in gaps if gap > 0), limit)
        if text[at:cut].strip():
            yield Chunk(heading, trail, start, text[at:cut])
        start += text.count("\n", at, cut)
        at = cut
