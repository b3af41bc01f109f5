"""Keeps the syntax of templates and Tailwind from servers for plain CSS, HTML and JSON."""

import re

from oracles.core import jsonc
from oracles.core.change import Source

_STRING = re.compile(rf"{jsonc.STRING}|'[^'\n]*'")
_TAG = r"\{\{|\{%|<%|<\?"
_TEMPLATE_SYNTAX = {
    ".css": re.compile(rf"{_TAG}|\$\w|\$\("),  # PostCSS has variables.
    ".scss": re.compile(_TAG),
    ".less": re.compile(_TAG),
    ".json": re.compile(_TAG),
}
_HTML_TEMPLATE = re.compile(rf"{_TAG}|\$\{{")
_TAILWIND = re.compile(
    r"""
      (?<=["'][ ]) (?: (?:source|prefix|theme)\([^()\n]*\)[ ]? | important[ ]? )+ (?=;)
    | (?: (?<=@apply) | (?<=@utility) | (?<=[@-]variant) ) [ ] (?: [#@]\{[^{}\n]*\} | [^;{}\n] )+
    | (?<=-) \* (?=[ ]?[:)])
    """,
    re.VERBOSE,
)
"""Its modifiers of `@import`, its class names, and its wildcards, as in `--color-*: initial`."""


def as_standard(source: Source) -> Source | None:
    """Remove the syntax that a standard server cannot read. Return `None` for a template."""
    if source.suffix in {".html", ".htm"}:
        return None if _HTML_TEMPLATE.search(source.text) else source
    template = _TEMPLATE_SYNTAX.get(source.suffix)
    if template is None:
        return source
    if template.search(_STRING.sub("", source.text)):
        return None
    text = _TAILWIND.sub(lambda match: " " * len(match[0]), source.text)
    return Source(source.path, text)
