"""Finds changes that weaken the config of TypeScript, biome, oxlint or eslint."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from oracles.checks.tamper.configs import readers
from oracles.checks.tamper.configs.readers import Side, literal
from oracles.config import compare
from oracles.config.compare import Loss, added, levels, narrowed, rank, removed
from oracles.core.tables import Table, items, table, words

_TYPESCRIPT = compare.Flags(
    strict=compare.flags("""
        noImplicitAny noImplicitThis strictNullChecks strictFunctionTypes strictBindCallApply
        strictPropertyInitialization strictBuiltinIteratorReturn useUnknownInCatchVariables
    """),
    optional=compare.flags("""
        checkJs noUnusedLocals noUnusedParameters noImplicitReturns noImplicitOverride
        noFallthroughCasesInSwitch noUncheckedIndexedAccess exactOptionalPropertyTypes
        noPropertyAccessFromIndexSignature
    """),
    default=compare.flags("!noCheck !allowUnreachableCode !allowUnusedLabels"),
)
_MAX_DEPTH = 8
_PRESET_STRENGTHS = ("recommended", "strict", "all")

_PRESET = r"""\b\w+\.(?:flatC|c)onfigs(?:\.\w+|\[["'][^"']+["']\])+"""


def with_bases(config: Table, path: str, side: Side, depth: int = 0) -> Table:
    """Merge in the options of the files that a tsconfig extends. Packages stay in `extends`."""
    options: Table = {}
    packages = []
    for name in words(config, "extends"):
        file = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
        file = file.removesuffix(".json") + ".json"
        text = side.text(file) if name.startswith(".") and depth < _MAX_DEPTH else None
        base = with_bases(readers.from_json(text), file, side, depth + 1) if text else {}
        options |= table(base, "compilerOptions")
        packages += base.get("extends", [name])
    options |= table(config, "compilerOptions")
    return config | {"compilerOptions": options, "extends": packages}


def typescript(old: Table, new: Table) -> Iterator[Loss]:
    before, after = table(old, "compilerOptions"), table(new, "compilerOptions")
    if old.get("extends") and new.get("extends"):
        # A package's options are unknown. Assume they are strict, or nobody would override them.
        assumed = {"strict": True, **_TYPESCRIPT.optional}
        before, after = assumed | before, assumed | after
    yield from _TYPESCRIPT.losses(before, after)
    yield from _presets(words(old, "extends"), words(new, "extends"))
    yield from added("exclude", [*words(old, "exclude"), "node_modules"], words(new, "exclude"))
    yield from narrowed("include", words(old, "include", "files"), words(new, "include", "files"))


def eslint(old: Table, new: Table) -> Iterator[Loss]:
    """Compare eslint configs, or oxlint configs, which have the same shape."""
    presets = words(old, "extends"), words(new, "extends")
    yield from _presets(*presets)
    yield from added("ignorePatterns", words(old, "ignorePatterns"), words(new, "ignorePatterns"))
    was, now = table(old, "categories"), table(new, "categories")
    yield from levels(was, now)
    # A dropped rule may now come from a new preset, or from a category that was raised.
    is_raised = any((rank(now[name]) or 0) > (rank(was.get(name)) or 0) for name in now)
    rules = partial(levels, inherited=is_raised or not set(presets[1]) <= set(presets[0]))
    yield from compare.with_overrides(
        rules, old, new, named_by=("files",), options=lambda config: table(config, "rules")
    )


def _presets(old: list[str], new: list[str]) -> Iterator[Loss]:
    """Report removed presets, unless replaced by one whose name is at least as strict."""
    strongest = max(map(_strength, set(new) - set(old)), default=-1)
    return removed("extends", [name for name in old if _strength(name) > strongest], new)


def _strength(preset: str) -> int:
    named = (n for n, word in enumerate(_PRESET_STRENGTHS) if re.search(rf"\b{word}", preset))
    return max(named, default=0)


def biome(old: Table, new: Table) -> Iterator[Loss]:
    yield from _presets(words(old, "extends"), words(new, "extends"))
    for part in ("files", "linter"):
        old_included, old_excluded = _biome_paths(table(old, part))
        included, excluded = _biome_paths(table(new, part))
        yield from narrowed(f"{part}.includes", old_included, included)
        for glob in excluded:
            if glob not in old_excluded:
                yield Loss(f"`{glob}` is excluded", glob)
    scopes = ("include", "includes")
    yield from compare.with_overrides(_in_groups, old, new, named_by=scopes, options=_biome_levels)


def _in_groups(old: Table, new: Table) -> Iterator[Loss]:
    """Compare biome's levels, where a rule that is not named has that of its whole group."""
    groups = {name: name.partition("/")[0] for name in old}
    return levels(old, {name: new[group] for name, group in groups.items() if group in new} | new)


def _biome_paths(part: Table) -> tuple[list[str], list[str]]:
    """Return the included and excluded globs, in the syntax of biome 1 or 2."""
    globs = words(part, "include", "includes")
    excluded = [glob.lstrip("!") for glob in globs if glob.startswith("!")] + words(part, "ignore")
    bare = [glob.removeprefix("**/").removesuffix("/**") for glob in excluded]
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


def eslint_flat(text: str) -> Table:
    """Convert the literals in a JavaScript eslint config to the shape of a JSON one.

    The config is never run, so anything that it computes or imports is missed.
    """
    root = readers.script(text)
    config: Table = {"rules": {}, "overrides": [], "ignorePatterns": [], "extends": []}
    for block in (table(literal(node)) for node in root.find_all(kind="object")):
        config["ignorePatterns"] += items(block.get("ignores") or block.get("ignorePatterns"))
        config["extends"] += items(block.get("extends"))
        if "files" in block:
            config["overrides"].append(block | {"files": block["files"] or "some files"})
        else:
            config["rules"] |= table(block, "rules")
    for call in root.find_all(kind="call_expression", regex=r"^globalIgnores\("):
        config["ignorePatterns"] += items(literal(call.find(kind="array")))
    kinds = ("member_expression", "subscript_expression")
    for member in root.find_all(any=[{"kind": kind} for kind in kinds]):
        parent = member.parent()
        is_outermost = not (parent and re.fullmatch(_PRESET, parent.text()))
        if is_outermost and re.fullmatch(_PRESET, member.text()):
            config["extends"].append(member.text().replace("'", '"'))
    return config
