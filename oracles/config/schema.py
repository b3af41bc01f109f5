"""Declares the keys that a config may have, and validates a config against them.

To add a key for one oracle, put it in that oracle's `config_keys`, as in `{"allow": WORDS}`, and
read it with `settings.of(NAME).get("allow", ())`.

To add any other key, put it in its `Section` below, and add a field with the same name and a
default to the matching class in `settings`. A top-level key also needs a line in `loader.load`. If
the key can run a program or read outside the project, list it in `trust_store`.
"""

import json
import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from oracles.core import toml
from oracles.core.errors import OraclesError
from oracles.core.finding import Severity, Tempo

Table = dict[str, Any]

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


OracleKeys = Mapping[str, Mapping[str, Value]]
"""The `config_keys` of each built-in oracle, by name."""


def one_of(*choices: str, convert: Callable[[Any], object] = str) -> Value:
    expected = " or ".join(f'"{choice}"' for choice in choices)
    return Value(expected, lambda value: value in choices, convert, choices)


def tables(keys: Mapping[str, Value], required: str) -> Value:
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


def _are_strings(values: Iterable[object]) -> bool:
    return all(isinstance(value, str) and "\0" not in value for value in values)


def _is_regex(value: object) -> bool:
    try:
        return isinstance(value, str) and bool(re.compile(value))
    except (re.error, RecursionError, OverflowError):
        return False


FLAG = Value("true or false", lambda value: isinstance(value, bool))
CONSENT = Value("true or false", lambda value: isinstance(value, bool))
"""As an oracle's `enabled` key: the oracle is off by default, and `true` needs trust."""
_POSITIVE = Value(
    "a number above 0", lambda value: type(value) in (int, float) and 0 < value < math.inf
)
_COUNT = Value("a whole number above 0", lambda value: type(value) is int and value > 0)
WORDS = Value(
    "a list of strings", lambda value: isinstance(value, list) and _are_strings(value), tuple
)
TEXT = Value("a string", lambda value: _are_strings([value]))
_ARGV = Value(
    'a list of words, such as ["make", "test"]',
    lambda value: WORDS.accepts(value) and bool(value),
    tuple,
)
_ENV = Value(
    "a table of strings",
    lambda value: isinstance(value, dict) and _are_strings([*value, *value.values()]),
    lambda value: tuple(sorted(value.items())),
)

REGEX = Value("a regular expression", _is_regex)
_STATUSES = Value(
    "a list of exit statuses",
    lambda value: isinstance(value, list) and all(type(item) is int for item in value),
    tuple,
)

_REQUIREMENT = Value(
    'a package and its version, such as "ruff==0.6.9" or "prettier@3.3.3"',
    lambda value: (
        isinstance(value, str) and bool(re.fullmatch(r"@?\w[\w./-]*(==|@)[\w.-]+", value))
    ),
)
_FOLDER = Value(
    "a relative path inside the project",
    lambda value: TEXT.accepts(value) and not re.search(r"^/|(^|/)\.\.(/|$)", value),
)

_COMMON_KEYS = {
    "enabled": FLAG,
    "severity": one_of(*Severity, convert=Severity),
    "paths": WORDS,
    "exclude": WORDS,
    "ignore": WORDS,
    "requires": _REQUIREMENT,
    "timeout_s": _POSITIVE,
}
TOOL_KEYS = {"args": WORDS, "env": _ENV}
"""The default `config_keys`, for an oracle that wraps a program."""
_COMMAND = {
    "command": _ARGV,
    "tempo": one_of("edit", "stop", convert=lambda name: Tempo[name.upper()]),
    "files": WORDS,
    "folder": _FOLDER,
    "parser": one_of("sarif", "lines"),
    # `checks/rows/row.py` explains these.
    "scope": one_of("file", "project"),
    "regenerates": WORDS,
    "registry": one_of("pypi", "npm"),
    "exit_codes": _STATUSES,
    "config_options": _ENV,
    **dict.fromkeys(("formats", "needs_config", "reads_others", "writes"), FLAG),
    **dict.fromkeys(("configs", "comes_with", "exclude_options", "subcommands"), WORDS),
    **dict.fromkeys(("drop_args", "check_args", "parse_errors", "stop_rules"), WORDS),
    **dict.fromkeys(("replaced_by", "install", "run_beside", "message", "fix_command"), TEXT),
    **dict.fromkeys(("exclude_file", "file_prefix"), TEXT),
    **dict.fromkeys(("pattern", "advice", "strict", "lenient", "declines", "unsupported"), REGEX),
}
COMMAND_KEYS = frozenset(_COMMAND)
CUSTOM_ORACLE = Section({**_COMMON_KEYS, **TOOL_KEYS, **_COMMAND})
_SERVER = Section(
    {
        "enabled": FLAG,
        "diagnostics": FLAG,
        "command": _ARGV,
        "extensions": WORDS,
        "language": TEXT,
        "env": _ENV,
    }
)
_DOCS = Section(
    {
        "rules_before_write": FLAG,
        "modules": WORDS,
        "drift": one_of("advise", "block"),
        "refresh": _ARGV,
        **dict.fromkeys(("agent_lines", "claude_md_lines", "rule_lines", "critical"), _COUNT),
    }
)
_MEMORY = Section({"vault": TEXT, "sources": WORDS, "model": TEXT, "project": TEXT})
_SOURCE = Section(
    {
        "service": one_of("gitea", "github", "gitlab", "jira", "confluence", "slack"),
        "url": TEXT,
        "scope": WORDS,
        "token_env": TEXT,
    }
)
_REMOTES = {"source": Section({}, others=_SOURCE), "team": Section({"database": TEXT})}
"""Only the user may name hosts and tokens. Otherwise a clone could collect a token."""


def for_project(oracles: OracleKeys, table: object) -> Section:
    """Build the schema of a project's config. `table` is read for its custom oracles' names."""
    sections = {name: Section({**_COMMON_KEYS, **keys}) for name, keys in oracles.items()}
    for name, keys in _subtables(table, "oracle").items():
        if not COMMAND_KEYS.isdisjoint(keys):
            built_in = sections.get(name, CUSTOM_ORACLE)
            sections[name] = Section({**built_in.keys, **CUSTOM_ORACLE.keys})
    return Section(
        {
            "exclude": WORDS,
            "rule_dirs": WORDS,
            "edit": Section({"budget_ms": _COUNT, "format": one_of("fix", "check", "off")}),
            "gate": Section({"before_push": FLAG}),
            "oracle": Section(sections),
            "lsp": Section({}, others=_SERVER),
            "docs": _DOCS,
            "memory": _MEMORY,
        }
    )


def for_user(oracles: OracleKeys, table: object) -> Section:
    """Build the schema of the user's config: a project's keys, plus some personal ones."""
    projects = {}
    for folder, overrides in _subtables(table, "project").items():
        # A table for one project may adjust an oracle that only that project's config defines.
        names = {**dict.fromkeys(_subtables(overrides, "oracle"), TOOL_KEYS), **oracles}
        keys = for_project(names, overrides).keys
        projects[folder] = Section({**keys, **_REMOTES, "path": WORDS})
    return Section(
        {
            **for_project(oracles, table).keys,
            **_REMOTES,
            "path": WORDS,
            "project_tools": one_of("all", "trusted"),
            "slow_oracles": _COUNT,
            "build_cache_gb": _POSITIVE,
            "server_memory_mb": _COUNT,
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
    """Return the valid part of `table`, converted, and report each key that is dropped."""
    where = f" in [{'.'.join(at)}]" if at else ""
    valid: Table = {}
    for key, value in table.items():
        match section.keys.get(key, section.others):
            case None if key in _REMOTES and at in ((), ("tool", "oracles")):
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
