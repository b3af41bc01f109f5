"""Declares the keys that a config may have.

To add a key for one oracle, put it in that oracle's `config_keys`, as in `{"allow": WORDS}`, and
read it with `settings.of(NAME).get("allow", ())`.

To add any other key, put it in its `Section` below, and add a field with the same name and a
default to the matching class in `settings`. A top-level key also needs a line in `loader.load`. If
the key can run a program or read outside the project, list it in `trust_store`.
"""

import math
import re

from oracles.config.schema import (
    FLAG,
    FOLDER,
    REGEX,
    TEXT,
    WORDS,
    OracleKeys,
    Section,
    Value,
    are_strings,
    one_of,
)
from oracles.core import tables
from oracles.core.finding import Severity, Tempo
from oracles.core.tables import Table

_POSITIVE = Value(
    "a number above 0", lambda value: type(value) in (int, float) and 0 < value < math.inf
)
_COUNT = Value("a whole number above 0", lambda value: type(value) is int and value > 0)
_ARGV = Value(
    'a list of words, such as ["make", "test"]',
    lambda value: WORDS.accepts(value) and bool(value),
    tuple,
)
_ENV = Value(
    "a table of strings",
    lambda value: isinstance(value, dict) and are_strings([*value, *value.values()]),
    lambda value: tuple(sorted(value.items())),
)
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
    "folder": FOLDER,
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
        },
        elsewhere=_REMOTES,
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


def _subtables(config: object, key: str) -> dict[str, Table]:
    """Return the tables under `key`, from a config that has not been validated yet."""
    section = tables.table(config, key)
    return {name: value for name, value in section.items() if isinstance(value, dict)}
