"""The keys that a config may have, and errors that name the file, the key and the nearest one."""

import json
import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from oracles.core.finding import Severity, Tempo

Table = dict[str, Any]

_LONGEST_SHOWN = 200


@dataclass(frozen=True)
class Value:
    expected: str
    accepts: Callable[[Any], bool]
    convert: Callable[[Any], object] = lambda value: value
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Section:
    keys: Mapping[str, "Value | Section"]
    others: "Section | None" = None
    """What a key that the user names holds, as in `[project."~/code/app"]`."""


OracleKeys = Mapping[str, Mapping[str, Value]]
"""For each built-in oracle, the keys that it has besides those of every oracle."""


def _one_of(*choices: str, convert: Callable[[Any], object] = str) -> Value:
    expected = " or ".join(f'"{choice}"' for choice in choices)
    return Value(expected, lambda value: value in choices, convert, choices)


def _are_words(values: Iterable[object]) -> bool:
    return all(isinstance(value, str) and "\0" not in value for value in values)


FLAG = Value("true or false", lambda value: isinstance(value, bool))
_SECONDS = Value(
    "a number above 0", lambda value: type(value) in (int, float) and 0 < value < math.inf
)
_COUNT = Value("a whole number above 0", lambda value: type(value) is int and value > 0)
WORDS = Value(
    "a list of strings", lambda value: isinstance(value, list) and _are_words(value), tuple
)
TEXT = Value("a string", lambda value: _are_words([value]))
_VARIABLES = Value(
    "a table of strings",
    lambda value: isinstance(value, dict) and _are_words([*value, *value.values()]),
    lambda value: tuple(sorted(value.items())),
)

_ANY_ORACLE = {
    "enabled": FLAG,
    "severity": _one_of(*Severity, convert=Severity),
    "exclude": WORDS,
    "ignore": WORDS,
    "timeout_s": _SECONDS,
}
TOOL_KEYS = {"args": WORDS, "env": _VARIABLES}
"""The further keys of an oracle that wraps a tool."""
_COMMAND = {
    "command": Value(
        'a list of words, such as ["make", "test"]',
        lambda value: WORDS.accepts(value) and bool(value),
        tuple,
    ),
    "tempo": _one_of("edit", "stop", convert=lambda name: Tempo[name.upper()]),
    "files": WORDS,
    "parser": _one_of("sarif", "lines"),
}
COMMAND_KEYS = frozenset(_COMMAND)
_TEAMS_OWN = Section({**_ANY_ORACLE, **TOOL_KEYS, **_COMMAND})
_SERVER = Section(
    {
        "enabled": FLAG,
        "diagnostics": FLAG,
        "command": _COMMAND["command"],
        "extensions": WORDS,
        "language": TEXT,
        "env": _VARIABLES,
    }
)
_DOCS = Section(
    {
        "rules_before_write": FLAG,
        "modules": WORDS,
        "drift": _one_of("advise", "block"),
        "refresh": _COMMAND["command"],
        **dict.fromkeys(("agent_lines", "claude_md_lines", "rule_lines", "critical"), _COUNT),
    }
)
_MEMORY = Section({"vault": TEXT, "sources": WORDS, "model": TEXT})


def for_project(oracles: OracleKeys, table: object) -> Section:
    """Beside `oracles`, it knows those to which `table` itself gives a command."""
    tables = {name: Section({**_ANY_ORACLE, **keys}) for name, keys in oracles.items()}
    for name, keys in _subtables(table, "oracle").items():
        if not COMMAND_KEYS.isdisjoint(keys):
            tables[name] = Section({**tables.get(name, _TEAMS_OWN).keys, **_TEAMS_OWN.keys})
    return Section(
        {
            "exclude": WORDS,
            "rule_dirs": WORDS,
            "edit": Section({"budget_ms": _COUNT, "format": _one_of("fix", "check", "off")}),
            "oracle": Section(tables),
            "lsp": Section({}, others=_SERVER),
            "docs": _DOCS,
            "memory": _MEMORY,
        }
    )


def for_user(oracles: OracleKeys, table: object) -> Section:
    projects = {}
    for folder, overrides in _subtables(table, "project").items():
        # A table for one project may adjust an oracle that only that project's config defines.
        names = {**dict.fromkeys(_subtables(overrides, "oracle"), TOOL_KEYS), **oracles}
        projects[folder] = Section({**for_project(names, overrides).keys, "path": WORDS})
    return Section(
        {
            **for_project(oracles, table).keys,
            "path": WORDS,
            "project_tools": _one_of("all", "trusted"),
            "slow_oracles": _COUNT,
            "project": Section(projects, others=Section({})),
        }
    )


def _subtables(table: object, key: str) -> dict[str, Table]:
    """Return the tables under `key`, from a config that has not been validated yet."""
    section = table.get(key) if isinstance(table, dict) else None
    if not isinstance(section, dict):
        return {}
    return {name: value for name, value in section.items() if isinstance(value, dict)}


def check(
    table: Table, section: Section, report: Callable[[str], None], at: tuple[str, ...] = ()
) -> Table:
    """The valid part of `table`, converted. Each key that is left out is reported."""
    where = f" in [{'.'.join(at)}]" if at else ""
    valid: Table = {}
    for key, value in table.items():
        match section.keys.get(key, section.others):
            case None:
                known = f"; the keys are {', '.join(section.keys)}"
                report(f"unknown key {_shown(key)}{where}{suggestion(key, section.keys) or known}")
            case Section() as inner if isinstance(value, dict):
                valid[key] = check(value, inner, report, (*at, key))
            case Section():
                report(f"{_shown(key)}{where} must be a table, not {_shown(value)}")
            case Value() as rule if rule.accepts(value):
                valid[key] = rule.convert(value)
            case Value() as rule:
                hint = suggestion(str(value), rule.choices)
                report(f"{_shown(key)}{where} must be {rule.expected}, not {_shown(value)}{hint}")
    return valid


def suggestion(word: str, valid: Iterable[str]) -> str:
    """For the end of an error's message. It is empty if nothing is near."""
    nearest = get_close_matches(word.lower(), list(valid), n=1, cutoff=0.5)
    return f'; did you mean "{nearest[0]}"?' if nearest else ""


def suggestion_or_list(word: str, valid: Collection[str]) -> str:
    names = dict.fromkeys(valid)
    verb = "is" if len(names) == 1 else "are"
    return suggestion(word, names) or f"; there {verb} {', '.join(names)}"


def _shown(value: object) -> str:
    # A table here is usually `env`, whose values are nobody's business.
    if isinstance(value, dict):
        return "a table with other values"
    shown = json.dumps(value, ensure_ascii=False, default=str)
    # Not cut short: half a token would no longer be recognised and masked.
    return shown if len(shown) <= _LONGEST_SHOWN else "a long value"
