"""Finds the changes to Claude Code's settings that switch our hooks off."""

import re
from collections.abc import Iterator

from oracles.config.compare import Loss, items, table
from oracles.config.schema import Table

_OUR_COMMAND = (
    r"""(?:'[^']*/oracles-hook'|"[^"]*/oracles-hook"|(?:\S*/)?oracles-hook"""
    r"""|[^;|&#]*/hooks/oracles_\w+\.py["']?)((?: --[\w-]+)*)"""
)
"""With nothing around it that could swallow its input or its answer."""


def losses(old: Table, new: Table) -> Iterator[Loss]:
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
