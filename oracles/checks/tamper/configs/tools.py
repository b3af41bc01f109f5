"""Each tool whose config is watched: its files, and what weakens it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from oracles.checks import shellcheck
from oracles.checks.javascript import configs
from oracles.checks.rules.catalogue import CONFIG_NAMES
from oracles.checks.tamper.configs import flat_config, javascript, others, ours, python, rules
from oracles.checks.tamper.configs.comparing import Loss
from oracles.checks.tamper.configs.reading import (
    Reader,
    Side,
    from_json,
    from_toml,
    from_yaml,
    section,
)
from oracles.config.layers import FILE_NAME
from oracles.config.schema import Table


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
    complete: Callable[[Table, str, Side], Table] = lambda settings, path, side: settings


def _in_pyproject(*names: str) -> dict[str, Reader]:
    readers = [section(from_toml, "tool", name) for name in names]

    def read(text: str) -> Table | None:
        return next((found for each in readers if (found := each(text)) is not None), None)

    return {"pyproject.toml": read}


def _by_suffix(*names: str) -> dict[str, Reader]:
    """For a tool that takes its config in JSON, in YAML or as a script."""
    return {
        name: flat_config.read
        if name.endswith(configs.SCRIPTS)
        else (from_yaml if name.endswith(rules.SUFFIXES) else from_json)
        for name in names
    }


_ESLINT: dict[str, Reader] = {
    **_by_suffix(*configs.ESLINT, *configs.ESLINTRC),
    "package.json": section(from_json, "eslintConfig"),
}
_MYPY: dict[str, Reader] = {
    **dict.fromkeys(("mypy.ini", ".mypy.ini"), lambda text: python.mypy_ini(text) or {}),
    **_in_pyproject("mypy"),
    "setup.cfg": python.mypy_ini,
}

TOOLS = (
    Tool(
        "ruff",
        {".ruff.toml": from_toml, "ruff.toml": from_toml, **_in_pyproject("ruff")},
        python.ruff,
        cascades=True,
    ),
    Tool("mypy", _MYPY, python.mypy),
    Tool(
        "pyright",
        {"pyrightconfig.json": from_json, **_in_pyproject("pyright", "basedpyright")},
        python.pyright,
    ),
    Tool("ty", {"ty.toml": from_toml, **_in_pyproject("ty")}, python.ty),
    Tool(
        "shellcheck",
        dict.fromkeys(shellcheck.CONFIGS, others.shellcheckrc),
        others.shellcheck,
        optional=False,
    ),
    Tool("biome", _by_suffix(*configs.BIOME), javascript.biome),
    Tool("oxlint", _by_suffix(*configs.OXLINT), javascript.eslint),
    Tool("eslint", _ESLINT, javascript.eslint),
    Tool("eslint", {".eslintignore": others.ignore_file}, others.ignored_paths, optional=False),
    Tool("cargo", {"Cargo.toml": others.cargo_lints}, others.cargo),
    Tool("pre-commit", {".pre-commit-config.yaml": from_yaml}, others.pre_commit),
    Tool("ast-grep", _by_suffix(*CONFIG_NAMES), others.sgconfig),
    Tool(
        "secrets",
        {".secrets.baseline": others.allowed_secrets},
        others.secrets_baseline,
        optional=False,
    ),
    Tool("git", {".gitattributes": others.unlinted_paths}, others.attributes, optional=False),
    Tool(
        "oracles", {FILE_NAME: from_toml, **_in_pyproject("oracles")}, ours.config, optional=False
    ),
)

HOST_NAME = "Claude Code"
HOST = {
    name: Tool(HOST_NAME, {name: from_json}, ours.hooks, optional=False)
    for name in ("settings.json", "settings.local.json")
}


@lru_cache(maxsize=256)
def that_read(name: str) -> list[Tool]:
    """The tools that read a file of this name, wherever it lies."""
    if name.startswith(("tsconfig", "jsconfig")) and name.endswith(".json"):
        files = {name: from_json}
        return [Tool("tsc", files, javascript.typescript, complete=javascript.with_bases)]
    return [tool for tool in TOOLS if name in tool.files]
