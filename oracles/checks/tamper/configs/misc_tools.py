"""What weakens Cargo's lints, pre-commit's hooks and the files that list exceptions."""

import re
from collections import Counter
from collections.abc import Iterator

from oracles.checks.tamper.configs import readers
from oracles.config.compare import (
    Loss,
    added,
    items,
    levels,
    removed,
    table,
    within,
    words,
)
from oracles.config.schema import Table
from oracles.leaks.secrets import baseline

_RENAMED_HOOKS = {"ruff": "ruff-check"}
_LENIENT_ARGUMENT = r"--(exit-zero|(extend-)?(ignore|exclude)|disable|skip|allow)"
_UNLINTED = r"(?m)^\s*([^#\s]\S*)\s.*(?<![-!])linguist-(?:generated|vendored)(?:=true)?(?!\S)"


def cargo_lints(text: str) -> Table:
    manifest = readers.from_toml(text) if "lints" in text else {}
    found = {
        f"{tool}::{name.replace('-', '_')}".removeprefix("rust::"): level
        for lints in (table(manifest, "workspace", "lints"), table(manifest, "lints"))
        for tool in lints
        for name, level in table(lints, tool).items()
    }
    return {"levels": found, "inherits": table(manifest, "lints").get("workspace")}


def cargo(old: Table, new: Table) -> Iterator[Loss]:
    if old.get("inherits") and not new.get("inherits"):
        yield Loss("the workspace's lints no longer apply", "lints")
    moved_up = bool(new.get("inherits") and not old.get("inherits"))
    yield from levels(table(old, "levels"), table(new, "levels"), inherited=moved_up)


def pre_commit(old: Table, new: Table) -> Iterator[Loss]:
    yield from _hook_scope(old, new)
    later = _hooks(new)
    for name, hook in _hooks(old).items():
        if name not in later:
            yield Loss(f"the hook `{hook.get('id')}` was removed")
        else:
            yield from within(name, _hook_scope(hook, later[name]))


def _hooks(config: Table) -> dict[str, Table]:
    hooks = [
        table(each)
        for repo in items(config.get("repos"))
        for each in items(table(repo).get("hooks"))
    ]
    named: dict[str, Table] = {}
    # Sorted, so that two entries of one hook pair off in whichever order they stand.
    for hook in sorted(hooks, key=lambda each: words(each, "alias", "name", "files")):
        name = _RENAMED_HOOKS.get(str(hook.get("id")), str(hook.get("id")))
        while name in named:
            name += "'"
        named[name] = hook
    return named


def _hook_scope(old: Table, new: Table) -> Iterator[Loss]:
    if _branches(new, "exclude") - _branches(old, "exclude"):
        yield Loss("`exclude` was widened", "exclude")
    if "files" in new and ("files" not in old or _branches(old, "files") - _branches(new, "files")):
        yield Loss("`files` was narrowed", "files")
    for key in ("stages", "default_stages"):
        if words(new, key) == ["manual"] != words(old, key):
            yield Loss(f"`{key}` was set to manual", key)
    lenient = [word for word in words(new, "args") if re.match(_LENIENT_ARGUMENT, word)]
    yield from added("args", words(old, "args"), lenient)


def _branches(settings: Table, key: str) -> set[str]:
    """The alternatives of a regular expression, roughly."""
    return set(re.findall(r"[^|()\s^$]+", "".join(words(settings, key)).replace("(?x)", "")))


def sgconfig(old: Table, new: Table) -> Iterator[Loss]:
    was, now = (
        [name.removeprefix("./").rstrip("/") for name in words(c, "ruleDirs")] for c in (old, new)
    )
    return removed("ruleDirs", was, now)


def allowed_secrets(text: str) -> Table:
    listed = readers.parsed(baseline.parse, text).entries.values()
    return Counter(entry.digest for entries in listed for entry in entries if not entry.is_secret)


def secrets_baseline(old: Table, new: Table) -> Iterator[Loss]:
    if grown := (Counter(new) - Counter(old)).total():
        yield Loss(f"it allows {grown} more secret{'s' * (grown > 1)}", "hashed_secret")


def unlinted_paths(text: str) -> Table:
    return {"paths": re.findall(_UNLINTED, text)}


def attributes(old: Table, new: Table) -> Iterator[Loss]:
    for glob in words(new, "paths"):
        if glob not in words(old, "paths"):
            yield Loss(f"`{glob}` is marked as generated or vendored, so it is not linted", glob)


def ignore_file(text: str) -> Table:
    return {"paths": re.findall(r"(?m)^[^#\s].*?(?=\s*$)", text)}


def ignored_paths(old: Table, new: Table) -> Iterator[Loss]:
    return added("ignores", words(old, "paths"), words(new, "paths"))


def shellcheckrc(text: str) -> Table:
    return {"disable": re.findall(r"[\w-]+", ",".join(re.findall(r"(?m)^ *disable=(\S+)", text)))}


def shellcheck(old: Table, new: Table) -> Iterator[Loss]:
    return added("disable", words(old, "disable"), words(new, "disable"))
