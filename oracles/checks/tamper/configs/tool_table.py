"""Each tool whose config is watched: its files, and what weakens it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from oracles.checks import shellcheck
from oracles.checks.javascript import js_config
from oracles.checks.rules.discover import CONFIG_NAMES
from oracles.checks.tamper.configs import (
    ast_grep_rules,
    eslint_flat,
    js_tools,
    misc_tools,
    oracles_config,
    python_tools,
)
from oracles.checks.tamper.configs.readers import (
    Reader,
    Side,
    from_json,
    from_toml,
    from_yaml,
    section,
)
from oracles.config.caller import HostSettings
from oracles.config.compare import Loss
from oracles.config.loader import FILE_NAME
from oracles.config.schema import Table
from oracles.core import languages


@dataclass(frozen=True, eq=False)
class Tool:
    name: str
    files: Mapping[str, Reader]
    """Of those in one folder, the first that has settings is in force."""
    losses: Callable[[Table, Table], Iterable[Loss]]
    optional: bool = True
    """Without a config it does not run, so that gaining one is no loss, and losing it is one."""
    cascades: bool = False
    """A folder without a config has that of a folder above."""
    runs_hooks: bool = False
    complete: Callable[[Table, str, Side], Table] = lambda settings, path, side: settings


def _in_pyproject(*names: str) -> dict[str, Reader]:
    readers = [section(from_toml, "tool", name) for name in names]

    def read(text: str) -> Table | None:
        return next((found for each in readers if (found := each(text)) is not None), None)

    return {"pyproject.toml": read}


def _by_suffix(*names: str) -> dict[str, Reader]:
    """For a tool that takes its config in JSON, in YAML or as a script."""
    return {
        name: eslint_flat.read
        if name.endswith(languages.SCRIPTS)
        else (from_yaml if name.endswith(ast_grep_rules.SUFFIXES) else from_json)
        for name in names
    }


_ESLINT: dict[str, Reader] = {
    **_by_suffix(*js_config.ESLINT, *js_config.ESLINTRC),
    "package.json": section(from_json, "eslintConfig"),
}
_MYPY: dict[str, Reader] = {
    **dict.fromkeys(("mypy.ini", ".mypy.ini"), lambda text: python_tools.mypy_ini(text) or {}),
    **_in_pyproject("mypy"),
    "setup.cfg": python_tools.mypy_ini,
}

TOOLS = (
    Tool(
        "ruff",
        {".ruff.toml": from_toml, "ruff.toml": from_toml, **_in_pyproject("ruff")},
        python_tools.ruff,
        cascades=True,
    ),
    Tool("mypy", _MYPY, python_tools.mypy),
    Tool(
        "pyright",
        {"pyrightconfig.json": from_json, **_in_pyproject("pyright", "basedpyright")},
        python_tools.pyright,
    ),
    Tool("ty", {"ty.toml": from_toml, **_in_pyproject("ty")}, python_tools.ty),
    Tool(
        "shellcheck",
        dict.fromkeys(shellcheck.CONFIGS, misc_tools.shellcheckrc),
        misc_tools.shellcheck,
        optional=False,
    ),
    Tool("biome", _by_suffix(*js_config.BIOME), js_tools.biome),
    Tool("oxlint", _by_suffix(*js_config.OXLINT), js_tools.eslint),
    Tool("eslint", _ESLINT, js_tools.eslint),
    Tool(
        "eslint",
        {".eslintignore": misc_tools.ignore_file},
        misc_tools.ignored_paths,
        optional=False,
    ),
    Tool("cargo", {"Cargo.toml": misc_tools.cargo_lints}, misc_tools.cargo),
    Tool("pre-commit", {".pre-commit-config.yaml": from_yaml}, misc_tools.pre_commit),
    Tool("ast-grep", _by_suffix(*CONFIG_NAMES), misc_tools.sgconfig),
    Tool(
        "secrets",
        {".secrets.baseline": misc_tools.allowed_secrets},
        misc_tools.secrets_baseline,
        optional=False,
    ),
    Tool(
        "git", {".gitattributes": misc_tools.unlinted_paths}, misc_tools.attributes, optional=False
    ),
    Tool(
        "oracles",
        {FILE_NAME: from_toml, **_in_pyproject("oracles")},
        oracles_config.config,
        optional=False,
    ),
)


@lru_cache(maxsize=64)
def of_host(settings: HostSettings, name: str) -> Tool:
    files = {name: from_json}
    return Tool(settings.host, files, settings.losses, optional=False, runs_hooks=True)


@lru_cache(maxsize=256)
def that_read(name: str) -> list[Tool]:
    """The tools that read a file of this name, wherever it lies."""
    if name.startswith(("tsconfig", "jsconfig")) and name.endswith(".json"):
        files = {name: from_json}
        return [Tool("tsc", files, js_tools.typescript, complete=js_tools.with_bases)]
    return [tool for tool in TOOLS if name in tool.files]
