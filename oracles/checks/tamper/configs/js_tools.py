"""What weakens TypeScript, biome, oxlint and eslint."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from oracles.checks.tamper.configs import readers
from oracles.checks.tamper.configs.readers import Side
from oracles.config.compare import (
    Flags,
    Loss,
    added,
    confined,
    flags,
    levels,
    removed,
    table,
    with_overrides,
    words,
)
from oracles.config.schema import Table

_TYPESCRIPT = Flags(
    strict=flags("""
        noImplicitAny noImplicitThis strictNullChecks strictFunctionTypes strictBindCallApply
        strictPropertyInitialization strictBuiltinIteratorReturn useUnknownInCatchVariables
    """),
    optional=flags("""
        checkJs noUnusedLocals noUnusedParameters noImplicitReturns noImplicitOverride
        noFallthroughCasesInSwitch noUncheckedIndexedAccess exactOptionalPropertyTypes
        noPropertyAccessFromIndexSignature
    """),
    usual=flags("!noCheck !allowUnreachableCode !allowUnusedLabels"),
)
_DEEPEST_BASE = 8
_PRESET_STRENGTHS = ("recommended", "strict", "all")


def with_bases(config: Table, path: str, side: Side, depth: int = 0) -> Table:
    """A tsconfig with the options of the files that it extends. Packages stay in `extends`."""
    options: Table = {}
    packages = []
    for name in words(config, "extends"):
        file = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
        file = file.removesuffix(".json") + ".json"
        text = side.text(file) if name.startswith(".") and depth < _DEEPEST_BASE else None
        base = with_bases(readers.from_json(text), file, side, depth + 1) if text else {}
        options |= table(base, "compilerOptions")
        packages += base.get("extends", [name])
    options |= table(config, "compilerOptions")
    return config | {"compilerOptions": options, "extends": packages}


def typescript(old: Table, new: Table) -> Iterator[Loss]:
    was, now = table(old, "compilerOptions"), table(new, "compilerOptions")
    if old.get("extends") and new.get("extends"):
        # What a package sets is unknown. It is taken to be strict, or nobody would overrule it.
        assumed = {"strict": True, **_TYPESCRIPT.optional}
        was, now = assumed | was, assumed | now
    yield from _TYPESCRIPT.losses(was, now)
    yield from _presets(words(old, "extends"), words(new, "extends"))
    yield from added("exclude", [*words(old, "exclude"), "node_modules"], words(new, "exclude"))
    yield from confined("include", words(old, "include", "files"), words(new, "include", "files"))


def eslint(old: Table, new: Table) -> Iterator[Loss]:
    """Also for oxlint, whose config has the same shape."""
    presets = words(old, "extends"), words(new, "extends")
    yield from _presets(*presets)
    yield from added("ignorePatterns", words(old, "ignorePatterns"), words(new, "ignorePatterns"))
    yield from levels(table(old, "categories"), table(new, "categories"))
    compare = partial(levels, inherited=not set(presets[1]) <= set(presets[0]))
    yield from with_overrides(
        compare, old, new, named_by=("files",), options=lambda each: table(each, "rules")
    )


def _presets(old: list[str], new: list[str]) -> Iterator[Loss]:
    """One that gives way to another, at least as strong by its name, is no loss."""
    strongest = max(map(_strength, set(new) - set(old)), default=-1)
    return removed("extends", [name for name in old if _strength(name) > strongest], new)


def _strength(preset: str) -> int:
    named = (n for n, word in enumerate(_PRESET_STRENGTHS) if re.search(rf"\b{word}", preset))
    return max(named, default=0)


def biome(old: Table, new: Table) -> Iterator[Loss]:
    yield from _presets(words(old, "extends"), words(new, "extends"))
    for part in ("files", "linter"):
        (was, was_out), (now, now_out) = (_biome_paths(table(each, part)) for each in (old, new))
        yield from confined(f"{part}.includes", was, now)
        yield from (Loss(f"`{glob}` is excluded", glob) for glob in now_out if glob not in was_out)
    scopes = ("include", "includes")
    yield from with_overrides(levels, old, new, named_by=scopes, options=_biome_levels)


def _biome_paths(part: Table) -> tuple[list[str], list[str]]:
    """What is included and what is left out, as biome 1 or biome 2 writes it."""
    globs = words(part, "include", "includes")
    left_out = [glob.lstrip("!") for glob in globs if glob.startswith("!")] + words(part, "ignore")
    bare = [glob.removeprefix("**/").removesuffix("/**") for glob in left_out]
    return [glob for glob in globs if not glob.startswith("!")], bare


def _biome_levels(config: Table) -> Table:
    found: Table = {}
    for language in ("", "javascript", "json", "css"):
        for part in ("linter", "formatter"):
            keys = [language, part] if language else [part]
            if table(config, *keys).get("enabled") is False:
                found[".".join(keys)] = False
    for group, value in table(config, "linter", "rules").items():
        named = {f"{group}/{name}": level for name, level in table(value).items()}
        found |= named if isinstance(value, dict) else {group: value}
    for domain, level in table(config, "linter", "domains").items():
        found[domain] = level != "none"
    # `recommended: true` only spells out the default.
    return {k: v for k, v in found.items() if not (k.endswith("recommended") and v is True)}
