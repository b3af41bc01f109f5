"""Reads how a project runs mypy, from its config and pre-commit's."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from oracles.checks import argv, pre_commit_config
from oracles.checks.python.python_config import configures
from oracles.checks.workspace import Workspace
from oracles.core import ini
from oracles.core.errors import CrashError

CONFIGS = ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")
"""In mypy's order of preference."""

_TARGET_OPTIONS = ("-p", "--package", "-m", "--module")
_CONFIG_OPTIONS = ("--config", "--config-file")
_PATH_OPTIONS = (*_CONFIG_OPTIONS, "--exclude", "--custom-typeshed-dir")


@dataclass(frozen=True)
class Hook:
    """A mypy entry in pre-commit's config. `Hook()` means that there is none."""

    args: tuple[str, ...] = ()
    entry: pre_commit_config.Hook | None = None
    takes_files: bool = True
    has_own_stubs: bool = False

    def matches(self, file: Path) -> bool:
        return self.entry is None or self.entry.is_given(file)


@dataclass(frozen=True)
class Setup:
    folder: Path
    config: Path | None
    hook: Hook


def find(path: str, workspace: Workspace) -> Setup | None:
    """Return how the file at `path` is checked, or `None` if its project does not use mypy."""
    key = ("mypy", os.path.dirname(path))
    config = workspace.files.memo(key, lambda: _nearest(path, workspace))
    if setup := _from_settings(path, config, workspace):
        return setup
    hooks = workspace.files.memo(("mypy hooks", key), lambda: _hooks(path, workspace))
    hook = next((entry for entry in hooks if entry.matches(workspace.root / path)), None)
    if config and config.parent != workspace.root and not (hook and _named_config(hook.args)):
        # The targets that an entry names are relative to the root.
        return Setup(config.parent, config, hook if hook and hook.takes_files else Hook())
    # A file that no entry checks may still be imported by one that it does.
    if hooks:
        hook = hook or hooks[0]
        named = _named_config(hook.args)
        folder = hook.entry.config.parent if hook.entry else workspace.root
        return Setup(folder, folder / named if named else config, hook)
    return Setup(workspace.root, config, Hook()) if config else None


def _from_settings(path: str, config: Path | None, workspace: Workspace) -> Setup | None:
    """Follow `[oracle.mypy]`, if it turns mypy on with a command line, as `oracles init` does."""
    settings = workspace.settings.of("mypy")
    if not (settings.opted_in and settings.args):
        return None
    folders = (
        workspace.root / name for name in settings.paths if f"{path}/".startswith(f"{name}/")
    )
    folder = next(filter(Path.is_dir, folders), workspace.root)
    if named := _named_config(settings.args):
        config = folder / named
    elif config is None or config.parent != folder:
        config = next((folder / n for n in CONFIGS if _is_config(folder / n, workspace)), None)
    names_targets = any(
        arg.partition("=")[0] in _TARGET_OPTIONS
        or (before not in _PATH_OPTIONS and os.path.exists(folder / arg))
        for before, arg in zip(("", *settings.args), settings.args, strict=False)
    )
    return Setup(folder, config, Hook(takes_files=not names_targets))


def options(config: Path | None, workspace: Workspace) -> dict[str, Any]:
    """Return the global options. Raise if the config does not parse: mypy would ignore it."""
    if config is None:
        return {}
    if config.suffix == ".toml":
        if workspace.files.toml(config) is not None:
            return workspace.files.table(config, "tool", "mypy")
    elif (sections := ini.sections(workspace.files.text(config), strict=True)) is not None:
        return sections.get("mypy", {})
    raise CrashError(f"{config.name} cannot be parsed; fix it")


def _nearest(path: str, workspace: Workspace) -> Path | None:
    candidates = (folder / name for folder in workspace.parents(path) for name in CONFIGS)
    return next((file for file in candidates if _is_config(file, workspace)), None)


def _is_config(file: Path, workspace: Workspace) -> bool:
    if file.name == "pyproject.toml":
        return configures("mypy", file, workspace)
    if file.name == "setup.cfg":
        return "[mypy]" in workspace.files.text(file)
    return workspace.files.exists(file)


def _named_config(args: Sequence[str]) -> str | None:
    return next(iter(argv.values(args, " ".join(_CONFIG_OPTIONS))), None)


def _hooks(path: str, workspace: Workspace) -> list[Hook]:
    config = workspace.nearest(path, *pre_commit_config.FILES)
    problems = pre_commit_config.problems(path, workspace)
    if problems and config and "mypy" in workspace.files.text(config):
        raise CrashError(f"{config.name} cannot be parsed; fix it")
    entries = sorted(
        pre_commit_config.hooks(path, workspace), key=lambda hook: not hook.is_automatic
    )
    hooks = []
    for entry in entries:
        args, has_own_stubs = entry.arguments("mypy"), bool(entry.additional_dependencies)
        if args is not None:
            hooks.append(Hook(args, entry, entry.pass_filenames, has_own_stubs))
        elif entry.id == "mypy":
            # A script of the project's own, whose arguments need not be mypy's.
            hooks.append(Hook((), entry, has_own_stubs=has_own_stubs))
    return hooks
