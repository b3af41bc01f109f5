"""Which tools a Python file's project has configured, and where."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from oracles.checks.project import Project
from oracles.checks.python.import_graph import SUFFIXES

PRE_COMMIT = ".pre-commit-config.yaml"
_BLACK_HOOK = re.compile(
    r"^[ \t-]*id:[ \t]*['\"]?black(-jupyter)?['\"]?[ \t]*(#.*)?$", re.MULTILINE
)


def ruff_configs(path: str, project: Project) -> list[Path]:
    """The nearest ruff config, then those that it extends. Empty if there is none."""
    return project.memo(("ruff", os.path.dirname(path)), lambda: _ruff_chain(path, project))


def _ruff_chain(path: str, project: Project) -> list[Path]:
    chain: list[Path] = []
    config = next(
        filter(None, (_ruff_config(each, project) for each in project.parents(path))), None
    )
    while config and config not in chain:
        chain.append(config)
        parent = (_ruff_table(config, project) or {}).get("extend")
        config = (config.parent / parent).resolve() if isinstance(parent, str) else None
    return chain


def black_config(path: str, project: Project) -> Path | None:
    """The file that selects black, unless a nearer one asks for ruff's formatter by name."""
    for folder in project.parents(path):
        if configures("black", folder / "pyproject.toml", project):
            return folder / "pyproject.toml"
        if _BLACK_HOOK.search(project.text(folder / PRE_COMMIT)):
            return folder / PRE_COMMIT
        ruff = _ruff_config(folder, project)
        if ruff and "format" in (_ruff_table(ruff, project) or {}):
            return None
    return None


def for_checker(path: str, project: Project, name: str, *tools: str) -> Path | None:
    """The config of the type checker that a change at `path` concerns.

    That is the closest file called `name`, or pyproject.toml with a table for one of `tools`.
    """
    is_code = path.endswith(SUFFIXES)
    if not (is_code or path.endswith((name, "pyproject.toml"))):
        return None
    found = (_in_folder(folder, project, [name], tools) for folder in project.parents(path))
    config = project.memo((name, os.path.dirname(path)), lambda: next(filter(None, found), None))
    return config if is_code or config == project.root / path else None


def _in_folder(
    folder: Path, project: Project, names: Sequence[str], tools: Sequence[str]
) -> Path | None:
    for name in names:
        if os.path.isfile(folder / name):
            return folder / name
    pyproject = folder / "pyproject.toml"
    return pyproject if any(configures(tool, pyproject, project) for tool in tools) else None


def _ruff_config(folder: Path, project: Project) -> Path | None:
    return _in_folder(folder, project, [".ruff.toml", "ruff.toml"], ["ruff"])


def _ruff_table(config: Path, project: Project) -> dict[str, object] | None:
    return project.toml(config, *(("tool", "ruff") if config.name == "pyproject.toml" else ()))


def configures(tool: str, pyproject: Path, project: Project) -> bool:
    if project.toml(pyproject) is None:
        # It is broken. Let the tool say so, rather than carry on as if it had no config.
        return f"[tool.{tool}" in project.text(pyproject)
    return project.toml(pyproject, "tool", tool) is not None
