"""Skips rules that cannot match a text, so that ast-grep need not compile them, or even start.

When in doubt, a rule is kept.
"""

import re
from typing import Any

from oracles.core import languages
from oracles.core.change import Source

_LANGUAGES = {
    ("python", "py"): languages.PYTHON + languages.NOTEBOOK,
    ("rust", "rs"): languages.RUST,
    ("go", "golang"): languages.GO,
    ("javascript", "js", "jsx"): languages.JAVASCRIPT,
    ("typescript", "ts"): languages.TYPESCRIPT,
    ("tsx",): languages.TSX,
    ("json",): (".json",),
    ("yaml", "yml"): languages.YAML,
    (): (".toml", ".txt"),
}
_NAMES_BY_SUFFIX = {suffix: names for names, suffixes in _LANGUAGES.items() for suffix in suffixes}
_KNOWN_NAMES = {name for names in _LANGUAGES for name in names}

_WORD = re.compile(r"(?<![\w$\\])[A-Za-z_]\w*", re.ASCII)
"""In a pattern, a word that is neither a metavariable nor part of an escape."""
_RELATIONS = ("has", "inside", "precedes", "follows")


def speaks_language(fields: dict[str, Any], source: Source) -> bool:
    """Return whether the rule may apply to this file type, if sgconfig.yml remaps no suffixes."""
    language = str(fields.get("language")).lower()
    names = _NAMES_BY_SUFFIX.get(source.suffix)
    return names is None or language in names or language not in _KNOWN_NAMES


def grammar(fields: dict[str, Any], source: Source) -> str | None:
    """Name the grammar of a rule that certainly applies to this file type."""
    names = _NAMES_BY_SUFFIX.get(source.suffix, ())
    is_certain = str(fields.get("language")).lower() in names and source.path.endswith(
        source.suffix
    )
    return names[0] if is_certain else None


def suffixes(fields: dict[str, Any]) -> tuple[str, ...]:
    """Return the suffixes of the rule's language, or none if we do not know it."""
    language = str(fields.get("language")).lower()
    return next((ends for names, ends in _LANGUAGES.items() if language in names), ())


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
