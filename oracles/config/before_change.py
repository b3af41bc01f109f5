"""Rebuilds the settings from before some changes, so that a change cannot excuse itself."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from oracles.config import known_keys, schema
from oracles.config.loader import FILE_NAME
from oracles.config.settings import OracleSettings, Settings
from oracles.core import toml
from oracles.core.change import Change, Source
from oracles.core.finding import Severity
from oracles.core.tables import Table
from oracles.system import dirs

_SHARED_FILE = "pyproject.toml"
_List = tuple[str, ...]


def for_oracle(
    name: str, changes: Sequence[Change], settings: Settings, root: Path, env: Mapping[str, str]
) -> Settings:
    """Undo in `settings` whatever `changes` did to our config to weaken one oracle."""
    configs = (root / FILE_NAME, root / _SHARED_FILE, dirs.config(env) / FILE_NAME)
    for change in changes:
        if change.path.endswith((FILE_NAME, _SHARED_FILE)) and root / change.path in configs:
            old, new = _layer(change.first, name), _layer(change.after, name)
            if old != new:
                settings = _undo(settings, name, old, new)
    return settings


def _layer(source: Source | None, name: str) -> Table:
    if source is None or (source.path == _SHARED_FILE and "oracles" not in source.text):
        return {}
    try:
        table = toml.loads(source.text)
        table = table["tool"]["oracles"] if source.path == _SHARED_FILE else table
        return schema.check(table, known_keys.for_project({name: {}}, table), report=lambda _: None)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def _undo(settings: Settings, name: str, old: Table, new: Table) -> Settings:
    was = OracleSettings.from_table(old.get("oracle", {}).get(name, {}))
    now = OracleSettings.from_table(new.get("oracle", {}).get(name, {}))
    current = settings.of(name)
    lowered = now.severity not in (was.severity, Severity.BLOCK)
    current = replace(
        current,
        enabled=current.enabled or (was.enabled and not now.enabled),
        severity=was.severity if lowered else current.severity,
        exclude=_restore(current.exclude, was.exclude, now.exclude),
        ignore=_restore(current.ignore, was.ignore, now.ignore),
    )
    exclude = _restore(settings.exclude, old.get("exclude", ()), new.get("exclude", ()))
    return replace(settings, exclude=exclude, oracles={**settings.oracles, name: current})


def _restore(active: _List, old: _List, new: _List) -> _List:
    """Return the old list, unless another layer overrides the changed one anyway."""
    return old if active == new else active
