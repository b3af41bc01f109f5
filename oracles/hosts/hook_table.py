"""Merges our handlers into the `hooks` table of an agent's settings, and takes them out again.

Under each event the table lists groups of handlers, or the handlers themselves.
"""

import json
import re
import shlex
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path
from typing import Any

from oracles.core.errors import OraclesError
from oracles.core.tables import table
from oracles.daemon import forwarder
from oracles.hosts.base import AGENT_OPTION
from oracles.system import executables

EXECUTABLE = forwarder.PROGRAM

Settings = dict[str, Any]
Hooks = dict[str, list[Any]]

PREFIX = re.compile(r"\w+=|env$")
"""A word that may come before the program in a command."""

_BY_HAND = re.compile(r"/hooks/oracles_[a-z_]+\.py$")
"""The entry points that settings.example.json names."""
_FALLBACK = re.compile(r"(?<= --agent=)(\w+) \|\| echo '[^']*'$")
"""What we add to a command, for an agent that would deny a tool if our program were gone."""
_SWITCHES = ("enabled", "notifications")
"""Earlier versions of Gemini kept these among the events."""


def disables(value: object) -> bool:
    """Read a value of `ORACLES_DISABLE` as the hook does."""
    return str(value) not in ("", "0")


def own_executable() -> Path:
    found = executables.bundled(EXECUTABLE)
    if found is None:
        raise OraclesError(f"{EXECUTABLE} is not beside this Python; reinstall oracles")
    return found


def with_ours(settings: Settings, wanted: Hooks) -> Settings:
    """Put our groups last, or where they were: Codex trusts a hook by its position."""
    if _our_handlers(settings) == _our_handlers({"hooks": wanted}):
        return settings
    events = dict(without_ours(settings).get("hooks", {}))
    for event, groups in wanted.items():
        others, old = events.get(event, []), _events(settings).get(event, [])
        places = (place for place, group in enumerate(old) if _without_ours(group) is None)
        place = next(places, len(others))
        events[event] = [*others[:place], *groups, *others[place:]]
    return settings | {"hooks": events}


def without_ours(settings: Settings) -> Settings:
    """Remove our handlers, and any group, event or `hooks` key that this leaves empty."""
    if not _our_handlers(settings):
        return settings
    events = dict(settings["hooks"])
    for event, groups in _events(settings).items():
        events[event] = [rest for rest in map(_without_ours, groups) if rest is not None]
        if groups and not events[event]:
            del events[event]
    if events:
        return settings | {"hooks": events}
    return {key: value for key, value in settings.items() if key != "hooks"}


def handlers(settings: Settings) -> Iterator[tuple[str, object, Any]]:
    """Yield the event, the matcher and the fields of every handler, ours or not."""
    for event, groups in _events(settings).items():
        for group in groups:
            for handler in in_group(group):
                yield event, group.get("matcher"), handler


def ours(settings: Settings) -> list[tuple[str, object, Any]]:
    return [found for found in handlers(settings) if is_ours(found[2])]


def our_positions(settings: Settings) -> Iterator[tuple[str, int, int]]:
    """Yield the event of each of our handlers, its group's index, and its own in that group."""
    for event, groups in _events(settings).items():
        for place, group in enumerate(groups):
            for index, handler in enumerate(in_group(group)):
                if is_ours(handler):
                    yield event, place, index


def is_ours(handler: object) -> bool:
    """Recognise a handler from any installation, but not a command that only mentions us."""
    command = handler.get("command") if isinstance(handler, dict) else None
    words = program_words(command) if isinstance(command, str) else []
    if not words or any(re.search(r"[|;]|&&|^&$", word) for word in words[1:]):
        return False
    return Path(words[0]).name == EXECUTABLE or any(map(_BY_HAND.search, words[1:3]))


def matches(matcher: object, subject: str) -> bool:
    """Test a group's matcher as a pattern. `subject` is empty if the event has none."""
    if not subject or matcher in (None, "", "*"):
        return True
    try:
        return isinstance(matcher, str) and bool(re.search(matcher, subject))
    except re.error:
        return False


def program_words(command: str) -> list[str]:
    """Return a command's program and arguments, or nothing if a shell could not read it."""
    try:
        return list(dropwhile(PREFIX.match, shlex.split(_FALLBACK.sub(r"\1", command))))
    except ValueError:
        return []


def _events(settings: Settings) -> Hooks:
    events = settings.get("hooks", {})
    if not isinstance(events, dict):
        raise OraclesError('"hooks" must be an object')
    for event, groups in events.items():
        if not isinstance(groups, list) and event not in _SWITCHES:
            raise OraclesError(f'"{event}" under "hooks" must be a list')
    return {event: groups for event, groups in events.items() if isinstance(groups, list)}


def in_group(group: object) -> list[Any]:
    fields = table(group)
    # To Claude Code, whose command names no agent, a handler outside a group is an error.
    handlers = [group] if AGENT_OPTION in str(fields.get("command")) else fields.get("hooks")
    return handlers if isinstance(handlers, list) else []


def _without_ours(group: Any) -> Any:
    """Return what is left of a group, or `None` if it held our handlers alone."""
    others = [handler for handler in in_group(group) if not is_ours(handler)]
    if len(others) == len(in_group(group)):
        return group
    return group | {"hooks": others} if others else None


def _our_handlers(settings: Settings) -> list[str]:
    """Return our handlers in a form that compares equal whatever their order."""
    return sorted(json.dumps(found, sort_keys=True) for found in ours(settings))
