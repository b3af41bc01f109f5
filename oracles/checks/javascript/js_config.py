"""Which of the JavaScript tools a file's package has configured, and where."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from oracles.checks.project import Project
from oracles.core import jsonc

SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
CODE = (*SCRIPTS, ".vue", ".svelte", ".astro")

_MODULES = ("js", "mjs", "cjs", "ts", "mts", "cts")

BIOME = ("biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc")
OXLINT = (".oxlintrc.json", ".oxlintrc.jsonc", "oxlint.config.ts", "oxlint.config.mts")
ESLINT = tuple(f"eslint.config.{suffix}" for suffix in _MODULES)
ESLINTRC = (".eslintrc", *(f".eslintrc.{s}" for s in ("js", "cjs", "yaml", "yml", "json")))
KNIP = (
    *("knip.json", "knip.jsonc", ".knip.json", ".knip.jsonc"),
    *("knip.ts", "knip.js", "knip.config.ts", "knip.config.js"),
)
PRETTIER = (
    ".prettierrc",
    *(f".prettierrc.{suffix}" for suffix in ("json", "yaml", "yml", "json5", "toml", *_MODULES)),
    *(f"prettier.config.{suffix}" for suffix in _MODULES),
)

_NAMED_FILE = re.compile(
    r"""["']([\w.@/-]+\.(?:jsonc?|grit)|\.\.?/[\w.@/-]+\.(?:[cm]?[jt]s|ya?ml))["']"""
)


def program(name: str, path: str, project: Project) -> Path:
    return project.tool(name, path, cure="install the project's packages, as with `npm install`")


def above(path: str, project: Project, *names: str, key: str = "") -> list[Path]:
    """The files called `names` above `path`, nearest first, and each package.json with `key`."""
    found: list[Path] = []
    for folder in project.above(path):
        if key and key in table(folder / "package.json", project):
            found.append(folder / "package.json")
        found += filter(os.path.isfile, (folder / name for name in names))
    return found


def deciding(configs: Iterable[Path], path: str, project: Project, *names: str) -> tuple[Path, ...]:
    """`configs`, the files that they extend or import, and the files called `names` above `path`.

    A package.json stands in for the versions of the plugins and shared configs that it lists.
    """
    found = list(configs)
    for config in found:
        named = [] if config.name == "package.json" else _NAMED_FILE.findall(project.text(config))
        for file in (Path(os.path.normpath(config.parent / name)) for name in named):
            if file not in found and os.path.isfile(file):
                found.append(file)
    return tuple(dict.fromkeys(found + above(path, project, "package.json", *names)))


def table(config: Path, project: Project) -> dict[str, Any]:
    """A JSON config, comments allowed. Empty if it is broken, which its own tool will say."""

    def parse() -> dict[str, Any]:
        try:
            parsed = json.loads(jsonc.as_json(project.text(config)))
        except (ValueError, RecursionError):
            return {}
        return parsed if isinstance(parsed, dict) else {}

    return project.memo(("jsonc", config), parse)


def strings(value: object) -> list[str]:
    """Every string in a piece of JSON, of whichever shape it is. Keys are left out."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [string for each in value for string in strings(each)]
    return [value] if isinstance(value, str) else []
