"""The YAML between the two `---` lines that open a Markdown file."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

_OPENING = re.compile(r"---[ \t]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_PAIR = re.compile(r"^([\w-]+)[ \t]*:(?!//)[ \t]*(.*)", re.MULTILINE)
_PROSE = re.compile(r"""^([\w-]+:[ \t]+)([^|>\s].*)$""", re.MULTILINE)
_RUNS_ON = re.compile(r"""(?:\[[^\[\]"']*\]|"[^"\\]*"|'[^']*')[ \t]+[^#\s]""")
"""Text that only opens like a list or a string, as in `[Beta] Reviews code`."""
_LONGEST = 50_000


@dataclass(frozen=True)
class Frontmatter:
    fields: Mapping[str, Any] = field(default_factory=dict)
    """Every scalar is a string. Where the YAML is broken, these are the lines that still read."""
    lines: Mapping[str, int] = field(default_factory=dict)
    """Where each key stands."""
    length: int = 0
    """In lines, with both `---`."""
    error: tuple[int, str] | None = None
    """A line, and what is wrong there."""

    def text(self, key: str) -> str:
        value = self.fields.get(key)
        return value.strip() if isinstance(value, str) else ""

    def words(self, key: str) -> tuple[str, ...]:
        """A list, or one string. Commas outside braces divide, as they do for Claude Code."""
        value = self.fields.get(key)
        items = [each for each in (value if isinstance(value, list) else [value]) if each]
        parts = (
            part.strip()
            for item in items
            if isinstance(item, str)
            for part in re.findall(r"(?:\{[^{}]*+(?:\{[^{}]*+\}[^{}]*+)*+\}|[^,])+", item)
        )
        return tuple(filter(None, parts))


def parse(text: str) -> Frontmatter:
    opening = _OPENING.match(text)
    if opening is None:
        return Frontmatter()
    closing = _CLOSING.search(text, opening.end(), _LONGEST)
    block = text[opening.end() : closing.start() if closing else _LONGEST]
    if closing is None:
        block = block.partition("\n\n")[0]
    pairs = list(_PAIR.finditer(block))
    if not pairs:
        # A page may open with a horizontal rule.
        return Frontmatter(length=2 if closing and not block else 0)

    lines = {pair[1]: block.count("\n", 0, pair.start()) + 2 for pair in pairs[:200]}
    length = block.count("\n") + 2 if closing else 0
    fields, error = _load(block) if closing else (None, (1, "no line `---` closes it"))
    if fields is None:
        fields = {pair[1]: pair[2].partition(" #")[0].strip(" \t\"'") for pair in pairs}
    return Frontmatter(fields, lines, length, error)


def render(fields: Mapping[str, object]) -> str:
    import yaml

    block = yaml.safe_dump(dict(fields), allow_unicode=True, sort_keys=False, width=1000)
    return f"---\n{block}---\n"


def _load(block: str) -> tuple[dict[str, Any] | None, tuple[int, str] | None]:
    # A hook that meets no frontmatter does not pay for this import.
    import yaml

    from oracles.core.yaml_loader import Loader

    # Claude Code also takes `paths: **/*.py` and `description: Use it: always`, unlike YAML.
    quoted = _PROSE.sub(lambda pair: pair[1] + _quoted(pair[2]), block)
    try:
        fields = yaml.load(quoted, Loader)
    except yaml.MarkedYAMLError as error:
        # A bracket or a quote that is never closed is met at the end, and fixed where it opens.
        is_unclosed = error.context and re.search("flow|quoted|simple key", error.context)
        mark = error.context_mark if is_unclosed else error.problem_mark
        # YAML also ends a line at a lone carriage return.
        line = quoted.count("\n", 0, mark.index if mark else 0) + 2
        return None, (line, error.problem or "it is not YAML")
    except (yaml.YAMLError, RecursionError):
        return None, (2, "it is not YAML")
    return (fields, None) if isinstance(fields, dict) else (None, (2, "it is not a table of keys"))


def _quoted(value: str) -> str:
    bare = value.partition(" #")[0].rstrip()
    if value.startswith(("[", '"', "'")):
        return json.dumps(bare, ensure_ascii=False) if _RUNS_ON.match(value) else value
    is_awkward = bare.startswith(("*", "@", "`", "%", "!")) or ": " in f"{bare} "
    is_table = bare.startswith("{") and ":" in bare
    if bare.startswith("#") or is_table or not (is_awkward or bare.startswith("{")):
        return value
    return json.dumps(bare, ensure_ascii=False)
