"""Finds changes that weaken the lints in a Cargo.toml."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from oracles.checks.tamper.configs import readers
from oracles.config.compare import Loss, levels, rank
from oracles.core import toml
from oracles.core.tables import Table, table

_ALL = "clippy::all"


def read(text: str) -> Table:
    manifest = readers.from_toml(text) if "lints" in text else {}
    found = {
        _name(tool, name): level
        for lints in (table(manifest, "workspace", "lints"), table(manifest, "lints"))
        for tool in lints
        for name, level in table(lints, tool).items()
    }
    return {"levels": found, "inherits": table(manifest, "lints").get("workspace")}


def losses(old: Table, new: Table) -> Iterator[Loss]:
    if old.get("inherits") and not new.get("inherits"):
        yield Loss("the workspace's lints no longer apply", "lints")
    moved_up = bool(new.get("inherits") and not old.get("inherits"))
    before, after = table(old, "levels"), table(new, "levels")
    names = before | after
    was, now = (_effective(names, settings) for settings in (before, after))
    # What is off by default loses nothing by being allowed, as when `pedantic` is first adopted.
    opt_in = {name: "allow" for name in names if _is_opt_in(name)}
    yield from levels(opt_in | was, now, inherited=moved_up)


def _effective(names: Table, settings: Table) -> Table:
    """Give each of `names` the level that wins among its own and those of its groups."""
    found = {}
    for name in names:
        setters = [settings[key] for key in (name, *_groups_of(name)) if key in settings]
        if setters:
            found[name] = max(setters, key=_priority)
    # `warnings` raises every lint that would warn.
    if (raised := rank(settings.get("warnings"))) and raised > (rank("warn") or 0):
        found |= {name: "deny" for name in found if rank(found[name]) == rank("warn")}
    return found


def _priority(level: object) -> int:
    priority = table(level).get("priority")
    return priority if isinstance(priority, int) else 0


def _groups_of(name: str) -> list[str]:
    direct = [group for group, members in _groups().items() if name in members]
    return direct + [outer for group in direct for outer in _groups_of(group)]


def _is_opt_in(name: str) -> bool:
    groups = [name, *_groups_of(name)]
    return name.startswith("clippy::") and _ALL not in groups and groups[-1] in _groups()


@cache
def _groups() -> dict[str, set[str]]:
    tools = toml.loads(Path(__file__).with_name("lint_groups.toml").read_text())
    return {
        _name(tool, group): {_name(tool, lint) for lint in lints.split()}
        for tool in tools
        for group, lints in tools[tool].items()
    }


def _name(tool: str, lint: str) -> str:
    return f"{tool}::{lint.replace('-', '_')}".removeprefix("rust::")
