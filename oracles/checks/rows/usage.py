"""Decides whether a project uses a row's tool on a file, and how it runs it."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from oracles.checks import argv, package_managers, pins, pre_commit_config
from oracles.checks.pre_commit_config import Hook
from oracles.checks.rows import arguments, configs
from oracles.checks.rows.configs import Config
from oracles.checks.rows.row import Row
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import globs
from oracles.core.errors import UnavailableError, UnsupportedError


def plan(row: Row, path: str, workspace: Workspace) -> Plan | None:
    """Return a plan whose `args` are only those that the project adds to the row's command."""
    if not globs.matches(path, row.files):
        return None
    if not row.command:
        raise UnavailableError(workspace.settings.trust_notice)
    hooks = _hooks(row, path, workspace)
    hook = next((hook for hook in hooks if hook.is_given(workspace.root / path)), None)
    folders = workspace.parents(path)
    config = configs.find(row, [hook.config.parent, *folders] if hook else folders, workspace)
    if not (hook if hooks else _is_used(row, config, path, workspace)):
        return None

    base = hook.config.parent if hook else workspace.root
    hook_args = (hook and _hook_args(row, hook)) or ()
    all_args = (*hook_args, *workspace.settings.of(row.name).args)
    folder = _folder(row, path, config, base, all_args, workspace)
    if folder is None:
        return None
    is_named = hook and hook.pass_filenames
    if not is_named and _is_left_out(row, path, config, folder, all_args, workspace):
        return None
    read = [config.file] if config else []
    read += _named_files(all_args, folder) if row.is_bundled else []
    for file in read if row.unsupported else ():
        if re.search(row.unsupported, workspace.files.text(file), re.MULTILINE):
            raise UnsupportedError(f"with this {file.name}, {row.program} would use the network")

    program, mismatch = _program(row, path, workspace)
    args = (*_config_args(row, config, folder), *arguments.split(row, hook_args, folder)[0])
    return Plan(program, args, folder=folder, configs=tuple(read), mismatch=mismatch)


def _hooks(row: Row, path: str, workspace: Workspace) -> list[Hook]:
    hooks = pre_commit_config.running(path, workspace, row.program) if row.is_bundled else []
    return [hook for hook in hooks if hook.is_automatic and _hook_args(row, hook) is not None]


def _hook_args(row: Row, hook: Hook) -> tuple[str, ...] | None:
    return row.arguments([row.program, *(hook.arguments(row.program) or ())])


def _is_used(row: Row, config: Config | None, path: str, workspace: Workspace) -> bool:
    if workspace.settings.of(row.name).opted_in:
        return True
    if not row.is_bundled:
        return bool(config or not row.configs)
    others = pre_commit_config.running(path, workspace, row.program) if row.formats else []
    if others and all(_hook_args(row, hook) is None for hook in others):
        return False  # The project uses the tool for something else, such as `taplo lint`.
    if config:
        is_replaced = row.replaced_by and pins.is_declared(row.replaced_by, path, workspace)
        return not is_replaced or pins.is_declared(row.program, path, workspace)
    if row.needs_config or not pins.is_declared(row.program, path, workspace):
        return False
    return not any(pins.is_declared(other, path, workspace) for other in row.comes_with)


def _folder(
    row: Row,
    path: str,
    config: Config | None,
    base: Path,
    args: Sequence[str],
    workspace: Workspace,
) -> Path | None:
    """Choose the working directory. `base` is the one that the project's arguments may assume."""
    if row.folder:
        return workspace.root / row.folder
    if row.run_beside:
        marker = workspace.nearest(path, row.run_beside)
        return marker and marker.parent
    if config is None or len(_named_files(args, base)) > len(_named_files(args, config.folder)):
        return base
    return config.folder


def _named_files(args: Sequence[str], folder: Path) -> list[Path]:
    names = (arg.rpartition("=")[2] for arg in args)
    return [folder / name for name in names if os.path.isfile(folder / name)]


def _is_left_out(
    row: Row,
    path: str,
    config: Config | None,
    folder: Path,
    args: Sequence[str],
    workspace: Workspace,
) -> bool:
    """Check whether the tool would pass the file over, if it looked for files itself."""
    file = workspace.root / path
    _, targets = arguments.split(row, args, folder)
    if targets and not any(map(file.is_relative_to, targets)):
        return True
    lists: list[str] = []
    if row.exclude_file:
        lists.append(re.sub("#.*", "", workspace.files.text(folder / row.exclude_file)))
    for option in row.exclude_options:
        lists += argv.values(args, f"--{option}")
        lists += configs.values(config, option, workspace) if config else []
    patterns = [os.path.normpath(word) for text in lists for word in re.findall(r"[^,\s]+", text)]
    relative = file.relative_to(folder)
    steps = [relative, *relative.parents[:-1]]
    names = [name for step in steps for name in (step.name, str(step), f"./{step}")]
    return any(fnmatchcase(name, pattern) for name in names for pattern in patterns)


def _config_args(row: Row, config: Config | None, folder: Path) -> tuple[str, ...]:
    options = dict(row.config_options)
    option = config and (options.get(config.file.name) or options.get("*"))
    return (option, os.path.relpath(config.file, folder)) if config and option else ()


def _program(row: Row, path: str, workspace: Workspace) -> tuple[Path, str]:
    """Find the program, and say how it differs from the project's pin."""
    if os.sep in row.program:
        return _script(row, workspace), ""
    if not row.is_bundled:
        hint = row.install or f"install it, or fix [oracle.{row.name}]"
        beside = os.path.join(row.folder, row.program)
        return workspace.find_tool(row.program, beside, hint=hint, allow_bundled=False), ""
    hint = row.install or "install it"
    if row.registry:
        hint = package_managers.install_hint(row.program, row.registry, path, workspace)
    tool = workspace.locate_tool(row.program, path, hint=hint, allow_bundled=False)
    return tool.program, tool.mismatch


def _script(row: Row, workspace: Workspace) -> Path:
    program = workspace.root / row.folder / row.program
    if not workspace.files.exists(program):
        raise UnavailableError(f"{row.program} does not exist; fix [oracle.{row.name}]")
    if workspace.is_agents_program(program):
        raise UnavailableError(
            f"an agent wrote {row.program}, so hooks do not run it; `oracles check` does"
        )
    return program
