"""Skips rules that cannot match a text, so that ast-grep need not compile them, or even start.

When in doubt, a rule is kept.
"""

import re
from typing import Any

from oracles.core import languages
from oracles.core.change import Source

_ALIASES = {
    "py": "python",
    "rs": "rust",
    "golang": "go",
    "yml": "yaml",
    "js": "javascript",
    "jsx": "javascript",
    "ts": "typescript",
}
_SUFFIXES = {
    "python": languages.PYTHON + languages.NOTEBOOK,
    "rust": languages.RUST,
    "go": languages.GO,
    "javascript": languages.JAVASCRIPT,
    "typescript": languages.TYPESCRIPT,
    "tsx": languages.TSX,
    "json": (".json",),
    "yaml": languages.YAML,
}
_KNOWN_SUFFIXES = {".toml", ".txt"}.union(*_SUFFIXES.values())

_WORD = re.compile(r"(?<![\w$\\])[A-Za-z_]\w*", re.ASCII)
"""In a pattern, a word that is neither a metavariable nor part of an escape."""
_RELATIONS = ("has", "inside", "precedes", "follows")


def language_of(fields: dict[str, Any]) -> str:
    """Return the usual name of a rule's language, which may be written as `TS` or `py`."""
    language = str(fields.get("language")).lower()
    return _ALIASES.get(language, language)


def suffixes(fields: dict[str, Any]) -> tuple[str, ...]:
    """Return the suffixes of the rule's language, or none if we do not know it."""
    return _SUFFIXES.get(language_of(fields), ())


def may_apply(fields: dict[str, Any], source: Source) -> bool:
    """Return whether the rule may apply to this file type, if sgconfig.yml remaps no suffixes."""
    own = suffixes(fields)
    return not own or source.suffix in own or source.suffix not in _KNOWN_SUFFIXES


def grammar(fields: dict[str, Any], source: Source) -> str | None:
    """Name the grammar of a rule that certainly applies to this file type."""
    is_certain = source.suffix in suffixes(fields) and source.path.endswith(source.suffix)
    return language_of(fields) if is_certain else None


def has_words(rule: object, text: str) -> bool:
    """Return whether the lower-case `text` has every literal word that the rule requires."""
    if not isinstance(rule, dict):
        return True
    pattern, choices, parts = rule.get("pattern"), rule.get("any"), rule.get("all")
    # A pattern given as a mapping may select only a part of itself, or compare loosely.
    words = _WORD.findall(pattern.lower()) if isinstance(pattern, str) else []
    required = [*(parts if isinstance(parts, list) else []), *map(rule.get, _RELATIONS)]
    return (
        all(word in text for word in words)
        and all(has_words(part, text) for part in required)
        and (not isinstance(choices, list) or any(has_words(part, text) for part in choices))
    )
