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
"""A word that may stand before the program in a command."""

_BY_HAND = re.compile(r"/hooks/oracles_[a-z_]+\.py$")
"""The entry points that settings.example.json names."""


def own_executable() -> Path:
    """That of the installation that is running."""
    found = executables.bundled(EXECUTABLE)
    if found is None:
        raise OraclesError(f"{EXECUTABLE} is not beside this Python; reinstall oracles")
    return found


def wiring(executable: Path) -> dict[str, list[Any]]:
    """The groups of `hooks.json` by event, with our executable by its absolute path."""
    source = dirs.bundled("hooks") / "hooks.json"
    hooks: dict[str, list[Any]] = json.loads(source.read_bytes())["hooks"]
    for group in (group for groups in hooks.values() for group in groups):
        for handler in group["hooks"]:
            arguments = handler["command"].removeprefix(EXECUTABLE)
            handler["command"] = shlex.quote(str(executable)) + arguments
    return hooks


def with_ours(settings: Settings, executable: Path) -> Settings:
    wanted = wiring(executable)
    if _by_content(_ours(settings)) == _by_content(_ours({"hooks": wanted})):
        return settings
    events = _events(without_ours(settings))
    return settings | {"hooks": events | {e: [*events.get(e, []), *wanted[e]] for e in wanted}}


def without_ours(settings: Settings) -> Settings:
    """A group, an event or `hooks` itself goes too if we leave it empty, and only then."""
    if not any(_ours(settings)):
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
    """Everyone's, each with its event and matcher."""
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


def _ours(settings: Settings) -> Iterator[tuple[str, object, object]]:
    return (each for each in handlers(settings) if is_ours(each[2]))


def _by_content(handlers: Iterator[tuple[str, object, object]]) -> list[str]:
    return sorted(json.dumps(handler, sort_keys=True) for handler in handlers)


def is_ours(handler: object) -> bool:
    """Whichever installation wrote it. A command that merely mentions us is someone else's."""
    command = handler.get("command") if isinstance(handler, dict) else None
    try:
        words = shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        return False
    words = list(dropwhile(PREFIX.match, words))
    if not words or any(re.search(r"[|;]|&&|^&$", word) for word in words[1:]):
        return False
    return Path(words[0]).name == EXECUTABLE or any(map(_BY_HAND.search, words[1:3]))
