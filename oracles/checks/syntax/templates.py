"""Recognises the tags of a template, which no parser of the file's own language can read."""

import re

from oracles.core import jsonc
from oracles.core.change import Source

_TEMPLATE_TAG = re.compile(r"(?<!\$)\{\{-? *[\w.$/(]|\{%[-+ ]|<%[-=# ]")
"""Go, Jinja and ERB. `${{ }}` is not one: a GitHub workflow is plain YAML."""
_CONTROL_TAG = re.compile(
    r"\{%[-+ ]|<%[-# ]|\{\{[#^/]|\{\{-? *(if|range|with|end|define|block|include|toYaml)\b"
    r"|^[ \t]*+(\{\{|<%=).{0,300}(\}\}|%>)[ \t]*$",
    re.MULTILINE,
)
_VALUE_TAG = re.compile(r"(?<!\$)\{\{-? *[\w.$(].{0,300}?\}\}|<%=.{0,300}?%>")
_QUOTED = re.compile(rf"{jsonc.STRING}|'[^'\n]*'")
_TEMPLATE_FOLDERS = re.compile(r"(^|/)(templates?/|[^/]*\{\{)")


def is_in_folder(source: Source) -> bool:
    """Return whether the file has any tag, and lies where templates are kept."""
    return bool(_TEMPLATE_FOLDERS.search(source.path) and _TEMPLATE_TAG.search(source.text))


def is_template(source: Source) -> bool:
    """Return whether template tags control the file's structure, not just some values."""
    if _TEMPLATE_FOLDERS.search(source.path):
        return bool(_TEMPLATE_TAG.search(source.text))
    return bool(_CONTROL_TAG.search(_QUOTED.sub("", source.text)))


def filled_in(text: str) -> str:
    """Put a value of the same length in place of each tag that stands for one."""
    return _VALUE_TAG.sub(lambda tag: "1" * len(tag[0]), text)
