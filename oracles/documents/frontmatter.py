"""The YAML between the two `---` lines that open a Markdown file."""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from oracles.core import tables

_OPENING = re.compile(r"---[ \t]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_PAIR = re.compile(r"^([\w-]+)[ \t]*:(?!//)[ \t]*(.*)", re.MULTILINE)
_PROSE = re.compile(r"""^([\w-]+:[ \t]+)([^|>\s].*)$""", re.MULTILINE)
_FALSE_START = re.compile(r"""(?:\[[^\[\]"']*\]|"[^"\\]*"|'[^']*')[ \t]+[^#\s]""")
"""Text that only starts like a list or a string, as in `[Beta] Reviews code`."""
_CONTINUATION = r"(?:\n(?:[ \t]*(?:#.*)?\n)*(?:[ \t]+[^\s#]|-[ \t]).*)*"
"""The rest of a value: indented lines and list items, with any gaps between them."""
_MAX_CHARS = 50_000
_MAX_FOR_LIBYAML = 600


@dataclass(frozen=True)
class Frontmatter:
    fields: Mapping[str, Any] = field(default_factory=dict)
    """Every scalar is a string. If the YAML is broken, this holds the lines that still parse."""
    lines: Mapping[str, int] = field(default_factory=dict)
    """The line number of each key."""
    length: int = 0
    """In lines, with both `---`."""
    error: tuple[int, str] | None = None
    """A line number and the problem there."""
    spellings: Mapping[str, str] = field(default_factory=dict)
    """How the file writes each key that `renamed` has changed."""

    def renamed(self, meaning: Callable[[str], str]) -> "Frontmatter":
        """Rename the keys that have a `meaning`, such as `statut`, unless that name is taken."""
        spellings = {meaning(key): key for key in self.fields if meaning(key) not in self.fields}
        names = {key: name for name, key in spellings.items() if name}
        if not names:
            return self
        fields = {names.get(key, key): value for key, value in self.fields.items()}
        lines = {names.get(key, key): line for key, line in self.lines.items()}
        return replace(self, fields=fields, lines=lines, spellings=spellings)

    def text(self, key: str) -> str:
        value = self.fields.get(key)
        # Obsidian keeps many a single value in a list, and an unquoted [[link]] is two deep.
        while isinstance(value, list) and len(value) == 1:
            value = value[0]
        return value.strip() if isinstance(value, str) else ""

    def words(self, key: str) -> tuple[str, ...]:
        """Return a list's items or a string, split at commas outside braces as in Claude Code."""
        parts = []
        for item in tables.items(self.fields.get(key)):
            if isinstance(item, str):
                parts += re.findall(r"(?:\{[^{}]*+(?:\{[^{}]*+\}[^{}]*+)*+\}|[^,])+", item)
        return tuple(part.strip() for part in parts if part.strip())


def parse(text: str) -> Frontmatter:
    opening = _OPENING.match(text)
    if opening is None:
        return Frontmatter()
    closing = _CLOSING.search(text, opening.end(), _MAX_CHARS)
    block = text[opening.end() : closing.start() if closing else _MAX_CHARS]
    # French puts a no-break space beside a colon, which YAML would not take for one.
    block = re.sub("[\xa0\u202f](?=:)|(?<=:)[\xa0\u202f]", " ", block)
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


def edit(block: str, fields: Mapping[str, object]) -> str:
    """Set keys in a block that lacks its closing `---`, and leave all other lines unchanged."""
    for key, value in fields.items():
        new = ""
        if value is not None:
            new = render({key: value}).removeprefix("---").removesuffix("\n---\n")
        old = re.search(rf"\n{re.escape(key)}[^\S\n]*:.*{_CONTINUATION}", block)
        block = block[: old.start()] + new + block[old.end() :] if old else block + new
    return block


def _load(block: str) -> tuple[dict[str, Any] | None, tuple[int, str] | None]:
    # Imported here so that a hook with no frontmatter to parse does not pay for it.
    import yaml

    from oracles.core.yaml_loader import Loader

    # Claude Code also takes `paths: **/*.py` and `description: Use it: always`, unlike YAML.
    quoted = _PROSE.sub(lambda pair: pair[1] + _quoted(pair[2]), block)
    # libyaml is ten times as fast, but has neither our limit on nesting nor our care for escapes.
    if yaml.__with_libyaml__ and len(quoted) < _MAX_FOR_LIBYAML and "\\" not in quoted:
        with suppress(yaml.YAMLError, RecursionError, UnicodeError):
            if isinstance(fields := yaml.load(quoted, yaml.CBaseLoader), dict):
                return fields, None
    try:
        fields = yaml.load(quoted, Loader)
    except yaml.MarkedYAMLError as error:
        # An unclosed bracket or quote is detected at the end, but must be fixed where it opens.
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
        return json.dumps(bare, ensure_ascii=False) if _FALSE_START.match(value) else value
    breaks_yaml = bare.startswith(("*", "@", "`", "%", "!")) or ": " in f"{bare} "
    is_table = bare.startswith("{") and ":" in bare
    if bare.startswith("#") or is_table or not (breaks_yaml or bare.startswith("{")):
        return value
    return json.dumps(bare, ensure_ascii=False)
