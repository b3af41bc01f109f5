"""Finds which Python tools a file's project has configured, and where."""

import os
from collections.abc import Sequence
from pathlib import Path

from oracles.checks.workspace import Workspace
from oracles.core import languages
from oracles.system import dirs

_RUFF_FILES = (".ruff.toml", "ruff.toml")


def ruff_configs(path: str, workspace: Workspace, named: Path | None = None) -> list[Path]:
    """Return the `named` ruff config or else the nearest, followed by those that it extends."""
    key = ("ruff", os.path.dirname(path), named)
    return workspace.files.memo(key, lambda: _ruff_chain(path, workspace, named))


def _ruff_chain(path: str, workspace: Workspace, named: Path | None) -> list[Path]:
    chain: list[Path] = []
    config = named or _first_config(workspace.parents(path), _RUFF_FILES, ["ruff"], workspace)
    while config and config not in chain:
        chain.append(config)
        parent = ruff_table(config, workspace).get("extend")
        config = (config.parent / parent).resolve() if isinstance(parent, str) else None
    return chain


def for_checker(path: str, workspace: Workspace, name: str, *tools: str) -> Path | None:
    """Return the config of the type checker that a change to `path` affects.

    That is the closest file called `name`, or pyproject.toml with a table for one of `tools`.
    """
    is_code = path.endswith(languages.PYTHON)
    if not (is_code or path.endswith((name, "pyproject.toml"))):
        return None
    key, folders = (name, os.path.dirname(path)), workspace.parents(path)
    config = workspace.files.memo(key, lambda: _first_config(folders, [name], tools, workspace))
    return config if is_code or config == workspace.root / path else None


def _first_config(
    folders: Sequence[Path], names: Sequence[str], tools: Sequence[str], workspace: Workspace
) -> Path | None:
    for folder in folders:
        for name in names:
            if workspace.files.exists(dirs.child(folder, name)):
                return folder / name
        if any(configures(tool, dirs.child(folder, "pyproject.toml"), workspace) for tool in tools):
            return folder / "pyproject.toml"
    return None


def ruff_table(config: Path, workspace: Workspace) -> dict[str, object]:
    keys = ("tool", "ruff") if config.name == "pyproject.toml" else ()
    return workspace.files.table(config, *keys)


def configures(tool: str, pyproject: Path, workspace: Workspace) -> bool:
    if workspace.files.toml(pyproject) is None:
        # The file does not parse. Let the tool report that, rather than assume it has no config.
        return f"[tool.{tool}" in workspace.files.text(pyproject)
    return workspace.files.toml(pyproject, "tool", tool) is not None
