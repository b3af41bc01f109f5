"""Which tools a Python file's project has configured, and where."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from oracles.checks.workspace import Workspace
from oracles.core import languages

PRE_COMMIT = ".pre-commit-config.yaml"
_BLACK_HOOK = re.compile(
    r"^[ \t-]*id:[ \t]*['\"]?black(-jupyter)?['\"]?[ \t]*(#.*)?$", re.MULTILINE
)


def ruff_configs(path: str, workspace: Workspace) -> list[Path]:
    """The nearest ruff config, then those that it extends. Empty if there is none."""
    return workspace.files.memo(
        ("ruff", os.path.dirname(path)), lambda: _ruff_chain(path, workspace)
    )


def _ruff_chain(path: str, workspace: Workspace) -> list[Path]:
    chain: list[Path] = []
    config = next(
        filter(None, (_ruff_config(each, workspace) for each in workspace.parents(path))), None
    )
    while config and config not in chain:
        chain.append(config)
        parent = (_ruff_table(config, workspace) or {}).get("extend")
        config = (config.parent / parent).resolve() if isinstance(parent, str) else None
    return chain


def black_config(path: str, workspace: Workspace) -> Path | None:
    """The file that selects black, unless a nearer one asks for ruff's formatter by name."""
    for folder in workspace.parents(path):
        if configures("black", folder / "pyproject.toml", workspace):
            return folder / "pyproject.toml"
        if _BLACK_HOOK.search(workspace.files.text(folder / PRE_COMMIT)):
            return folder / PRE_COMMIT
        ruff = _ruff_config(folder, workspace)
        if ruff and "format" in (_ruff_table(ruff, workspace) or {}):
            return None
    return None


def for_checker(path: str, workspace: Workspace, name: str, *tools: str) -> Path | None:
    """The config of the type checker that a change at `path` concerns.

    That is the closest file called `name`, or pyproject.toml with a table for one of `tools`.
    """
    is_code = path.endswith(languages.PYTHON)
    if not (is_code or path.endswith((name, "pyproject.toml"))):
        return None
    found = (_in_folder(folder, workspace, [name], tools) for folder in workspace.parents(path))
    config = workspace.files.memo(
        (name, os.path.dirname(path)), lambda: next(filter(None, found), None)
    )
    return config if is_code or config == workspace.root / path else None


def _in_folder(
    folder: Path, workspace: Workspace, names: Sequence[str], tools: Sequence[str]
) -> Path | None:
    for name in names:
        if os.path.isfile(folder / name):
            return folder / name
    pyproject = folder / "pyproject.toml"
    return pyproject if any(configures(tool, pyproject, workspace) for tool in tools) else None


def _ruff_config(folder: Path, workspace: Workspace) -> Path | None:
    return _in_folder(folder, workspace, [".ruff.toml", "ruff.toml"], ["ruff"])


def _ruff_table(config: Path, workspace: Workspace) -> dict[str, object] | None:
    return workspace.files.toml(
        config, *(("tool", "ruff") if config.name == "pyproject.toml" else ())
    )


def configures(tool: str, pyproject: Path, workspace: Workspace) -> bool:
    if workspace.files.toml(pyproject) is None:
        # It is broken. Let the tool say so, rather than carry on as if it had no config.
        return f"[tool.{tool}" in workspace.files.text(pyproject)
    return workspace.files.toml(pyproject, "tool", tool) is not None
