"""Merges Claude Code's user, project and local settings for one project."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.hosts import settings_file
from oracles.hosts.base import Scope
from oracles.hosts.claude.environment import ATTENDED, PROJECT_VARIABLE, user_folder
from oracles.hosts.claude.hook_entry import Entry, read_entries
from oracles.hosts.hook_table import Settings
from oracles.system import dirs

_TABLES = ("env", "permissions", "enabledPlugins")
"""Claude Code drops a whole file for one value of the wrong type. These are the usual keys."""

_PLUGIN_PROGRAMS = {
    "rust-analyzer-lsp": ("rust-analyzer", "cargo"),
    "gopls-lsp": ("gopls", "go"),
    "pyright-lsp": ("pyright-langserver",),
    "typescript-lsp": ("typescript-language-server",),
}


@dataclass(frozen=True)
class Layer:
    scope: Scope
    file: Path
    settings: Settings
    entries: tuple[Entry, ...] = ()
    error: str | None = None

    @property
    def variables(self) -> dict[str, str]:
        pairs = ((name, str(value)) for name, value in self.settings.get("env", {}).items())
        return {name: text for name, text in pairs if "=" not in name and "\0" not in name + text}


@dataclass(frozen=True)
class Setup:
    root: Path
    inherited: Mapping[str, str]
    """The environment that Claude Code would get, if it were started in our place."""
    layers: tuple[Layer, ...]
    """Later ones win."""

    @property
    def entries(self) -> list[Entry]:
        return [entry for layer in self.layers for entry in layer.entries]

    @property
    def env(self) -> dict[str, str]:
        """The environment of a hook in an attended session.

        It leaves out the variables through which a cloned project could choose what we run.
        """
        env = dict(self.inherited)
        for layer in self.layers:
            variables = layer.variables
            if layer.scope is not Scope.USER:
                paths = filter(None, [env.get("PATH", os.defpath), variables.get("PATH")])
                variables = {key: variables[key] for key in variables if key.startswith("ORACLES_")}
                variables["PATH"] = os.pathsep.join(paths)
            env |= variables
        return env | {ATTENDED: "1"}

    def variable(self, name: str) -> tuple[str, Path | None]:
        """Return the variable's value for Claude Code, and the file that sets it."""
        for layer in reversed(self.layers):
            if name in layer.variables:
                return layer.variables[name], layer.file
        return self.inherited.get(name, ""), None

    def switched_on_in(self, key: str) -> Path | None:
        for layer in reversed(self.layers):
            if key in layer.settings:
                return layer.file if layer.settings[key] is True else None
        return None

    def plugin_that_starts(self, program: str) -> str | None:
        """Name the enabled language-server plugin that needs `program` on Claude Code's PATH."""
        enabled = {}
        for layer in self.layers:
            for name, is_on in layer.settings.get("enabledPlugins", {}).items():
                enabled[name.partition("@")[0]] = is_on
        for name, programs in _PLUGIN_PROGRAMS.items():
            if program in programs and enabled.get(name):
                return name
        return None


def settings_path(scope: Scope, root: Path, env: Mapping[str, str]) -> Path:
    if scope is Scope.USER:
        return Path.cwd() / user_folder(env) / "settings.json"
    return root / ".claude" / ("settings.json" if scope is Scope.PROJECT else "settings.local.json")


def read(root: Path, env: Mapping[str, str]) -> Setup:
    variables = {"HOME": str(dirs.home(env)), PROJECT_VARIABLE: str(root)}
    user_file = os.path.realpath(settings_path(Scope.USER, root, env))
    layers = []
    for scope in Scope:
        file = settings_path(scope, root, env)
        # In the home folder, the project's settings are the user's.
        if scope is Scope.USER or os.path.realpath(file) != user_file:
            layers.append(_read_layer(scope, file, variables))
    return Setup(root, env, tuple(layers))


def _read_layer(scope: Scope, file: Path, variables: Mapping[str, str]) -> Layer:
    try:
        settings = settings_file.read(file)
        for key in _TABLES:
            if not isinstance(settings.get(key, {}), dict):
                raise OraclesError(f'"{key}" must be an object')
        return Layer(scope, file, settings, tuple(read_entries(scope, file, settings, variables)))
    except OraclesError as error:
        return Layer(scope, file, {}, error=str(error))
