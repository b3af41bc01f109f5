"""Document types: the sections that each requires, and its template."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

from oracles.config import schema
from oracles.core.errors import OraclesError
from oracles.documents import frontmatter, vocabulary
from oracles.documents.document import Document
from oracles.documents.managed_sections import MARKER
from oracles.documents.markdown import Section, folded
from oracles.documents.vocabulary import Vocabulary

FILE = ".oracles/types.toml"

Language = Literal["en", "fr"]

_PART = schema.Section(
    dict.fromkeys(("en", "fr", "states"), schema.WORDS)
    | dict.fromkeys(("optional", "managed", "codes"), schema.FLAG)
    | {"hint": schema.TEXT}
)
_TABLES = schema.Value(
    "a list of tables",
    lambda value: isinstance(value, list) and all(isinstance(item, dict) for item in value),
)
_TYPES = schema.Section({}, others=schema.Section({"folder": schema.TEXT, "sections": _TABLES}))


@dataclass(frozen=True)
class Part:
    """A section that a type requires or allows."""

    en: tuple[str, ...] = ()
    fr: tuple[str, ...] = ()
    optional: bool = False
    managed: bool = False
    codes: bool = False
    """Each item is a rule, with a code."""
    states: tuple[str, ...] = ()
    """Each item must contain one of these words."""
    hint: str = ""

    def name(self, language: Language = "en") -> str:
        names = self.fr + self.en if language == "fr" else self.en + self.fr
        return names[0]

    def within(self, document: Document) -> list[Section]:
        """Find this part's sections, preferring outer headings and then exact names.

        The title counts only if it equals one of the names, not if it merely contains one.
        """
        sections = document.outline.sections
        has_title = sum(section.level == 1 for section in sections) == 1
        ranked: dict[tuple[int, bool], list[Section]] = {}
        for section in sections:
            heading = f" {singular(section.heading).lstrip('0123456789 ')} "
            is_loose = heading not in self._names
            if self.is_named_in(heading) and not (is_loose and has_title and section.level == 1):
                ranked.setdefault((section.level, is_loose), []).append(section)
        return ranked[min(ranked)] if ranked else []

    def is_named_in(self, words: str) -> bool:
        return any(name in words for name in self._names)

    @cached_property
    def _names(self) -> list[str]:
        return [f" {singular(name)} " for name in (*self.en, *self.fr)]


@dataclass(frozen=True)
class Type:
    name: str
    folder: str
    parts: tuple[Part, ...]

    def resembles(self, document: Document) -> bool:
        """Check for most of the required sections by regex, which is much faster than parsing."""
        headings = document.headings.replace("s ", " ")
        needed = [part for part in self.parts if not part.optional]
        return 2 * sum(part.is_named_in(headings) for part in needed) > len(needed)

    def template(self, title: str, language: Language, fields: Mapping[str, object]) -> str:
        blocks = [frontmatter.render({"type": self.name, **fields}), f"# {title}\n"]
        for part in self.parts:
            blocks.append(f"## {part.name(language)}\n")
            if part.managed:
                blocks.append(f"{MARKER}\n")
            if part.hint:
                blocks.append(f"<!-- {part.hint} -->\n")
        return "\n".join(blocks)


@lru_cache(maxsize=8)
def load(overrides: str = "") -> Mapping[str, Type]:
    """Return the built-in types, overridden by the text of a project's types.toml."""
    return _parse(Path(__file__).with_suffix(".toml").read_text("utf-8")) | _parse(overrides)


@lru_cache(maxsize=8)
def with_vocabulary(overrides: str, words: Vocabulary) -> Mapping[str, Type]:
    """Return the types of `load`, with the names that a project has added for their sections."""
    added = {folded(name): names for name, names in words.tables["sections"].items()}
    types = load(overrides)
    known = {folded(part.name()): part.name() for type_ in types.values() for part in type_.parts}
    for name in added.keys() - known.keys():
        hint = schema.suggestion_or_list(name, known.values())
        raise OraclesError(f'{vocabulary.FILE}: no type has a section "{name}"{hint}')

    def extended(part: Part) -> Part:
        return replace(part, fr=part.fr + added.get(folded(part.name()), ()))

    return {name: replace(t, parts=tuple(map(extended, t.parts))) for name, t in types.items()}


def named(name: str, types: Mapping[str, Type], words: Vocabulary) -> Type:
    meant = words.meaning("types", name) or name.lower()
    if meant not in types:
        hint = schema.suggestion_or_list(name, types)
        raise OraclesError(f'unknown type "{name}"{hint}')
    return types[meant]


def _parse(text: str) -> dict[str, Type]:
    types, refuse = {}, schema.refusing(FILE)
    for name, table in schema.parse(text, _TYPES, FILE).items():
        rows = table.get("sections", ())
        parts = [Part(**schema.check(row, _PART, refuse, (name, "sections"))) for row in rows]
        if not all(part.en or part.fr for part in parts):
            refuse(f'a section of [{name}] has no name; give it "en" or "fr"')
        types[name.lower()] = Type(name.lower(), table.get("folder", f"{name}s"), tuple(parts))
    return types


@lru_cache(maxsize=4096)
def singular(words: str) -> str:
    return " ".join(word.removesuffix("s") for word in folded(words).split())
