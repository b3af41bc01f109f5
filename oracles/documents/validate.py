"""Check that a document is well formed, using only its own text."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from operator import attrgetter

from oracles.core import tables
from oracles.documents import managed_sections, rule_codes, vocabulary
from oracles.documents.doc_types import Part, Type, singular
from oracles.documents.document import Document
from oracles.documents.markdown import Section, folded

_FILLER = re.compile(r"|n a|tbd|todo|a definir|(?:none|nothing|aucune?|neant|rien)(?: \w+){0,3}")
_START = attrgetter("start")


@dataclass(frozen=True)
class Flaw:
    rule: str
    line: int
    message: str
    remedy: str = ""


def flaws(document: Document, type_: Type | None) -> list[Flaw]:
    found = list(_check_frontmatter(document))
    if type_:
        found += [flaw for part in type_.parts for flaw in _check_part(document, type_, part)]
        found += _repeated_codes(document, type_)
    return found


def _check_frontmatter(document: Document) -> Iterator[Flaw]:
    front = document.front
    if front.error:
        line, problem = front.error
        remedy = "Fix the YAML: quote a glob that starts with `*`, and indent a value's next lines."
        yield Flaw("frontmatter", line, f"The frontmatter is broken: {problem}", remedy)
        return
    paths = front.fields.get("paths", "")
    if not all(isinstance(glob, str) for glob in tables.items(paths)):
        yield Flaw("frontmatter", front.lines.get("paths", 1), "`paths` must be a list of globs")
    days, line = document.days("expires"), front.lines.get("expires", 1)
    key = front.spellings.get("expires", "expires")
    if front.fields.get("expires") not in (None, "", "null", "~") and not days:
        yield Flaw("frontmatter", line, f"`{key}` must be a date, as in 2030-12-31")
    elif len(days) > 1:
        written = front.text("expires")[:40]
        message = f"`{key}: {written}` is ambiguous: it may be {days[0]} or {days[1]}"
        remedy = f'Write it in that form, or put `date_order = "day-first"` in {vocabulary.FILE}.'
        yield Flaw("frontmatter", line, message, remedy)


def _check_part(document: Document, type_: Type, part: Part) -> Iterator[Flaw]:
    sections = part.within(document)
    if not sections and not part.optional:
        names = " or ".join(f'"{name}"' for name in dict.fromkeys([part.name(), part.name("fr")]))
        message = f"A {type_.name} needs a section {names}"
        yield Flaw("missing-section", 1, message, "Add it, if only to say that there is nothing.")
    lines = (line for section in sections for line in document.prose[section.start : section.end])
    if sections and part.managed and not any(map(managed_sections.is_marked, lines)):
        message = f'The section "{sections[0].heading}" lacks the comment {managed_sections.MARKER}'
        yield Flaw("missing-marker", sections[0].start + 1, message)
    coded = [at for _, at in rule_codes.defined(document, type_)] if part.codes else []
    for section in sections:
        if part.codes:
            yield from _check_codes(document, section, coded)
        if part.states:
            yield from _check_states(document, section, part.states)


def _items(document: Document, section: Section) -> Iterator[range]:
    items = document.outline.items
    first, last = (bisect_left(items, at, key=_START) for at in (section.body, section.end))
    for item in items[first:last]:
        if not _FILLER.fullmatch(folded(_text(document, item))):
            yield item


def _check_codes(document: Document, section: Section, coded: list[int]) -> Iterator[Flaw]:
    items = list(_items(document, section))
    listed = {at for item in items for at in item}
    in_section = coded[bisect_left(coded, section.body) : bisect_left(coded, section.end)]
    # A list below a coded heading or paragraph spells out that one rule.
    until = next((at for at in in_section if at not in listed), section.end)
    for item in items:
        if item.start < until and not rule_codes.CODE.search(_text(document, item)):
            remedy = "Start each rule with a unique code, such as RG-ABC-01."
            yield Flaw("rule-without-code", item.start + 1, "This rule has no code", remedy)


def _check_states(document: Document, section: Section, states: tuple[str, ...]) -> Iterator[Flaw]:
    wanted = set(map(singular, states))
    sections = document.outline.sections

    @cache
    def has_state(lines: range) -> bool:
        return not wanted.isdisjoint(singular(_text(document, lines)).split())

    for item in _items(document, section):
        parent = sections[bisect_left(sections, item.start, key=_START) - 1]
        # A subsection may be one contradiction, whose sides are its items.
        if not has_state(item if parent is section else range(parent.start, parent.end)):
            message = f"This item does not say which it is: {', '.join(states[:3])}"
            yield Flaw("missing-state", item.start + 1, message)


def _text(document: Document, lines: range) -> str:
    return " ".join(document.prose[lines.start : lines.stop])


def _repeated_codes(document: Document, type_: Type) -> Iterator[Flaw]:
    seen = set()
    for code, at in rule_codes.defined(document, type_):
        if code in seen:
            remedy = "Give it a code that no other rule has."
            yield Flaw("duplicate-code", at + 1, f"{code} is the code of an earlier rule", remedy)
        seen.add(code)
