"""Style sheets, pages and JSON that pass through another tool before any browser sees them."""

import re

from oracles.core import jsonc
from oracles.core.change import Source

_STRING = re.compile(rf"{jsonc.STRING}|'[^'\n]*'")
_TAG = r"\{\{|\{%|<%|<\?"
_SIGNS = {
    ".css": re.compile(rf"{_TAG}|\$\w|\$\("),  # PostCSS has variables.
    ".scss": re.compile(_TAG),
    ".less": re.compile(_TAG),
    ".json": re.compile(_TAG),
}
_PAGE = re.compile(rf"{_TAG}|\$\{{")
_IMPORT_MODIFIERS = re.compile(
    r"""(?<=["'] )(?:(?:source|prefix|theme)\([^()\n]*\) ?|important ?)+(?=;)"""
)
"""Tailwind's, as in `@import "tailwindcss" source(none);`."""


def as_standard(source: Source) -> Source | None:
    """The text as a server for the plain language can read it, or `None` for a template."""
    if source.suffix in {".html", ".htm"}:
        return None if _PAGE.search(source.text) else source
    signs = _SIGNS.get(source.suffix)
    if signs is None:
        return source
    if signs.search(_STRING.sub("", source.text)):
        return None
    return Source(
        source.path, _IMPORT_MODIFIERS.sub(lambda found: " " * len(found[0]), source.text)
    )
