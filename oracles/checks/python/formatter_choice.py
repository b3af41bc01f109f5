"""Finds the formatter that a project has chosen for a Python file, if it has chosen one."""

from dataclasses import dataclass
from pathlib import Path

from oracles.checks import invocations
from oracles.checks.invocations import Invocation
from oracles.checks.python import python_config
from oracles.checks.workspace import Workspace

_ORACLES = {"ruff": "ruff-format", "black": "black"}
_OTHERS = ("yapf", "autopep8", "blue", "pyink", "darker")
_COMMANDS = (("ruff", "format"), ("black",), *((name,) for name in _OTHERS))


@dataclass(frozen=True)
class Choice:
    tool: str
    call: Invocation | None = None
    """How the project runs it. `None` if only a config shows the choice."""


def choose(path: str, workspace: Workspace) -> Choice | None:
    """Prefer a formatter that the project runs to one that it only configures."""
    return workspace.files.memo(("python formatter", path), lambda: _choose(path, workspace))


def _choose(path: str, workspace: Workspace) -> Choice | None:
    commands = []
    for command in _COMMANDS:
        hooks = invocations.in_hooks(path, workspace, *command, manual=True)
        if calls := invocations.covering(hooks, path, workspace):
            return Choice(command[0], calls[0])
        if not hooks:
            commands.append(command)
    adopted = (tool for tool in _ORACLES if invocations.is_adopted(_ORACLES[tool], path, workspace))
    requested = next(adopted, None)
    if requested and any(command[0] == requested for command in commands):
        return Choice(requested)
    configured = _configured(path, workspace)
    nearby = (configured, "ruff" if python_config.ruff_configs(path, workspace) else None)
    # If scripts run several, the config decides between them.
    for command in sorted(commands, key=lambda command: command[0] != configured):
        scripts = invocations.in_scripts(path, workspace, *command)
        for call in invocations.covering(scripts, path, workspace):
            if command[0] in nearby or not invocations.may_run_elsewhere(call, workspace):
                return Choice(command[0], call)
    return next((Choice(command[0]) for command in commands if command[0] == configured), None)


def _configured(path: str, workspace: Workspace) -> str | None:
    """Name the formatter with the nearest config. One for ruff's linter alone does not count."""
    ruff = python_config.ruff_configs(path, workspace)
    has_table = any("format" in python_config.ruff_table(config, workspace) for config in ruff)
    for folder in workspace.parents(path):
        for name in ("black", *_OTHERS):
            if _configures(name, folder, workspace):
                return name
        if has_table and ruff[0].parent == folder:
            return "ruff"
    return None


def _configures(name: str, folder: Path, workspace: Workspace) -> bool:
    if python_config.configures(name, folder / "pyproject.toml", workspace):
        return True
    if name != "yapf":
        return False
    in_setup = "[yapf]" in workspace.files.text(folder / "setup.cfg")
    return in_setup or workspace.files.exists(folder / ".style.yapf")
