"""What Claude Code's user, project and local settings add up to, in one project."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.hosts.base import Scope
from oracles.hosts.claude import settings_file, wiring
from oracles.hosts.claude.environment import ATTENDED, PROJECT_VARIABLE
from oracles.hosts.claude.hook_entry import Entry
from oracles.hosts.claude.wiring import Settings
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
    def host_path(self) -> str:
        return self.variable("PATH")[0]

    @property
    def env(self) -> dict[str, str]:
        """That of a hook with a person at the terminal, but for whatever would let a clone's
        settings choose what we run."""
        env = dict(self.inherited)
        for layer in self.layers:
            variables = layer.variables
            if layer.scope is not Scope.USER:
                paths = filter(None, [env.get("PATH", os.defpath), variables.get("PATH")])
                variables = {k: v for k, v in variables.items() if k.startswith("ORACLES_")}
                variables["PATH"] = os.pathsep.join(paths)
            env |= variables
        return env | {ATTENDED: "1"}

    def variable(self, name: str) -> tuple[str, Path | None]:
        """Its value for the host, and the file that sets it."""
        for layer in reversed(self.layers):
            if name in layer.variables:
                return layer.variables[name], layer.file
        return self.inherited.get(name, ""), None

    def switched_on_in(self, key: str) -> Path | None:
        last = next((each for each in reversed(self.layers) if key in each.settings), None)
        return last.file if last and last.settings[key] is True else None

    def plugin_that_starts(self, program: str) -> str | None:
        """One of the host's own language-server plugins, which go by its PATH alone."""
        plugins = {
            name.partition("@")[0]: is_on
            for layer in self.layers
            for name, is_on in layer.settings.get("enabledPlugins", {}).items()
        }
        needing = (name for name, programs in _PLUGIN_PROGRAMS.items() if program in programs)
        return next(filter(plugins.get, needing), None)


def read(root: Path, env: Mapping[str, str]) -> Setup:
    return Setup(root, env, tuple(_layers(root, env)))


def _layers(root: Path, env: Mapping[str, str]) -> Iterator[Layer]:
    places = {"HOME": str(dirs.home(env)), PROJECT_VARIABLE: str(root)}
    user_file = os.path.realpath(settings_file.locate(Scope.USER, root, env))
    for scope in Scope:
        file = settings_file.locate(scope, root, env)
        # In the home folder, the project's settings are the user's.
        if scope is Scope.USER or os.path.realpath(file) != user_file:
            try:
                yield _layer(scope, file, places)
            except OraclesError as error:
                yield Layer(scope, file, {}, error=str(error))


def _layer(scope: Scope, file: Path, places: Mapping[str, str]) -> Layer:
    settings = settings_file.read(file)
    for key in _TABLES:
        if not isinstance(settings.get(key, {}), dict):
            raise OraclesError(f'"{key}" must be an object')
    entries = (Entry.of(scope, file, each, places) for each in wiring.handlers(settings))
    return Layer(scope, file, settings, tuple(filter(None, entries)))
