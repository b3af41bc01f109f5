"""Merges our hooks into Claude Code's settings, handler by handler, and takes them out again."""

import json
import re
import shlex
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path
from typing import Any

from oracles.core.errors import OraclesError
from oracles.system import dirs, executables

EXECUTABLE = "oracles-hook"

Settings = dict[str, Any]

PREFIX = re.compile(r"\w+=|env$")
"""A word that may come before the program in a command."""

_BY_HAND = re.compile(r"/hooks/oracles_[a-z_]+\.py$")
"""The entry points that settings.example.json names."""


def own_executable() -> Path:
    found = executables.bundled(EXECUTABLE)
    if found is None:
        raise OraclesError(f"{EXECUTABLE} is not beside this Python; reinstall oracles")
    return found


def wiring(executable: Path) -> dict[str, list[Any]]:
    """Return the groups of `hooks.json` by event, with our executable's absolute path."""
    source = dirs.bundled("hooks") / "hooks.json"
    hooks: dict[str, list[Any]] = json.loads(source.read_bytes())["hooks"]
    for _, _, handler in handlers({"hooks": hooks}):
        arguments = handler["command"].removeprefix(EXECUTABLE)
        handler["command"] = shlex.quote(str(executable)) + arguments
    return hooks


def with_ours(settings: Settings, executable: Path) -> Settings:
    wanted = wiring(executable)
    if _our_handlers(settings) == _our_handlers({"hooks": wanted}):
        return settings
    events = dict(_events(without_ours(settings)))
    for event, groups in wanted.items():
        events[event] = events.get(event, []) + groups
    return settings | {"hooks": events}


def without_ours(settings: Settings) -> Settings:
    """Remove our handlers, and any group, event or `hooks` key that this leaves empty."""
    if not _our_handlers(settings):
        return settings
    events = {}
    for event, groups in _events(settings).items():
        kept = []
        for group in groups:
            others = [handler for handler in _handlers(group) if not is_ours(handler)]
            if len(others) == len(_handlers(group)):
                kept.append(group)
            elif others:
                kept.append(group | {"hooks": others})
        if kept or not groups:
            events[event] = kept
    if events:
        return settings | {"hooks": events}
    return {key: value for key, value in settings.items() if key != "hooks"}


def handlers(settings: Settings) -> Iterator[tuple[str, object, Any]]:
    """Yield the event, the matcher and the fields of every handler, ours or not."""
    for event, groups in _events(settings).items():
        for group in groups:
            for handler in _handlers(group):
                yield event, group.get("matcher"), handler


def _events(settings: Settings) -> dict[str, list[Any]]:
    events = settings.get("hooks", {})
    if not isinstance(events, dict):
        raise OraclesError('"hooks" must be an object')
    for event, groups in events.items():
        if not isinstance(groups, list):
            raise OraclesError(f'"{event}" under "hooks" must be a list')
    return events


def _handlers(group: object) -> list[Any]:
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []


def _our_handlers(settings: Settings) -> list[str]:
    """Return our handlers in a form that compares equal whatever their order."""
    ours = [found for found in handlers(settings) if is_ours(found[2])]
    return sorted(json.dumps(found, sort_keys=True) for found in ours)


def is_ours(handler: object) -> bool:
    """Recognise a handler from any installation, but not a command that only mentions us."""
    command = handler.get("command") if isinstance(handler, dict) else None
    try:
        words = shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        return False
    words = list(dropwhile(PREFIX.match, words))
    if not words or any(re.search(r"[|;]|&&|^&$", word) for word in words[1:]):
        return False
    return Path(words[0]).name == EXECUTABLE or any(map(_BY_HAND.search, words[1:3]))
