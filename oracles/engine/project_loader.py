"""From a folder and an environment to the project that the oracles judge."""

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

_DIVERSIONS = {"RUFF_OUTPUT_FILE"}
"""This would send a tool's findings to a file, and leave us an empty answer."""


def root_of(folder: Path, cwd: Path) -> Path:
    """The root of the project that holds `folder`. Both paths are resolved.

    Outside git, it is the nearest folder with a config of ours, else the nearest that looks like a
    project, else `cwd` if that holds it.
    """
    return marked_root(folder) or (cwd if folder.is_relative_to(cwd) else folder)


def marked_root(folder: Path) -> Path | None:
    """`None` if nothing at or above `folder` looks like a project."""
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
    tool_env = {name: value for name, value in repaired.items() if name not in _DIVERSIONS}
    if not caller.is_agent:
        return RunContext(root, tool_env, settings, caller)
    return RunContext(root, tool_env, settings, caller, partial(is_agents_program, env))
