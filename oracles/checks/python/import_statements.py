"""Finds the import statements in a Python text.

Not with `ast`: it is many times slower, and our Python may be older than the project's syntax.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_MODULE = r"[\w.]+(?: +as +\w+)?"
_STATEMENT = re.compile(
    r"^[ \t]*(?:from\b[ \t]*(?P<module>[\w.]+)[ \t]*\bimport\b(?P<names>[ \t]*\([^)]*\)|[^#\n]*)"
    rf"|import[ \t]+(?P<modules>{_MODULE}(?:, *{_MODULE})*)[ \t]*(?:[#;]|, *\\$|$))",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Import:
    module: str
    """It starts with dots in a relative import."""
    names: str
    """The text that holds the names which it binds."""
    statement: re.Match[str]

    @property
    def level(self) -> int:
        return len(self.module) - len(self.module.lstrip("."))

    @property
    def package(self) -> str:
        """The top-level name, which a relative import does not have."""
        return self.module.partition(".")[0]


def find(text: str) -> Iterator[Import]:
    for match in _STATEMENT.finditer(text):
        if match["module"]:
            yield Import(match["module"], re.sub("#.*", "", match["names"]), match)
        else:
            for words in map(str.split, match["modules"].split(",")):
                yield Import(words[0], words[-1].partition(".")[0], match)
