"""The types of document: the sections that each has, and its template."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

from oracles.config import schema
from oracles.core.errors import OraclesError
from oracles.memory import frontmatter
from oracles.memory.document import Document
from oracles.memory.managed import MARKER
from oracles.memory.outline import Section, folded

FILE = ".oracles/types.toml"

Language = Literal["en", "fr"]

_PART = schema.Section(
    dict.fromkeys(("en", "fr", "states"), schema.WORDS)
    | dict.fromkeys(("optional", "managed", "codes"), schema.FLAG)
    | {"hint": schema.TEXT}
)
_TABLES = schema.Value(
    "a list of tables",
    lambda value: isinstance(value, list) and all(isinstance(each, dict) for each in value),
)
_TYPES = schema.Section({}, others=schema.Section({"folder": schema.TEXT, "sections": _TABLES}))


@dataclass(frozen=True)
class Part:
    """A section that a type calls for."""

    en: tuple[str, ...] = ()
    fr: tuple[str, ...] = ()
    optional: bool = False
    managed: bool = False
    codes: bool = False
    """Each item is a rule, with a code."""
    states: tuple[str, ...] = ()
    """Each item holds one of these words."""
    hint: str = ""

    def name(self, language: Language = "en") -> str:
        return (*(self.fr if language == "fr" else ()), *self.en, *self.fr)[0]

    def within(self, document: Document) -> list[Section]:
        """The title only counts if it is one of the names, not if it merely holds one."""
        names = [_singular(name) for name in (*self.en, *self.fr)]
        sections = document.outline.sections
        has_title = sum(each.level == 1 for each in sections) == 1
        exact = [each for each in sections if _singular(each.heading) in names]
        return exact or [
            each
            for each in sections
            if not (has_title and each.level == 1)
            and any(f" {name} " in f" {_singular(each.heading)} " for name in names)
        ]


@dataclass(frozen=True)
class Type:
    name: str
    folder: str
    parts: tuple[Part, ...]

    def template(self, title: str, language: Language, fields: Mapping[str, object]) -> str:
        blocks = [frontmatter.render({"type": self.name, **fields}), f"# {title}\n"]
        for part in self.parts:
            blocks.append(f"## {part.name(language)}\n")
            blocks += [f"{MARKER}\n"] * part.managed + [f"<!-- {part.hint} -->\n"] * bool(part.hint)
        return "\n".join(blocks)


@lru_cache(maxsize=8)
def load(overrides: str = "") -> Mapping[str, Type]:
    """Ours, and those in the text of a project's own file."""
    return _parse(Path(__file__).with_suffix(".toml").read_text("utf-8")) | _parse(overrides)


def named(name: str, types: Mapping[str, Type]) -> Type:
    if name.lower() not in types:
        hint = schema.suggestion(name, types) or f"; there are {', '.join(types)}"
        raise OraclesError(f'unknown type "{name}"{hint}')
    return types[name.lower()]


def _parse(text: str) -> dict[str, Type]:
    def refuse(problem: str) -> None:
        raise OraclesError(f"{FILE}: {problem}")

    try:
        tables = schema.check(tomllib.loads(text), _TYPES, refuse)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise OraclesError(f"{FILE}: not valid TOML: {error}") from error
    types = {}
    for name, table in tables.items():
        at = (name, "sections")
        parts = [Part(**schema.check(each, _PART, refuse, at)) for each in table.get(at[1], ())]
        if not all(part.en or part.fr for part in parts):
            refuse(f'a section of [{name}] has no name; give it "en" or "fr"')
        types[name.lower()] = Type(name.lower(), table.get("folder", f"{name}s"), tuple(parts))
    return types


def _singular(words: str) -> str:
    return " ".join(word.removesuffix("s") for word in folded(words).split())
