"""Claude Code's variables and folders."""

from collections.abc import Mapping
from pathlib import Path

from oracles.system import dirs

NAME = "Claude Code"
PROJECT_VARIABLE = "CLAUDE_PROJECT_DIR"
ATTENDED = "CLAUDE_CODE_SESSION_ATTENDED"
"""Set to 1 where a user is at the terminal."""


def user_folder(env: Mapping[str, str]) -> Path:
    """Return the folder of the user's own settings. It is relative if the variable is."""
    return dirs.expand(env.get("CLAUDE_CONFIG_DIR") or "~/.claude", env, Path())
