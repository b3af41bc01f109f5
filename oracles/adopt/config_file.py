"""Writes adopted tables into a config, and keeps its comments and whatever the user has changed."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

import tomlkit

from oracles.config import loader, trust_store
from oracles.config.schema import OracleKeys
from oracles.core import toml
from oracles.core.errors import OraclesError
from oracles.core.tables import Table
from oracles.git import repo
from oracles.system import dirs, files, safe_write

_MAX_LINE = 80


class Scope(StrEnum):
    PERSONAL = "personal"
    PROJECT = "project"


@dataclass(frozen=True)
class Place:
    file: Path
    keys: tuple[str, ...]
    """They lead to the table that holds each oracle's table."""

    def read(self) -> Table:
        table: Table = toml.loads(files.text_or_empty(self.file))
        for key in self.keys:
            table = table.get(key, {})
        return table


def place_of(scope: Scope, root: Path, env: Mapping[str, str]) -> Place:
    if scope is Scope.PERSONAL:
        file = dirs.config(env) / loader.FILE_NAME
        for name in Place(file, ("project",)).read():
            named = dirs.expand(name, env, dirs.home(env))
            if repo.common_folder(named) == repo.common_folder(root):
                return Place(file, ("project", name, "oracle"))
        # A worktree may be removed, and the main checkout's table covers them all.
        return Place(file, ("project", str(repo.main_checkout(root)), "oracle"))
    pyproject = root / "pyproject.toml"
    if not (root / loader.FILE_NAME).exists() and "tool.oracles" in files.text_or_empty(pyproject):
        return Place(pyproject, ("tool", "oracles", "oracle"))
    return Place(root / loader.FILE_NAME, ("oracle",))


def merge(present: Table, earlier: Table, wanted: Table) -> Table:
    """Apply to `present` the changes from `earlier` to `wanted`, except over the user's edits."""
    merged = dict(present)
    for name in earlier | wanted:
        own, old, new = present.get(name, {}), earlier.get(name, {}), wanted.get(name, {})
        is_removed = old and not own
        is_other_oracle = own and not old and own.get("command") not in (None, new.get("command"))
        is_edited_and_gone = not new and own != old
        if is_removed or is_other_oracle or is_edited_and_gone:
            continue
        table = {
            key: new.get(key) if own.get(key) == old.get(key) else own.get(key) for key in own | new
        }
        merged[name] = {key: value for key, value in table.items() if value is not None}
    return {name: table for name, table in merged.items() if table or name not in earlier}


def beyond(shared: Table, wanted: Table) -> Table:
    """Leave out what the project's config sets, since a personal table would override it."""
    tables = {}
    for name, table in wanted.items():
        theirs = shared.get(name, {})
        rest = {key: value for key, value in table.items() if key not in theirs}
        if rest and "command" not in theirs:
            tables[name] = rest
    return tables


def write(place: Place, tables: Table) -> None:
    """Make the oracles' tables at `place` equal to `tables`, touching only the keys that differ."""
    present = place.read()
    if tables == present:
        return
    content = files.read(place.file)
    text = content.text if content else ""
    try:
        text = _edited(text, place.keys, present, tables)
        toml.loads(text)
    except (ValueError, tomlkit.exceptions.TOMLKitError) as error:
        raise OraclesError(f"{place.file} could not be edited: {error}") from error
    safe_write.make_parents(place.file)
    data = content.encode_or_widen(text) if content else text.encode()
    safe_write.replace(place.file, data, expected=content.data if content else None)


def _edited(text: str, keys: tuple[str, ...], present: Table, tables: Table) -> str:
    document = tomlkit.parse(text)
    holder: Any = document
    for key in keys:
        holder = holder.setdefault(key, tomlkit.table(is_super_table=True))
    for name in present.keys() - tables.keys():
        del holder[name]
    for name, table in tables.items():
        old = present.get(name, {})
        if name not in present:
            holder[name] = tomlkit.table()
        for key in old.keys() - table.keys():
            del holder[name][key]
        for key, value in table.items():
            if value != old.get(key):
                holder[name][key] = _item(value)
    return tomlkit.dumps(document)


def _item(value: Any) -> Any:
    if isinstance(value, dict):
        inline = tomlkit.inline_table()
        for key, inner in value.items():
            inline[key] = _item(inner) if isinstance(inner, dict) else inner
        return inline
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_item, value))
        return array.multiline(len(array.as_string()) > _MAX_LINE)
    return value


def trust(wanted: Table, root: Path, env: Mapping[str, str], oracles: OracleKeys) -> None:
    """Trust the project, and those values of its config that the user has just agreed to."""
    written = place_of(Scope.PROJECT, root, env).read()
    layer = loader.project_layer(root, oracles, loader.Problems())
    agreed = []
    for grant in trust_store.grants(layer, root, env, oracles):
        match grant.keys:
            case ("oracle", name, key) if wanted.get(name, {}).get(key) == written[name][key]:
                agreed.append(grant)
    trust_store.record(root, env, agreed)
