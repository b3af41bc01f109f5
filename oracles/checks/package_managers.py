"""Finds a project's package manager, and words the commands that install with it."""

import re

from oracles.checks import pre_commit_config
from oracles.checks.pins import Registry, mentions, packages, pinned
from oracles.checks.workspace import Workspace

_MANAGERS: dict[Registry, dict[str, str]] = {
    "pypi": {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile": "pipenv"},
    "npm": {
        **dict.fromkeys(("pnpm-lock.yaml", "pnpm-workspace.yaml"), "pnpm"),
        **dict.fromkeys(("yarn.lock", ".yarnrc.yml"), "yarn"),
        **dict.fromkeys(("bun.lock", "bun.lockb"), "bun"),
        **dict.fromkeys(("package-lock.json", "npm-shrinkwrap.json"), "npm"),
    },
}
_COMMANDS = {
    "uv": ("uv sync", "uv add --dev"),
    "poetry": ("POETRY_VIRTUALENVS_IN_PROJECT=1 poetry install", "poetry add --group dev"),
    "pdm": ("pdm install", "pdm add --dev"),
    "pipenv": ("PIPENV_VENV_IN_PROJECT=1 pipenv install --dev", "pipenv install --dev"),
    "pip": ("python3 -m venv .venv && .venv/bin/pip install -e .", ".venv/bin/pip install"),
    "npm": ("npm install", "npm install --save-dev"),
    "pnpm": ("pnpm install", "pnpm add --save-dev"),
    "yarn": ("yarn install", "yarn add --dev"),
    "bun": ("bun install", "bun add --dev"),
}
"""For each package manager, how it installs what is declared, and how it adds a tool."""
_NODE_MANAGER = re.compile(r'"packageManager"\s*:\s*"(npm|pnpm|yarn|bun)@')


def of(registry: Registry, path: str, workspace: Workspace) -> str:
    """Name the program that installs the packages of the file at `path`."""
    for folder in workspace.parents(path):
        manifest = workspace.files.text(folder / "package.json") if registry == "npm" else ""
        if named := _NODE_MANAGER.search(manifest):
            return named[1]
        for name, manager in _MANAGERS[registry].items():
            if workspace.files.exists(folder / name):
                return manager
    return "npm" if registry == "npm" else "pip"


def install_command(registry: Registry, path: str, workspace: Workspace) -> str:
    """Return the command that installs the packages that the project declares."""
    manager = of(registry, path, workspace)
    if manager == "pip" and workspace.nearest(path, "requirements.txt"):
        return "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt"
    return _COMMANDS[manager][0]


def install_hint(tool: str, registry: Registry, path: str, workspace: Workspace) -> str:
    """Say how to get a missing tool, in the words of the project's own package manager."""
    pins = pinned(tool, path, workspace) or mentions(tool, path, workspace)
    if pins and all(pin.file.name in pre_commit_config.FILES for pin in pins):
        runner = pre_commit_config.runners(pins[0].file)[0]
        return f"run `{runner} {pre_commit_config.INSTALL[runner]}`"
    manager = of(registry, path, workspace)
    if pins and manager != "pip":
        return f"run `{_COMMANDS[manager][0]}`"
    version = f"=={pins[0].version}" if pins and pins[0].version else ""
    return f"run `{_COMMANDS[manager][1]} {packages(tool)[0]}{version}`"
