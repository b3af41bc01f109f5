"""Our hooks as Claude Code's settings hold them."""

import json
import shlex
from pathlib import Path

from oracles.hosts.hook_table import EXECUTABLE, Hooks, handlers
from oracles.system import dirs


def wiring(executable: Path) -> Hooks:
    """Return the groups of `hooks.json` by event, with our executable's absolute path."""
    source = dirs.bundled("hooks") / "hooks.json"
    hooks: Hooks = json.loads(source.read_bytes())["hooks"]
    for _, _, handler in handlers({"hooks": hooks}):
        arguments = handler["command"].removeprefix(EXECUTABLE)
        handler["command"] = shlex.quote(str(executable)) + arguments
    return hooks


def without_a_shell(executable: Path) -> Hooks:
    """Return the wiring with an empty `args` on each command that is one plain path.

    Claude Code then starts no shell. Its older versions and other agents ignore `args`, so nothing
    that matters may go there.
    """
    hooks = wiring(executable)
    for _, _, handler in handlers({"hooks": hooks}):
        if handler["command"] == str(executable):
            handler["args"] = []
    return hooks
