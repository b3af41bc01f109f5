"""Finds changes that weaken the config of ruff, mypy, pyright or ty."""

import re
from collections.abc import Iterator
from functools import partial

from oracles.checks.tamper.configs import readers
from oracles.config import compare
from oracles.config.compare import Loss, added, levels, narrowed, removed
from oracles.core.tables import Table, table, words

_SELECT = ("select", "extend-select")
_IGNORE = ("ignore", "extend-ignore")
_IN_EVERY_DEFAULT = ["F"]
"""The rules that every version of ruff selects by default."""
_LIMITS = {("line-length",): 88, ("mccabe", "max-complexity"): 10}

_MYPY = compare.Flags(
    strict=compare.flags("""
        disallow_any_generics disallow_subclassing_any disallow_untyped_calls disallow_untyped_defs
        disallow_incomplete_defs check_untyped_defs disallow_untyped_decorators warn_redundant_casts
        warn_unused_ignores warn_return_any !implicit_reexport strict_equality extra_checks
    """),
    optional=compare.flags("""
        disallow_any_unimported disallow_any_expr disallow_any_decorated disallow_any_explicit
        warn_unreachable
    """),
    default=compare.flags("""
        !ignore_errors !ignore_missing_imports !implicit_optional strict_optional warn_no_return
        !allow_untyped_globals !allow_redefinition
    """),
)
_PYRIGHT_MODES = ("off", "basic", "standard", "strict", "recommended", "all")


def ruff(old: Table, new: Table) -> Iterator[Loss]:
    yield from added("exclude", _ruff_excludes(old), _ruff_excludes(new))
    yield from narrowed("include", words(old, "include"), words(new, "include"))
    # The linter's keys are also understood at the top level.
    old, new = old | table(old, "lint"), new | table(new, "lint")
    yield from removed("extend", words(old, "extend"), words(new, "extend"))
    yield from added("builtins", words(old, "builtins"), words(new, "builtins"))

    def was_on(code: str) -> bool:
        """In doubt, assume so, or nobody would ignore it, unless it is only now selected."""
        if (known := _selects(old, code)) is not None:
            return known
        in_doubt = "select" not in old or not code.isupper()
        return in_doubt and not any(_covers(prefix, code) for prefix in words(new, *_SELECT))

    for code in dict.fromkeys([*_selected(old), *words(new, *_IGNORE)]):
        now = _selects(new, code)
        if was_on(code) and not now:
            yield Loss(f"`{code}` is {'no longer selected' if now is None else 'ignored'}", code)
    old_ignores = list(_per_file(old))
    for glob, code in _per_file(new):
        is_old = any(glob == other and _covers(wider, code) for other, wider in old_ignores)
        if not is_old and (was_on(code) or any(_covers(code, rule) for rule in _selected(old))):
            yield Loss(f"`{code}` is ignored for `{glob}`", glob, rule=code)
    for (*parents, key), default in _LIMITS.items():
        was, limit = (table(config, *parents).get(key, default) for config in (old, new))
        if isinstance(was, int) and isinstance(limit, int) and limit > was:
            yield Loss(f"`{key}` was raised from {was} to {limit}", key)


def _ruff_excludes(config: Table) -> list[str]:
    keys = ("exclude", "extend-exclude")
    return words(config, *keys) + words(table(config, "lint"), *keys)


def _selected(config: Table) -> list[str]:
    return words(config, *_SELECT) + ([] if "select" in config else _IN_EVERY_DEFAULT)


def _selects(config: Table, code: str) -> bool | None:
    """Apply the most specific selector, with `ignore` winning a tie. `None` if none matches."""
    votes = [
        (0 if selector == "ALL" else len(selector), ignores)
        for ignores, selectors in ((False, _selected(config)), (True, words(config, *_IGNORE)))
        for selector in selectors
        if _covers(selector, code)
    ]
    return not max(votes)[1] if votes else None


def _covers(selector: str, code: str) -> bool:
    """`F` selects `F401` but not `FBT001`. Only `PL` spans linters with longer names."""
    same_linter = selector == "PL" or not code.removeprefix(selector)[:1].isalpha()
    return selector == "ALL" or (code.startswith(selector) and same_linter)


def _per_file(config: Table) -> Iterator[tuple[str, str]]:
    for key in ("per-file-ignores", "extend-per-file-ignores"):
        for glob in table(config, key):
            for code in words(table(config, key), glob):
                yield glob, code


def mypy_ini(text: str) -> Table | None:
    """Convert mypy's INI settings to the shape that they have in pyproject.toml."""
    sections = readers.from_ini(text) if "[mypy" in text else {}
    overrides = [
        options | {"module": re.findall(r"[^,\s]+", name.removeprefix("mypy-"))}
        for name, options in sections.items()
        if name.startswith("mypy-")
    ]
    return sections.get("mypy", {}) | {"overrides": overrides} if sections else None


def mypy(old: Table, new: Table) -> Iterator[Loss]:
    yield from compare.with_overrides(_mypy_options, old, new, named_by=("module",))
    yield from added("exclude", words(old, "exclude"), words(new, "exclude"))
    yield from narrowed("files", words(old, "files"), words(new, "files"))


def _mypy_options(old: Table, new: Table) -> Iterator[Loss]:
    yield from _MYPY.losses(_normalize(old), _normalize(new))
    for key, find in (("disable_error_code", added), ("enable_error_code", removed)):
        yield from find(key, words(old, key), words(new, key))
    if words(new, "follow_imports") == ["skip"] != words(old, "follow_imports"):
        yield Loss("`follow_imports` was set to skip", "follow_imports")


def _normalize(options: Table) -> Table:
    """Translate mypy's inverted spellings: `no_x` for `x`, and `allow_x` for `disallow_x`."""
    return options | {
        name[3:] if name.startswith("no_") else f"dis{name}": not value
        for name, value in options.items()
        if name.startswith(("no_", "allow_"))
    }


def pyright(old: Table, new: Table) -> Iterator[Loss]:
    was, now = _mode(old), _mode(new)
    if now < was:
        yield Loss(f"`typeCheckingMode` was lowered to {_PYRIGHT_MODES[now]}", "typeCheckingMode")
    for key, find in (("exclude", added), ("ignore", added), ("strict", removed)):
        yield from find(key, words(old, key), words(new, key))
    yield from narrowed("include", words(old, "include"), words(new, "include"))
    yield from compare.with_overrides(
        partial(levels, inherited=now > was),
        old,
        new,
        listed_in="executionEnvironments",
        named_by=("root",),
        options=_reports,
    )


def ty(old: Table, new: Table) -> Iterator[Loss]:
    yield from compare.with_overrides(
        partial(levels, inherited=True),
        old,
        new,
        named_by=("include",),
        options=lambda config: table(config, "rules"),
    )
    old, new = table(old, "src"), table(new, "src")
    yield from added("exclude", words(old, "exclude"), words(new, "exclude"))
    yield from narrowed("include", words(old, "include"), words(new, "include"))


def _mode(config: Table) -> int:
    mode = config.get("typeCheckingMode")
    return _PYRIGHT_MODES.index(mode if mode in _PYRIGHT_MODES else "standard")


def _reports(config: Table) -> Table:
    return {key: level for key, level in config.items() if key.startswith("report")}
