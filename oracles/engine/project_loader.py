"""Finds the project that contains a folder, and builds its `RunContext`."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from oracles.checks import registry
from oracles.checks.context import RunContext
from oracles.config import loader
from oracles.config.caller import Caller
from oracles.git import repo
from oracles.state.agent_programs import is_agents_program
from oracles.system import search_path

_ROOT_MARKERS = (
    (loader.FILE_NAME, ".oracles", "sgconfig.yml"),
    ("pyproject.toml", "ruff.toml", ".ruff.toml", "package.json", "Cargo.toml", "go.mod"),
)

_OUTPUT_REDIRECTS = {"RUFF_OUTPUT_FILE"}
"""These would send a tool's findings to a file and leave its stdout empty."""


def root_of(folder: Path, cwd: Path) -> Path:
    """Return the root of the project that contains `folder`. Both paths must be resolved.

    Outside git, it is the nearest folder with an oracles config, else the nearest that looks like a
    project, else `cwd` if that contains `folder`.
    """
    return marked_root(folder) or (cwd if folder.is_relative_to(cwd) else folder)


def marked_root(folder: Path) -> Path | None:
    """Return the project root at or above `folder`, or `None` if nothing marks one."""
    if root := repo.work_tree(folder):
        return root
    for markers in _ROOT_MARKERS:
        for parent in (folder, *folder.parents):
            if any(os.path.exists(parent / marker) for marker in markers):
                return parent
    return None


def open_project(folder: Path, cwd: Path, env: Mapping[str, str], caller: Caller) -> RunContext:
    root = root_of(folder, cwd)
    settings = loader.load(root, env, registry.CONFIG_KEYS, needs_trust=caller.is_agent)
    repaired = search_path.extended(env, search_path.missing(env, folder, root, settings.path))
    tool_env = {name: value for name, value in repaired.items() if name not in _OUTPUT_REDIRECTS}
    if not caller.is_agent:
        return RunContext(root, tool_env, settings, caller)
    return RunContext(root, tool_env, settings, caller, partial(is_agents_program, env))
