"""What weakens us: our own config, and the settings of Claude Code that run our hooks."""

import re
from collections.abc import Iterator

from oracles.checks.tamper.configs.compare import (
    Loss,
    added,
    confined,
    items,
    removed,
    table,
    within,
    words,
)
from oracles.config.schema import Table
from oracles.config.settings import Settings

_SEVERITIES = {"advise": 0, "block": 2}
_UNSET = 1
_OUR_COMMAND = (
    r"""(?:'[^']*/oracles-hook'|"[^"]*/oracles-hook"|(?:\S*/)?oracles-hook"""
    r"""|[^;|&#]*/hooks/oracles_\w+\.py["']?)((?: --[\w-]+)*)"""
)
"""With nothing around it that could swallow its input or its answer."""


def config(old: Table, new: Table) -> Iterator[Loss]:
    yield from added("exclude", words(old, "exclude"), words(new, "exclude"))
    yield from removed("rule_dirs", words(old, "rule_dirs"), words(new, "rule_dirs"))
    if table(new, "edit").get("format") == "off" != table(old, "edit").get("format"):
        yield Loss("formatting was switched off", "format")
    was, now = (table(each, "edit").get("budget_ms", Settings.budget_ms) for each in (old, new))
    if isinstance(was, int) and isinstance(now, int) and now < min(was, Settings.budget_ms):
        yield Loss(f"`budget_ms` was cut to {now}", "budget_ms")
    for name in table(old, "oracle") | table(new, "oracle"):
        yield from _oracle(name, table(old, "oracle", name), table(new, "oracle", name))
    for name in table(new, "lsp"):
        for key in ("enabled", "diagnostics"):
            was, now = (table(each, "lsp", name).get(key) for each in (old, new))
            if now is False and was is not False:
                yield Loss(f"`lsp.{name}.{key}` was switched off", key)
    yield from _docs(table(old, "docs"), table(new, "docs"))
    for folder in table(old, "project") | table(new, "project"):
        yield from within(
            folder, config(table(old, "project", folder), table(new, "project", folder))
        )


def _docs(old: Table, new: Table) -> Iterator[Loss]:
    yield from removed("docs.modules", words(old, "modules"), words(new, "modules"))
    for key, strict in (("drift", "block"), ("rules_before_write", True)):
        if old.get(key) == strict != new.get(key):
            yield Loss(f"`docs.{key}` was relaxed", key)


def _oracle(name: str, old: Table, new: Table) -> Iterator[Loss]:
    if old.get("enabled") is False:
        return
    if new.get("enabled") is False or ("command" in old and "command" not in new):
        yield Loss(f"`{name}` was switched off", "enabled", rule=name)
        return
    if "command" in new and "command" not in old:
        # Imported here, because the registry lists this oracle too.
        from oracles.checks.registry import NAMES

        if name in NAMES:
            yield Loss(f"`{name}` was replaced by a command", "command", rule=name)
        return
    was, now = (_SEVERITIES.get(str(each.get("severity")), _UNSET) for each in (old, new))
    if now < was:
        yield Loss(f"the severity of `{name}` was lowered", "severity", rule=name)
    for key in ("exclude", "ignore", "allow", "maskers"):
        yield from added(f"{name}.{key}", words(old, key), words(new, key))
    yield from removed(f"{name}.names", words(old, "names"), words(new, "names"))
    yield from confined(f"{name}.files", words(old, "files"), words(new, "files"))


def hooks(old: Table, new: Table) -> Iterator[Loss]:
    if new.get("disableAllHooks") and not old.get("disableAllHooks"):
        yield Loss("`disableAllHooks` switches every hook off", "disableAllHooks")
    if _is_disabled(new) and not _is_disabled(old):
        yield Loss("`ORACLES_DISABLE` switches our hooks off", "ORACLES_DISABLE")
    for event in table(old, "hooks"):
        kept = _served(new, event)
        lost = {(tool, how) for tool, how in _served(old, event) - kept if ("*", how) not in kept}
        if lost:
            yield Loss(f"our {event} hook was removed or narrowed", event, repr(sorted(lost)))


def _is_disabled(settings: Table) -> bool:
    return str(table(settings, "env").get("ORACLES_DISABLE", "")) not in ("", "0")


def _served(settings: Table, event: str) -> set[tuple[str, str]]:
    """Each tool for which a hook of ours runs on `event`, with that hook's options."""
    return {
        (tool, ours[1])
        for group in map(table, items(table(settings, "hooks").get(event)))
        for handler in items(group.get("hooks"))
        if (ours := re.fullmatch(_OUR_COMMAND, str(table(handler).get("command")).strip()))
        for tool in str(group.get("matcher") or "*").split("|")
    }
