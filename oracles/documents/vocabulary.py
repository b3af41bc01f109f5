"""The words that documents use for keys, types and statuses, which a project can add to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

from oracles.config import schema
from oracles.core import toml
from oracles.core.tables import Table
from oracles.documents.markdown import folded

FILE = ".oracles/vocabulary.toml"

_OPEN_TABLES = ("types", "sections", "folders")
"""A project's own types and sections may be keys of these."""


@dataclass(frozen=True, eq=False)
class Vocabulary:
    tables: Mapping[str, Mapping[str, tuple[str, ...]]]
    date_order: str = ""
    """`day-first` or `month-first`, if the project has said which."""
    fingerprint: str = ""
    """It differs between vocabularies, for use in the key of a cache."""
    _meanings: dict[str, dict[str, str]] = field(default_factory=dict)

    def meanings(self, table: str) -> Mapping[str, str]:
        """Map each folded word of a table to the name that it stands for."""
        if table not in self._meanings:
            rows = self.tables[table].items()
            self._meanings[table] = {
                folded(word): name for name, words in rows for word in (name, *words)
            }
        return self._meanings[table]

    def meaning(self, table: str, word: str) -> str:
        """Return the name that a word stands for, or an empty string."""
        return self.meanings(table).get(folded(word[:100]), "")

    def words(self, table: str, name: str) -> list[str]:
        return [folded(word) for word in self.tables[table].get(name, ())]

    def pattern(self, table: str, name: str) -> re.Pattern[str]:
        """Return a regex for a name and its words, which rules texts out before they are parsed."""
        return _pattern(name, self.tables[table].get(name, ()))


@lru_cache(maxsize=8)
def load(additions: str = "", own_types: frozenset[str] = frozenset()) -> Vocabulary:
    """Add the text of a project's file to the built-in words.

    A type that the project defines, such as `adr`, is no longer another name for one of ours.
    """
    added = _parse(additions)
    tables = {}
    for title, built_in in _built_in().items():
        tables[title] = {name: tuple(words) for name, words in built_in.items()}
        for name, words in added.get(title, {}).items():
            tables[title][name] = (*built_in.get(name, ()), *words)
    tables["types"] |= {name: tables["types"].pop(name, ()) for name in sorted(own_types)}
    return Vocabulary(tables, added.get("date_order", ""), repr((additions, sorted(own_types))))


@cache
def _built_in() -> Table:
    return toml.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def _parse(text: str) -> Table:
    keys: dict[str, schema.Value | schema.Section] = {
        "date_order": schema.one_of("day-first", "month-first")
    }
    for title, names in _built_in().items():
        others = schema.WORDS if title in _OPEN_TABLES else None
        keys[title] = schema.Section(dict.fromkeys(names, schema.WORDS), others)
    return schema.parse(text, schema.Section(keys), FILE)


@lru_cache(maxsize=256)
def _pattern(name: str, words: tuple[str, ...]) -> re.Pattern[str]:
    # An accent may be missing or be a character of its own, and a space may be a dash.
    choices = (re.sub("[^A-Za-z0-9]", ".{0,2}", word) for word in (name, *words))
    return re.compile(f"(?i:{'|'.join(choices)})")
