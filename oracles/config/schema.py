"""Describes the types of a config's values, and validates a config against them."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from oracles.core import toml
from oracles.core.errors import OraclesError
from oracles.core.tables import Table

_MAX_SHOWN = 200


@dataclass(frozen=True)
class Value:
    """The type of a key's value."""

    expected: str
    """Completes the error "... must be"."""
    accepts: Callable[[Any], bool]
    convert: Callable[[Any], object] = lambda value: value
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Section:
    """A TOML table, and the keys that it allows."""

    keys: Mapping[str, "Value | Section"]
    others: "Value | Section | None" = None
    """The schema for keys that the user names, as in `[lsp.NAME]`."""
    elsewhere: Collection[str] = ()
    """The tables that only the user's own config may have."""


OracleKeys = Mapping[str, Mapping[str, Value]]
"""The `config_keys` of each built-in oracle, by name."""


def one_of(*choices: str, convert: Callable[[Any], object] = str) -> Value:
    expected = " or ".join(f'"{choice}"' for choice in choices)
    return Value(expected, lambda value: value in choices, convert, choices)


def list_of_tables(keys: Mapping[str, Value], required: str) -> Value:
    """Describe a list of tables. They stay as written, so that trust can show them."""

    def accepts(table: object) -> bool:
        if not isinstance(table, dict) or required not in table:
            return False
        return all(key in keys and keys[key].accepts(value) for key, value in table.items())

    described = "; ".join(f'"{key}", {value.expected}' for key, value in keys.items())
    return Value(
        f'a list of tables, each with "{required}" and no key but these ({described})',
        lambda value: isinstance(value, list) and all(map(accepts, value)),
    )


def is_opt_in(keys: Mapping[str, Value]) -> bool:
    """Return whether the oracle with these `config_keys` is off until the user turns it on."""
    return keys.get("enabled") is CONSENT


def are_strings(values: Iterable[object]) -> bool:
    return all(isinstance(value, str) and "\0" not in value for value in values)


def _is_regex(value: object) -> bool:
    try:
        return isinstance(value, str) and bool(re.compile(value))
    except (re.error, RecursionError, OverflowError):
        return False


FLAG = Value("true or false", lambda value: isinstance(value, bool))
CONSENT = Value("true or false", lambda value: isinstance(value, bool))
"""As an oracle's `enabled` key: the oracle is off by default, and `true` needs trust."""
WORDS = Value(
    "a list of strings", lambda value: isinstance(value, list) and are_strings(value), tuple
)
TEXT = Value("a string", lambda value: are_strings([value]))

REGEX = Value("a regular expression", _is_regex)

FOLDER = Value(
    "a relative path inside the project",
    lambda value: TEXT.accepts(value) and not re.search(r"^/|(^|/)\.\.(/|$)", value),
)


def check(
    table: Table, section: Section, report: Callable[[str], None], at: tuple[str, ...] = ()
) -> Table:
    """Return the valid part of `table`, converted, and report each key that is dropped."""
    where = f" in [{'.'.join(at)}]" if at else ""
    valid: Table = {}
    for key, value in table.items():
        match section.keys.get(key, section.others):
            case None if key in section.elsewhere:
                report(f"[{key}] is read only from your user config; move it there")
            case None:
                known = f"; the keys are {', '.join(section.keys)}"
                report(f"unknown key {_show(key)}{where}{suggestion(key, section.keys) or known}")
            case Section() as inner if isinstance(value, dict):
                valid[key] = check(value, inner, report, (*at, key))
            case Section():
                report(f"{_show(key)}{where} must be a table, not {_show(value)}")
            case Value() as rule if rule.accepts(value):
                valid[key] = rule.convert(value)
            case Value() as rule:
                hint = suggestion(str(value), rule.choices)
                report(f"{_show(key)}{where} must be {rule.expected}, not {_show(value)}{hint}")
    return valid


def parse(text: str, section: Section, file: str) -> Table:
    """Read a TOML file that is of no use unless all of it is valid."""
    try:
        return check(toml.loads(text), section, refusing(file))
    except (toml.TOMLDecodeError, RecursionError) as error:
        raise OraclesError(f"{file}: not valid TOML: {error}") from error


def refusing(file: str) -> Callable[[str], None]:
    """Return a `report` for `check` that raises at the first problem."""

    def refuse(problem: str) -> None:
        raise OraclesError(f"{file}: {problem}")

    return refuse


def suggestion(word: str, valid: Iterable[str]) -> str:
    """Return a "did you mean" suffix for an error message, or "" if nothing is close."""
    nearest = get_close_matches(word.lower(), list(valid), n=1, cutoff=0.5)
    return f'; did you mean "{nearest[0]}"?' if nearest else ""


def suggestion_or_list(word: str, valid: Collection[str]) -> str:
    names = dict.fromkeys(valid)
    verb = "is" if len(names) == 1 else "are"
    return suggestion(word, names) or f"; there {verb} {', '.join(names)}"


def _show(value: object) -> str:
    # A table here is usually `env`, whose values may be secret.
    if isinstance(value, dict):
        return "a table with other values"
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return "tables with other values"
    shown = json.dumps(value, ensure_ascii=False, default=str)
    # Never truncate: half a secret would no longer be recognised and masked.
    return shown if len(shown) <= _MAX_SHOWN else "a long value"
