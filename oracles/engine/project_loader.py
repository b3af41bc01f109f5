"""From a folder and an environment to the project that the oracles judge."""

import os
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from oracles.checks import registry
from oracles.checks.context import RunContext
from oracles.config import loader
from oracles.git import repo
from oracles.state.ledger import Ledger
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


def open_project(
    folder: Path, cwd: Path, env: Mapping[str, str], *, needs_trust: bool
) -> RunContext:
    root = root_of(folder, cwd)
    settings = loader.load(root, env, registry.NAMES, needs_trust=needs_trust)
    repaired = search_path.extended(env, search_path.missing(env, folder, root, settings.path))
    return RunContext(root, {k: v for k, v in repaired.items() if k not in _DIVERSIONS}, settings)


@contextmanager
def for_command(folder: Path, cwd: Path, env: Mapping[str, str]) -> Iterator[RunContext]:
    """For what a person or an agent has typed. An agent's command is trusted as a hook is."""
    in_agents_shell = bool(env.get("CLAUDECODE"))
    context = open_project(folder, cwd, env, needs_trust=in_agents_shell)
    context.settings.require_valid()
    with closing(Ledger("", env)) as ledger:
        if in_agents_shell:
            context = replace(context, is_agents_program=ledger.is_agents_program)
        yield context
