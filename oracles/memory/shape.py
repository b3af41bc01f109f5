"""Whether one document is well formed, judged from its own text."""

from collections.abc import Iterator
from dataclasses import dataclass

from oracles.memory import codes, managed
from oracles.memory.document import Document
from oracles.memory.outline import Section, folded
from oracles.memory.types import Part, Type


@dataclass(frozen=True)
class Flaw:
    rule: str
    line: int
    message: str
    remedy: str = ""


def flaws(document: Document, type_: Type | None) -> list[Flaw]:
    found = list(_frontmatter(document))
    if type_:
        found += [flaw for part in type_.parts for flaw in _part(document, type_, part)]
        found += _repeated_codes(document, type_)
    return found


def _frontmatter(document: Document) -> Iterator[Flaw]:
    front = document.front
    if front.error:
        line, problem = front.error
        remedy = "Mend the YAML; a glob that starts with `*` needs quotes."
        yield Flaw("frontmatter", line, f"The frontmatter is broken: {problem}", remedy)
        return
    paths = front.fields.get("paths", "")
    if not all(isinstance(each, str) for each in (paths if isinstance(paths, list) else [paths])):
        yield Flaw("frontmatter", front.lines.get("paths", 1), "`paths` must be a list of globs")
    if front.fields.get("expires") not in (None, "", "null", "~") and not document.expires:
        message = "`expires` must be a date, as in 2030-12-31"
        yield Flaw("frontmatter", front.lines.get("expires", 1), message)


def _part(document: Document, type_: Type, part: Part) -> Iterator[Flaw]:
    sections = part.within(document)
    if not sections and not part.optional:
        names = " or ".join(f'"{name}"' for name in dict.fromkeys([part.name(), part.name("fr")]))
        message = f"A {type_.name} needs a section {names}"
        yield Flaw("missing-section", 1, message, "Add it, if only to say that there is nothing.")
    if sections and part.managed and not any(_is_managed(document, each) for each in sections):
        message = f'The section "{sections[0].heading}" lacks the comment {managed.MARKER}'
        yield Flaw("missing-marker", sections[0].start + 1, message)
    if part.codes:
        coded = {at for _, at in codes.defined(document, type_)}
        for item in _items(document, sections):
            if not _is_under_a_code(item, coded, document, sections):
                remedy = "Start each rule with a unique code, such as RG-ABC-01."
                yield Flaw("rule-without-code", item.start + 1, "This rule has no code", remedy)
    if part.states:
        for item in _items(document, sections):
            said = [*document.prose[item.start : item.stop], _holder(item, document).heading]
            if set(map(folded, part.states)).isdisjoint(folded(" ".join(said)).split()):
                message = f"This item does not say which it is: {', '.join(part.states[:3])}"
                yield Flaw("missing-state", item.start + 1, message)


def _is_managed(document: Document, section: Section) -> bool:
    return any(map(managed.is_marked, document.prose[section.start : section.end]))


def _items(document: Document, sections: list[Section]) -> Iterator[range]:
    for item in document.outline.items:
        is_inside = any(each.body <= item.start < each.end for each in sections)
        says = folded(" ".join(document.prose[item.start : item.stop]))
        if is_inside and says not in ("", "none", "none yet", "aucune", "aucun", "n a"):
            yield item


def _holder(item: range, document: Document) -> Section:
    return next(each for each in reversed(document.outline.sections) if each.start < item.start)


def _is_under_a_code(
    item: range, coded: set[int], document: Document, sections: list[Section]
) -> bool:
    """A list below a coded heading or paragraph spells out that one rule."""
    starts = {each.start for each in document.outline.items}
    since = max(each.start for each in sections if each.start < item.start)
    return bool(codes.CODE.search(document.lines[item.start])) or any(
        since < at < item.start and at not in starts for at in coded
    )


def _repeated_codes(document: Document, type_: Type) -> Iterator[Flaw]:
    seen = set()
    for code, at in codes.defined(document, type_):
        if code in seen:
            remedy = "Give it a code that no other rule has."
            yield Flaw("duplicate-code", at + 1, f"{code} is the code of an earlier rule", remedy)
        seen.add(code)
