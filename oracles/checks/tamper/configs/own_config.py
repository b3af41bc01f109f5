"""Finds the changes to our own config that weaken a check."""

from collections.abc import Iterator

from oracles.config.compare import Loss, added, narrowed, removed, within
from oracles.config.schema import is_opt_in
from oracles.config.settings import Settings
from oracles.core.tables import Table, items, table, words

_SEVERITIES = {"advise": 0, "block": 2}
_UNSET = 1


def config(old: Table, new: Table) -> Iterator[Loss]:
    yield from added("exclude", words(old, "exclude"), words(new, "exclude"))
    yield from removed("rule_dirs", words(old, "rule_dirs"), words(new, "rule_dirs"))
    if table(new, "edit").get("format") == "off" != table(old, "edit").get("format"):
        yield Loss("formatting was switched off", "format")
    was, now = (table(side, "edit").get("budget_ms", Settings.budget_ms) for side in (old, new))
    if isinstance(was, int) and isinstance(now, int) and now < min(was, Settings.budget_ms):
        yield Loss(f"`budget_ms` was cut to {now}", "budget_ms")
    was, now = (table(side, "gate").get("before_push") for side in (old, new))
    if now is False and was is not False:
        yield Loss("the gate before a push was switched off", "before_push")
    for name in table(old, "oracle") | table(new, "oracle"):
        yield from _oracle(name, table(old, "oracle", name), table(new, "oracle", name))
    for name in table(new, "lsp"):
        for key in ("enabled", "diagnostics"):
            was, now = (table(side, "lsp", name).get(key) for side in (old, new))
            if now is False and was is not False:
                yield Loss(f"`lsp.{name}.{key}` was switched off", key)
    yield from _docs(table(old, "docs"), table(new, "docs"))
    for folder in table(old, "project") | table(new, "project"):
        losses = config(table(old, "project", folder), table(new, "project", folder))
        yield from within(folder, losses)


def _docs(old: Table, new: Table) -> Iterator[Loss]:
    yield from removed("docs.modules", words(old, "modules"), words(new, "modules"))
    for key, strict in (("drift", "block"), ("rules_before_write", True)):
        if old.get(key) == strict != new.get(key):
            yield Loss(f"`docs.{key}` was relaxed", key)


def _oracle(name: str, old: Table, new: Table) -> Iterator[Loss]:
    # Imported here, because the registry lists this oracle too.
    from oracles.checks.registry import CONFIG_KEYS

    if old.get("enabled") is False:
        return
    opted_out = is_opt_in(CONFIG_KEYS.get(name, {})) and old.get("enabled") and "enabled" not in new
    if new.get("enabled") is False or opted_out or ("command" in old and "command" not in new):
        yield Loss(f"`{name}` was switched off", "enabled", rule=name)
        return
    if "command" in new and "command" not in old:
        if name in CONFIG_KEYS:
            yield Loss(f"`{name}` was replaced by a command", "command", rule=name)
        return
    was, now = (_SEVERITIES.get(str(side.get("severity")), _UNSET) for side in (old, new))
    if now < was:
        yield Loss(f"the severity of `{name}` was lowered", "severity", rule=name)
    for key in ("exclude", "ignore", "allow", "maskers"):
        yield from added(f"{name}.{key}", words(old, key), words(new, key))
    yield from removed(f"{name}.names", words(old, "names"), words(new, "names"))
    if any(suite not in items(new.get("suites")) for suite in items(old.get("suites"))):
        yield Loss(f"a suite of `{name}` was changed or removed", "suites", rule=name)
    for key in ("files", "paths"):
        yield from narrowed(f"{name}.{key}", words(old, key), words(new, key))
