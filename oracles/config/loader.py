"""Reads the config files and merges them, later layers winning key by key."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial, reduce
from pathlib import Path

from oracles.config import known_keys, schema, trust_store
from oracles.config.schema import OracleKeys
from oracles.config.settings import (
    DocsSettings,
    MemorySettings,
    OracleSettings,
    ServerSettings,
    Settings,
    SourceSettings,
    names_a_folder,
)
from oracles.core import toml
from oracles.core.errors import OraclesError
from oracles.core.tables import Table
from oracles.git import repo
from oracles.system import dirs, files

FILE_NAME = "oracles.toml"


@dataclass
class Problems:
    messages: list[str] = field(default_factory=list)
    has_unread_file: bool = False

    def add(self, file: str, message: str) -> None:
        self.messages.append(f"{file}: {message}")


def load(root: Path, env: Mapping[str, str], oracles: OracleKeys, *, needs_trust: bool) -> Settings:
    """Load the settings. A bad config never raises: one typo must not disable every check."""
    problems = Problems()
    personal = _personal_layer(env, oracles, problems)
    project = project_layer(root, oracles, problems)

    untrusted: list[str] = []
    confined = needs_trust and personal.get("project_tools", _default_tools(env)) == "trusted"
    grants = trust_store.grants(project, root, env, oracles) if needs_trust else []
    if confined or grants:
        try:
            trusted = trust_store.read(root, env)
        except OraclesError as error:
            problems.messages.append(str(error))
            trusted = None
        confined = confined and trusted is None
        for grant in grants:
            if grant.digest not in (trusted or ()):
                grant.withdraw_from(project)
                untrusted.append(grant.name)

    overrides = list(_project_overrides(personal, root, env))
    layers = [personal, project, *overrides, _env_layer(env, problems)]
    if problems.has_unread_file:
        # The broken file may be the one that says not to rewrite anything.
        layers.append({"edit": {"format": "off"}})
    merged = reduce(_merge, layers)
    oracle_tables = merged.get("oracle", {})
    problems.messages += _incomplete_oracles(oracle_tables, oracles)
    for name, keys in oracle_tables.items():
        if name in oracles and keys.get("command") == ():
            if schema.is_opt_in(oracles[name]) and not _opted_in(name, [personal, *overrides]):
                continue
            # An agent can edit the config, so a built-in oracle stays until the user trusts its
            # replacement. The arguments were not meant for it.
            for key in ("command", "args", "env"):
                keys.pop(key, None)
    problems.messages += _incomplete_servers(merged.get("lsp", {}))
    return Settings(
        exclude=merged.get("exclude", ()),
        rule_dirs=tuple(dirs.expand(name, env, root) for name in merged.get("rule_dirs", ())),
        path=merged.get("path", ()),
        **merged.get("edit", {}),
        **merged.get("gate", {}),
        oracles={name: OracleSettings.from_table(keys) for name, keys in oracle_tables.items()},
        servers={name: ServerSettings(**keys) for name, keys in merged.get("lsp", {}).items()},
        docs=DocsSettings(**merged.get("docs", {})),
        memory=_memory(merged.get("memory", {}), root, env),
        sources=tuple(
            SourceSettings(name, **keys) for name, keys in merged.get("source", {}).items()
        ),
        team_database=merged.get("team", {}).get("database", ""),
        slow_oracles=personal.get("slow_oracles", Settings.slow_oracles),
        build_cache_gb=personal.get("build_cache_gb", Settings.build_cache_gb),
        server_memory_mb=personal.get("server_memory_mb"),
        may_run_project_code=not confined,
        problems=tuple(problems.messages),
        untrusted=tuple(untrusted),
    )


def project_layer(root: Path, oracles: OracleKeys, problems: Problems) -> Table:
    if os.path.lexists(root / FILE_NAME):
        table = _read(root / FILE_NAME, FILE_NAME, problems)
        report = partial(problems.add, FILE_NAME)
        return schema.check(table, known_keys.for_project(oracles, table), report)
    # A broken pyproject.toml that does not mention us is left to the syntax oracle.
    if "oracles" not in files.text_or_empty(root / "pyproject.toml"):
        return {}
    report = partial(problems.add, "pyproject.toml")
    tools = _read(root / "pyproject.toml", "pyproject.toml", problems).get("tool")
    wrapped = {"oracles": tools.get("oracles", {})} if isinstance(tools, dict) else {}
    section = known_keys.for_project(oracles, wrapped.get("oracles"))
    valid = schema.check(wrapped, schema.Section({"oracles": section}), report, at=("tool",))
    return dict(valid.get("oracles", {}))


def _opted_in(oracle: str, layers: list[Table]) -> bool:
    return any(layer.get("oracle", {}).get(oracle, {}).get("enabled") for layer in layers)


def _memory(keys: Table, root: Path, env: Mapping[str, str]) -> MemorySettings:
    vault, model = keys.get("vault"), keys.get("model") or MemorySettings.model
    is_folder = names_a_folder(str(model))
    return MemorySettings(
        dirs.expand(vault, env, root) if vault else MemorySettings.vault,
        tuple(dirs.expand(name, env, root) for name in keys.get("sources", ())),
        dirs.expand(str(model), env, root) if is_folder else model,
        keys.get("project", "").strip(),
    )


def _personal_layer(env: Mapping[str, str], oracles: OracleKeys, problems: Problems) -> Table:
    path = dirs.child(dirs.config(env), FILE_NAME)
    table = _read(path, str(path), problems)
    if not table:
        return {}
    return schema.check(
        table, known_keys.for_user(oracles, table), partial(problems.add, str(path))
    )


def _default_tools(env: Mapping[str, str]) -> str:
    """Return the fallback for `project_tools`. A typo in it must not lift the restriction."""
    text = files.text_or_empty(dirs.child(dirs.config(env), FILE_NAME))
    return "trusted" if re.search(r"^\s*project_tools\b", text, re.MULTILINE) else "all"


def _project_overrides(personal: Table, root: Path, env: Mapping[str, str]) -> Iterator[Table]:
    for name, table in personal.get("project", {}).items():
        named = dirs.expand(name, env, dirs.home(env))
        if repo.common_folder(named) == repo.common_folder(root):
            yield table


def _incomplete_oracles(tables: Table, built_in: OracleKeys) -> Iterator[str]:
    for name, keys in tables.items():
        if "command" in keys:
            continue
        if name not in built_in:
            hint = schema.suggestion(name, built_in)
            yield f'{FILE_NAME}: [oracle.{name}] is not built in, and has no "command"{hint}'
        elif stray := sorted(known_keys.COMMAND_KEYS.intersection(keys) - set(built_in[name])):
            yield f'{FILE_NAME}: "{stray[0]}" in [oracle.{name}] needs a "command"'


def _incomplete_servers(tables: Table) -> Iterator[str]:
    known = toml.loads((dirs.bundled("lsp") / "servers.toml").read_text()) if tables else {}
    for name, keys in tables.items():
        if name not in known and not ("command" in keys and keys.get("extensions")):
            hint = schema.suggestion(name, known)
            yield f'{FILE_NAME}: [lsp.{name}] needs "command" and "extensions"{hint}'


def _env_layer(env: Mapping[str, str], problems: Problems) -> Table:
    budget = env.get("ORACLES_BUDGET_MS", "").strip()
    if budget.isdecimal() and int(budget) > 0:
        return {"edit": {"budget_ms": int(budget)}}
    if budget:
        message = f'ORACLES_BUDGET_MS must be a whole number above 0, not "{budget}"'
        problems.messages.append(message)
    return {}


def _read(path: Path, name: str, problems: Problems) -> Table:
    try:
        content = files.read(path)
        return toml.loads(content.text) if content else {}
    except files.UnreadableError as error:
        problems.add(name, str(error))
    except (toml.TOMLDecodeError, RecursionError) as error:
        problems.add(name, f"not valid TOML: {error}")
    problems.has_unread_file = True
    return {}


def _merge(lower: Table, upper: Table) -> Table:
    return lower | {
        key: _merge(lower.get(key, {}), value) if isinstance(value, dict) else value
        for key, value in upper.items()
    }
