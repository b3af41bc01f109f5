"""Finds the installed Claude Code's version, and the hook events that it does not know.

An old client ignores a whole settings file, permissions included, for one event that is new to it.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.system import dirs, executables, process
from oracles.system.deadline import Deadline

Version = tuple[int, ...]

ASSUMED = (2, 1, 0)
"""For a client that cannot be asked, such as an editor's or a teammate's."""

_KNOWN_SINCE = {
    "SessionEnd": (1, 0, 85),
    "SubagentStart": (2, 0, 43),
    "PostToolUseFailure": (2, 0, 56),
    # 2.1.64 has it too, but 2.1.68 does not.
    "InstructionsLoaded": (2, 1, 69),
}
_FOLDERS = (".local/bin", ".claude/local")
"""Where its installers put it, which a shell may reach through an alias alone."""
_SECONDS = 20


def installed(env: Mapping[str, str]) -> Version | None:
    folders = [env.get("PATH", ""), *(str(dirs.home(env) / folder) for folder in _FOLDERS)]
    if program := executables.on_path("claude", {"PATH": ":".join(folders)}):
        with suppress(OraclesError):
            command, deadline = [str(program), "--version"], Deadline().within(_SECONDS)
            ended = process.run(command, cwd=Path("/"), env=env, deadline=deadline).expect()
            if found := re.search(r"(\d+)\.(\d+)\.(\d+)", ended.output_text):
                return tuple(map(int, found.groups()))
    return None


def unknown_events(version: Version) -> list[str]:
    return [event for event, since in _KNOWN_SINCE.items() if version < since]


def text(version: Version) -> str:
    return ".".join(map(str, version))
