"""Finds changes that weaken pre-commit's hooks or a list of exceptions."""

import re
from collections import Counter
from collections.abc import Iterator

from oracles.checks.tamper.configs import readers
from oracles.config.compare import Loss, added, removed, within
from oracles.core.tables import Table, items, table, words
from oracles.leaks.secrets import baseline

_RENAMED_HOOKS = {"ruff": "ruff-check"}
_LENIENT_ARGUMENT = r"--(exit-zero|(extend-)?(ignore|exclude)|disable|skip|allow)"
_CANNOT_FAIL = re.compile(r"(?:^|\|\| ?|; ?)(?:true|:|exit 0|echo\b[^;&|]*)['\"]?$|--exit-zero")
_UNLINTED = r"(?m)^\s*([^#\s]\S*)\s.*(?<![-!])linguist-(?:generated|vendored)(?:=true)?(?!\S)"


def pre_commit(old: Table, new: Table) -> Iterator[Loss]:
    yield from _hook_scope(old, new)
    new_hooks = _hooks(new)
    for name, hook in _hooks(old).items():
        if name not in new_hooks:
            yield Loss(f"the hook `{hook.get('id')}` was removed")
        else:
            yield from within(name, _hook_scope(hook, new_hooks[name]))


def _hooks(config: Table) -> dict[str, Table]:
    hooks: list[Table] = []
    for repo in items(config.get("repos")):
        hooks += map(table, items(table(repo).get("hooks")))
    named: dict[str, Table] = {}
    # Sorted, so that two entries of one hook match up whatever their order.
    for hook in sorted(hooks, key=lambda entry: words(entry, "alias", "name", "files")):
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
    was, now = (_CANNOT_FAIL.search(str(side.get("entry"))) for side in (old, new))
    if now and not was:
        yield Loss("`entry` can no longer fail", "entry")
    lenient = [word for word in words(new, "args") if re.match(_LENIENT_ARGUMENT, word)]
    yield from added("args", words(old, "args"), lenient)


def _branches(settings: Table, key: str) -> set[str]:
    """Split a regular expression into its alternatives, roughly."""
    return set(re.findall(r"[^|()\s^$]+", "".join(words(settings, key)).replace("(?x)", "")))


def sgconfig(old: Table, new: Table) -> Iterator[Loss]:
    def folders(config: Table) -> list[str]:
        return [name.removeprefix("./").rstrip("/") for name in words(config, "ruleDirs")]

    return removed("ruleDirs", folders(old), folders(new))


def allowed_secrets(text: str) -> Table:
    listed = readers.parsed(baseline.parse, text).entries.values()
    return Counter(entry.digest for entries in listed for entry in entries if not entry.is_secret)


def secrets_baseline(old: Table, new: Table) -> Iterator[Loss]:
    if grown := (Counter(new) - Counter(old)).total():
        yield Loss(f"it allows {grown} more secret{'s' if grown > 1 else ''}", "hashed_secret")


def unlinted_paths(text: str) -> Table:
    return {"paths": re.findall(_UNLINTED, text)}


def attributes(old: Table, new: Table) -> Iterator[Loss]:
    for glob in words(new, "paths"):
        if glob not in words(old, "paths"):
            yield Loss(f"`{glob}` is marked as generated or vendored, so it is not linted", glob)


def ignore_file(text: str) -> Table:
    return {"ignores": re.findall(r"(?m)^[^#\s].*?(?=\s*$)", text)}


def shellcheckrc(text: str) -> Table:
    return {"disable": re.findall(r"[\w-]+", ",".join(re.findall(r"(?m)^ *disable=(\S+)", text)))}


def exemptions(old: Table, new: Table) -> Iterator[Loss]:
    """Compare configs in which every key holds a list of exemptions."""
    for key in old | new:
        yield from added(key, words(old, key), words(new, key))
