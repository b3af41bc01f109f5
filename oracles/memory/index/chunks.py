"""Split a document at its headings down to H3, and find the identifiers that it defines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import PurePosixPath

from oracles.documents import rule_codes
from oracles.documents.doc_types import Type
from oracles.documents.document import Document
from oracles.documents.markdown import Section, without_comments
from oracles.memory.index import tokenize
from oracles.memory.index.ingest import MAX_LABEL_CHARS, Entry

SUMMARY_KEYS = ("description", "summary")

_MAX_LEVEL = 3
_MAX_CHARS = 4000
_OPENER = re.compile(r"[\s>|*+`\[(_-]*+(?:\d+[.)] )?[\s*`\[_]*+([\w.-]++)[\])*`_]*+(.*)")
_SEPARATOR = re.compile(r"\s*[:|=(\u2013\u2014-]")
_NAMING_KEYS = ("id", "key", "keys", "code", "aliases")


@dataclass(frozen=True)
class Chunk:
    heading: str
    trail: str
    """The heading and those above it, without the title."""
    start: int
    """The first line, from 0."""
    text: str


class Claim(IntEnum):
    """How strongly a position in a document suggests a definition rather than a citation."""

    OPENS_A_LINE = 1
    LABELS_A_LINE = 2
    IN_A_HEADING = 3
    IN_THE_TITLE = 4
    DECLARED = 5


def split(entry: Entry) -> list[Chunk]:
    """Return at least one chunk, so that an empty document is found by its title."""
    document = entry.document
    sections = [_clipped(found) for found in document.outline.sections if found.level <= _MAX_LEVEL]
    ends = [*(section.start for section in sections), len(document.lines)]
    chunks = []
    for key in SUMMARY_KEYS:
        if summary := " ".join(document.front.text(key).split()):
            line = document.front.lines.get(key, 1) - 1
            chunks.append(Chunk(entry.title, "", line, summary[:_MAX_CHARS]))
            break
    chunks += _parts(entry.title, "", document.lines, document.front.length, ends[0])
    stack: list[Section] = []
    for section, end in zip(sections, ends[1:], strict=True):
        stack = [outer for outer in stack if outer.level < section.level] + [section]
        trail = " > ".join(outer.heading for outer in stack if outer.heading != entry.title)
        parts = list(_parts(section.heading, trail, document.lines, section.body, end))
        has_subsections = end < section.end
        if not parts and not has_subsections:
            parts = [Chunk(section.heading, trail, end - 1, "")]
        chunks += parts
    return chunks or [Chunk(entry.title, "", 0, "")]


def opening(parts: list[Chunk], document: Document, type_: Type | None) -> int:
    """Return the position of the chunk that sums the document up, such as a decision's choice."""
    sections = type_.parts[0].within(document) if type_ and type_.parts else []
    # The last, as "Decision Outcome" follows "Decision Drivers".
    start = sections[-1].body if sections else 0
    return next((at for at, part in enumerate(parts) if part.text and part.start >= start), 0)


def definitions(entry: Entry, type_: Type | None) -> Iterator[tuple[str, Claim, int | None]]:
    """Yield each identifier as a single term, with its claim and, unless it names all, its line."""
    document = entry.document
    names = [name for key in _NAMING_KEYS for name in document.front.words(key)]
    if not entry.record:
        names.append(PurePosixPath(document.path).stem)
    places: list[tuple[str, Claim, int | None]] = [(name, Claim.DECLARED, None) for name in names]
    places.append((entry.title, Claim.IN_THE_TITLE, None))
    for section in document.outline.sections:
        places.append((section.heading[:MAX_LABEL_CHARS], Claim.IN_A_HEADING, section.body))
    if type_:
        places += [(code, Claim.DECLARED, at) for code, at in rule_codes.defined(document, type_)]
    for at, line in enumerate(document.prose):
        if (opener := _OPENER.match(line)) and opener[2].strip():
            is_label = _SEPARATOR.match(opener[2])
            places.append((opener[1], Claim.LABELS_A_LINE if is_label else Claim.OPENS_A_LINE, at))

    for text, claim, where in places:
        for position, token in enumerate(tokenize.tokens(text)):
            if tokenize.is_compound(token):
                # "Why we dropped DEC-0054" only cites it.
                strength = min(claim, Claim.LABELS_A_LINE) if position else claim
                for term in {tokenize.as_term(token), *tokenize.codes_in(token)}:
                    yield term, strength, where


def _clipped(section: Section) -> Section:
    """Cut a long heading, and have its lines indexed as text so that no word is lost."""
    if len(section.heading) <= MAX_LABEL_CHARS:
        return section
    return replace(section, heading=section.heading[:MAX_LABEL_CHARS], body=section.start)


def _parts(heading: str, trail: str, lines: list[str], start: int, end: int) -> Iterator[Chunk]:
    """Split a long section further, between paragraphs if possible."""
    text = "\n".join(lines[start:end])
    text = without_comments(text) if "-->" in text else text
    offset = 0
    while offset < len(text):
        cut = limit = offset + _MAX_CHARS
        if limit < len(text):
            gaps = (text.rfind(gap, offset + _MAX_CHARS // 2, limit) for gap in ("\n\n", "\n", " "))
            cut = next((gap for gap in gaps if gap > 0), limit)
        if text[offset:cut].strip():
            yield Chunk(heading, trail, start, text[offset:cut])
        start += text.count("\n", offset, cut)
        offset = cut
