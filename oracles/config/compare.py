"""Building blocks for finding how a config got weaker. Any value may have the wrong type."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from oracles.core.tables import Table, items, table, words


@dataclass(frozen=True)
class Loss:
    message: str
    word: str = ""
    """A word to search for, to find its line in the file."""
    detail: str = ""
    """Distinguishes losses that have the same message."""
    rule: str = ""
    """The rule that it disables, if that is not `word`."""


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


def added(label: str, old: Iterable[str], new: Iterable[str]) -> Iterator[Loss]:
    """Compare lists of exemptions, in which `!name` cancels an entry."""
    old, new = set(old), set(new)
    for name in sorted(new - old):
        if not name.startswith("!"):
            yield Loss(f"`{name}` was added to `{label}`", name)
    yield from removed(label, (name for name in old if name.startswith("!")), new)


def removed(label: str, old: Iterable[str], new: Iterable[str]) -> Iterator[Loss]:
    for name in sorted(set(old) - set(new)):
        yield Loss(f"`{name}` was removed from `{label}`", label, rule=name)


def narrowed(label: str, old: list[str], new: list[str]) -> Iterator[Loss]:
    """Compare lists of paths to check, where an empty list means all paths."""
    if new and not old and not any(_contains(path, "**") for path in new):
        yield Loss(f"it was confined by `{label}`", label)
    elif new:
        dropped = [path for path in old if not any(_contains(kept, path) for kept in new)]
        yield from removed(label, dropped, new)


def _contains(outer: str, inner: str) -> bool:
    folder = outer.removeprefix("./").removesuffix("/*").removesuffix("**").rstrip("/")
    return folder in ("", ".") or f"{inner.removeprefix('./')}/".startswith(f"{folder}/")


def rank(level: object) -> int | None:
    """Rank a bare level, `["warn", options]` or `{level = "warn"}` by strictness. 0 is off."""
    level = level.get("level") if isinstance(level, dict) else next(iter(items(level)), None)
    return None if level is None else _RANKS.get(str(level).lower())


def levels(old: Table, new: Table, *, inherited: bool = False) -> Iterator[Loss]:
    """Compare rule levels. A removed rule is a loss, unless its level may be `inherited`."""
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
    """A type checker's boolean options, each mapped to its stricter value."""

    strict: Mapping[str, bool]
    """Those that the `strict` option turns on."""
    optional: Mapping[str, bool]
    """Those that must be turned on by name."""
    default: Mapping[str, bool]
    """Those that are strict by default."""

    def losses(self, old: Table, new: Table) -> Iterator[Loss]:
        lost = sorted(self._strict_names(old) - self._strict_names(new))
        if old.get("strict") and not new.get("strict") and self.strict.keys() & lost:
            yield Loss("`strict` was switched off", "strict")
            lost = [name for name in lost if name not in self.strict]
        for name in lost:
            how = f"set to {str(new[name]).lower()}" if name in new else "dropped"
            yield Loss(f"`{name}` was {how}", name)

    def _strict_names(self, options: Table) -> set[str]:
        stricter = {**self.strict, **self.optional, **self.default}
        values = {**self.default, **(self.strict if options.get("strict") else {}), **options}
        return {name for name in stricter if values.get(name) == stricter[name]}


def flags(names: str) -> dict[str, bool]:
    """Map each name to its stricter value: true, or false for `!name`."""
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
    """Yield the project-wide losses, then the further losses in each overridden scope."""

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
