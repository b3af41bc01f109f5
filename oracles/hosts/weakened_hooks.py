"""Finds the changes to an agent's settings that switch our hooks off."""

import re
from collections.abc import Iterator

from oracles.config.compare import Loss
from oracles.core.tables import Table, items, table
from oracles.hosts import hook_table

_OUR_COMMAND = (
    r"""(?:'[^']*/oracles-hook'|"[^"]*/oracles-hook"|(?:\S*/)?oracles-hook"""
    r"""|[^;|&#]*/hooks/oracles_\w+\.py["']?)((?: --[\w=-]+)*)(?: \|\| echo '[^']*')?"""
)
"""Our command, with nothing around it that could swallow its input or its output."""


def losses(old: Table, new: Table) -> Iterator[Loss]:
    if new.get("disableAllHooks") and not old.get("disableAllHooks"):
        yield Loss("`disableAllHooks` switches every hook off", "disableAllHooks")
    if is_switched_off(new) and not is_switched_off(old):
        yield Loss("`hooksConfig` switches our hooks off", "hooksConfig")
    if _is_disabled(new) and not _is_disabled(old):
        yield Loss("`ORACLES_DISABLE` switches our hooks off", "ORACLES_DISABLE")
    for event in table(old, "hooks"):
        kept = _hooked_tools(new, event)
        removed = _hooked_tools(old, event) - kept
        lost = {(tool, options) for tool, options in removed if ("*", options) not in kept}
        if lost:
            yield Loss(f"our {event} hook was removed or narrowed", event, repr(sorted(lost)))


def is_switched_off(settings: Table) -> bool:
    """Read Gemini's switch."""
    switch = table(settings, "hooksConfig")
    return switch.get("enabled") is False or "oracles" in items(switch.get("disabled"))


def _is_disabled(settings: Table) -> bool:
    return hook_table.disables(table(settings, "env").get("ORACLES_DISABLE", ""))


def _hooked_tools(settings: Table, event: str) -> set[tuple[str, str]]:
    """Return each tool for which one of our hooks runs on `event`, with that hook's options."""
    hooked: set[tuple[str, str]] = set()
    for group in map(table, items(table(settings, "hooks").get(event))):
        tools = str(group.get("matcher") or "*").split("|")
        for handler in hook_table.in_group(group):
            words = [table(handler).get("command"), *items(table(handler).get("args"))]
            if match := re.fullmatch(_OUR_COMMAND, " ".join(map(str, words)).strip()):
                hooked.update((tool, match[1]) for tool in tools)
    return hooked
