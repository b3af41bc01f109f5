"""Lists each tool whose config is watched, with its files and how to compare them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from oracles.checks import pre_commit_config, shellcheck
from oracles.checks.javascript import js_config
from oracles.checks.rules.discover import CONFIG_NAMES
from oracles.checks.tamper.configs import (
    cargo_lints,
    js_tools,
    misc_tools,
    own_config,
    python_tools,
    readers,
    runners,
)
from oracles.checks.tamper.configs.readers import Side, from_json, from_toml, from_yaml
from oracles.config.caller import HostSettings
from oracles.config.compare import Loss
from oracles.config.loader import FILE_NAME
from oracles.core import languages
from oracles.core.tables import Table

_Files = dict[str, readers.Reader]


@dataclass(frozen=True, eq=False)
class Tool:
    name: str
    files: Mapping[str, readers.Reader]
    """A reader for each file name. In one folder, the first file with settings wins."""
    losses: Callable[[Table, Table], Iterable[Loss]]
    optional: bool = True
    """It runs only if configured, so adding a config is no loss and removing it is one."""
    cascades: bool = False
    """A folder without a config inherits one from above."""
    goes_with_code: bool = False
    """It is not optional, but its config may be deleted or moved along with its folder."""
    runs_hooks: bool = False
    complete: Callable[[Table, str, Side], Table] = lambda settings, path, side: settings


def _by_suffix(*names: str) -> _Files:
    def reader(name: str) -> readers.Reader:
        if name.endswith(languages.SCRIPTS):
            return js_tools.eslint_flat
        if name.endswith(".toml"):
            return from_toml
        return from_yaml if name.endswith(languages.YAML) else from_json

    return {name: reader(name) for name in names}


_RUFF: _Files = {".ruff.toml": from_toml, "ruff.toml": from_toml, **readers.in_pyproject("ruff")}
_PYRIGHT = {"pyrightconfig.json": from_json, **readers.in_pyproject("pyright", "basedpyright")}
_SHELLCHECK = dict.fromkeys(shellcheck.CONFIGS, misc_tools.shellcheckrc)
_SECRETS = {".secrets.baseline": misc_tools.allowed_secrets}
_GIT = {".gitattributes": misc_tools.unlinted_paths}
_ORACLES: _Files = {FILE_NAME: from_toml, **readers.in_pyproject("oracles")}
_ESLINTIGNORE = {".eslintignore": misc_tools.ignore_file}
_ESLINT: _Files = {
    **_by_suffix(*js_config.ESLINT, *js_config.ESLINTRC),
    "package.json": readers.section(from_json, "eslintConfig"),
}
_MYPY: _Files = {
    **dict.fromkeys(("mypy.ini", ".mypy.ini"), lambda text: python_tools.mypy_ini(text) or {}),
    **readers.in_pyproject("mypy"),
    "setup.cfg": python_tools.mypy_ini,
}

TOOLS = (
    *(
        Tool(runner.name, runner.files, runner.losses, optional=False, goes_with_code=True)
        for runner in runners.RUNNERS
    ),
    Tool("ruff", _RUFF, python_tools.ruff, cascades=True),
    Tool("mypy", _MYPY, python_tools.mypy),
    Tool("pyright", _PYRIGHT, python_tools.pyright),
    Tool("ty", {"ty.toml": from_toml, **readers.in_pyproject("ty")}, python_tools.ty),
    Tool("shellcheck", _SHELLCHECK, misc_tools.exemptions, optional=False),
    Tool("biome", _by_suffix(*js_config.BIOME), js_tools.biome),
    Tool("oxlint", _by_suffix(*js_config.OXLINT), js_tools.eslint),
    Tool("eslint", _ESLINT, js_tools.eslint),
    Tool("eslint", _ESLINTIGNORE, misc_tools.exemptions, optional=False),
    Tool("cargo", {"Cargo.toml": cargo_lints.read}, cargo_lints.losses),
    Tool("pre-commit", _by_suffix(*pre_commit_config.FILES), misc_tools.pre_commit),
    Tool("ast-grep", _by_suffix(*CONFIG_NAMES), misc_tools.sgconfig),
    Tool("secrets", _SECRETS, misc_tools.secrets_baseline, optional=False),
    Tool("git", _GIT, misc_tools.attributes, optional=False),
    Tool("oracles", _ORACLES, own_config.config, optional=False),
)


@lru_cache(maxsize=64)
def for_host(settings: HostSettings, name: str) -> Tool:
    return Tool(settings.host, {name: from_json}, settings.losses, optional=False, runs_hooks=True)


@lru_cache(maxsize=256)
def for_file(name: str) -> list[Tool]:
    """List the tools that read a file with this base name."""
    if name.startswith(("tsconfig", "jsconfig")) and name.endswith(".json"):
        return [Tool("tsc", {name: from_json}, js_tools.typescript, complete=js_tools.with_bases)]
    return [tool for tool in TOOLS if name in tool.files]
