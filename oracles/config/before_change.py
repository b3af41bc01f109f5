"""The settings as some changes found them, so that a change cannot excuse itself."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from oracles.config import schema
from oracles.config.loader import FILE_NAME
from oracles.config.schema import Table
from oracles.config.settings import OracleSettings, Settings
from oracles.core.change import Change, Source
from oracles.core.finding import Severity
from oracles.system import dirs

_SHARED_FILE = "pyproject.toml"


def for_oracle(
    name: str, changes: Sequence[Change], settings: Settings, root: Path, env: Mapping[str, str]
) -> Settings:
    """`settings`, less what `changes` did to our config that makes one oracle say less."""
    for change in changes:
        if change.path.endswith((FILE_NAME, _SHARED_FILE)) and root / change.path in (
            root / FILE_NAME,
            root / _SHARED_FILE,
            dirs.config(env) / FILE_NAME,
        ):
            old, new = _layer(change.first, name), _layer(change.after, name)
            if old != new:
                settings = _undone(settings, name, old, new)
    return settings


def _layer(source: Source | None, name: str) -> Table:
    if source is None or (source.path == _SHARED_FILE and "oracles" not in source.text):
        return {}
    try:
        table = tomllib.loads(source.text)
        table = table["tool"]["oracles"] if source.path == _SHARED_FILE else table
        return schema.check(table, schema.for_project({name: {}}, table), report=lambda _: None)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def _undone(settings: Settings, name: str, old: Table, new: Table) -> Settings:
    was, now = (OracleSettings.of(each.get("oracle", {}).get(name, {})) for each in (old, new))
    own = settings.of(name)
    lowered = now.severity not in (was.severity, Severity.BLOCK)
    own = replace(
        own,
        enabled=own.enabled or (was.enabled and not now.enabled),
        severity=was.severity if lowered else own.severity,
        exclude=_without_gains(own.exclude, was.exclude, now.exclude),
        ignore=_without_gains(own.ignore, was.ignore, now.ignore),
    )
    exclude = _without_gains(settings.exclude, old.get("exclude", ()), new.get("exclude", ()))
    return replace(settings, exclude=exclude, oracles={**settings.oracles, name: own})


def _without_gains(
    in_force: tuple[str, ...], old: tuple[str, ...], new: tuple[str, ...]
) -> tuple[str, ...]:
    """A list that another layer has overruled is none of the change's doing."""
    return old if in_force == new else in_force
