"""The few ways in which a setting can get weaker. Any value may be of the wrong type."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from oracles.config.schema import Table


@dataclass(frozen=True)
class Loss:
    message: str
    word: str = ""
    """Finds its line in the file."""
    detail: str = ""
    """Tells apart losses whose messages read the same."""
    rule: str = ""
    """The rule that it lets off, where that is not `word`."""


_RANKS = {
    name: rank
    for rank, names in enumerate(
        [
            ("off", "none", "allow", "ignore", "false", "0"),
            ("hint",),
            ("info", "information"),
            ("warn", "warning", "on", "1"),
            ("error", "deny", "forbid", "true", "2"),
        ]
    )
    for name in names
}
"""The levels of every linter, on one scale."""


def table(value: object, *keys: str) -> Table:
    """The table under `keys`, or an empty one if something else is there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def words(settings: Table, *keys: str) -> list[str]:
    """The strings under all of `keys`, each of which may hold one or a list."""
    return [str(each) for key in keys for each in items(settings.get(key))]


def added(label: str, old: Iterable[str], new: Iterable[str]) -> Iterator[Loss]:
    """For a list of what is let off, where `!name` takes an entry back."""
    old, new = set(old), set(new)
    for name in sorted(new - old):
        if not name.startswith("!"):
            yield Loss(f"`{name}` was added to `{label}`", name)
    yield from removed(label, (name for name in old if name.startswith("!")), new)


def removed(label: str, old: Iterable[str], new: Iterable[str]) -> Iterator[Loss]:
    for name in sorted(set(old) - set(new)):
        yield Loss(f"`{name}` was removed from `{label}`", label, rule=name)


def confined(label: str, old: list[str], new: list[str]) -> Iterator[Loss]:
    """For a list of the paths to check, where none means all."""
    if new and not old and not any(_holds(path, "**") for path in new):
        yield Loss(f"it was confined by `{label}`", label)
    elif new:
        yield from removed(label, [o for o in old if not any(_holds(n, o) for n in new)], new)


def _holds(outer: str, inner: str) -> bool:
    folder = outer.removeprefix("./").removesuffix("/*").removesuffix("**").rstrip("/")
    return folder in ("", ".") or f"{inner.removeprefix('./')}/".startswith(f"{folder}/")


def rank(level: object) -> int | None:
    """The strictness, 0 for off, of a bare level, `["warn", options]` or `{level = "warn"}`."""
    level = level.get("level") if isinstance(level, dict) else next(iter(items(level)), None)
    return None if level is None else _RANKS.get(str(level).lower())


def levels(old: Table, new: Table, *, inherited: bool = False) -> Iterator[Loss]:
    """Rules by name. One that is no longer named is lost, unless its level may be `inherited`."""
    for name in old | new:
        was, now = rank(old.get(name)), rank(new.get(name))
        if now == 0 and was != 0:
            yield Loss(f"`{name}` was switched off", name)
        elif was and name not in new and not inherited:
            yield Loss(f"`{name}` was dropped", name)
        elif was and now and now < was:
            yield Loss(f"`{name}` was downgraded", name)


@dataclass(frozen=True)
class Flags:
    """A type checker's options."""

    strict: Mapping[str, bool]
    """The stricter value of each one that `strict` sets."""
    optional: Mapping[str, bool]
    """The same for those that must be asked for by name."""
    usual: Mapping[str, bool]
    """The same for those that are at their stricter by default."""

    def losses(self, old: Table, new: Table) -> Iterator[Loss]:
        lost = sorted(self._held(old) - self._held(new))
        if old.get("strict") and not new.get("strict") and self.strict.keys() & lost:
            yield Loss("`strict` was switched off", "strict")
            lost = [name for name in lost if name not in self.strict]
        for name in lost:
            how = f"set to {str(new[name]).lower()}" if name in new else "dropped"
            yield Loss(f"`{name}` was {how}", name)

    def _held(self, options: Table) -> set[str]:
        """The names of the options that are at their stricter value."""
        groups = ((self.strict, options.get("strict")), (self.optional, False), (self.usual, True))
        return {
            name
            for group, by_default in groups
            for name, stricter in group.items()
            if (options[name] == stricter if name in options else by_default)
        }


def flags(names: str) -> dict[str, bool]:
    """The stricter value of each name: true, or false for `!name`."""
    return {name.lstrip("!"): not name.startswith("!") for name in names.split()}


def within(scope: str, losses: Iterable[Loss]) -> Iterator[Loss]:
    return (replace(loss, message=f"{loss.message} for `{scope}`") for loss in losses)


def with_overrides(
    compare: Callable[[Table, Table], Iterable[Loss]],
    old: Table,
    new: Table,
    *,
    listed_in: str = "overrides",
    named_by: tuple[str, ...],
    options: Callable[[Table], Table] = lambda settings: settings,
) -> Iterator[Loss]:
    """What the whole project lost, then what each part with an override lost besides."""

    def by_scope(config: Table) -> dict[str, Table]:
        merged: dict[str, Table] = {}
        for override in map(table, items(config.get(listed_in))):
            for scope in words(override, *named_by):
                merged[scope] = merged.get(scope, {}) | options(override)
        return merged

    overall = list(compare(options(old), options(new)))
    yield from overall
    was, now = by_scope(old), by_scope(new)
    for scope in was | now:
        losses = compare(options(old) | was.get(scope, {}), options(new) | now.get(scope, {}))
        yield from within(scope, (loss for loss in losses if loss not in overall))
