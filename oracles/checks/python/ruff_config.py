"""Reads what a project has told ruff or flake8 to overlook, and which Python it targets."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from oracles.checks import argv, invocations
from oracles.checks.python.python_config import ruff_table
from oracles.checks.workspace import Workspace
from oracles.core import globs, ini
from oracles.system import dirs

_FLAKE8_FILES = ("setup.cfg", "tox.ini", ".flake8", "pyproject.toml")
_PER_FILE = re.compile(r"([^:]+):((?:[\s,]*[A-Z]+\d*(?![\w./*]))*)")
_OLDEST_PYTHON = re.compile(r"(?:>=?|~=|==|\^|~|^|py)\s*3\.?(\d+)")
_PYTHON_REQUIRES = re.compile(r"""python_requires\s*=\s*["']?([^"'\n]+)""")


@dataclass(frozen=True)
class Exemptions:
    """What one file is excused from."""

    rules: tuple[str, ...] = ()
    """Codes, or their prefixes."""
    names: tuple[str, ...] = ()
    """The names that exist without being defined."""
    is_excluded: bool = False
    configs: tuple[Path, ...] = ()

    def __add__(self, other: "Exemptions") -> "Exemptions":
        return Exemptions(
            self.rules + other.rules,
            self.names + other.names,
            self.is_excluded or other.is_excluded,
            self.configs + other.configs,
        )

    def ignores(self, rule: str) -> bool:
        return self.is_excluded or "ALL" in self.rules or rule.startswith(self.rules)


def of_ruff(
    path: str, configs: Sequence[Path], args: Sequence[str], workspace: Workspace
) -> Exemptions:
    """Read the exemptions in a chain of ruff configs and in ruff's command line."""
    file = workspace.root / path
    found = _exemptions(_from_args(args), file, workspace.root)
    for config in configs:
        table = ruff_table(config, workspace)
        for section in (table, table.get("lint")):
            if isinstance(section, dict):
                # An extended config's patterns are relative to the config that extends it.
                for folder in dict.fromkeys([config.parent, configs[0].parent]):
                    found += _exemptions(section, file, folder)
    return found


def of_flake8(path: str, workspace: Workspace) -> Exemptions:
    """Read the exemptions in the nearest flake8 config and in flake8's pre-commit entry."""
    file, found = workspace.root / path, Exemptions()
    configs = [
        dirs.child(folder, name) for folder in workspace.parents(path) for name in _FLAKE8_FILES
    ]
    if call := invocations.first_hook(path, workspace, "flake8"):
        found = _exemptions(_from_args(call.words), file, call.folder)
        found += Exemptions(configs=(call.source,))
        configs[:0] = (call.folder / name for name in argv.values(call.words, "--config"))
    for config in filter(workspace.files.exists, configs):
        if (section := _flake8_section(config, workspace)) is not None:
            return found + _exemptions(section, file, config.parent) + Exemptions(configs=(config,))
    return found


def _flake8_section(config: Path, workspace: Workspace) -> dict[str, Any] | None:
    if config.suffix == ".toml":
        return workspace.files.toml(config, "tool", "flake8")
    text = workspace.files.text(config)
    return (ini.sections(text) or {}).get("flake8") if "[flake8]" in text else None


def is_included(path: str, configs: Sequence[Path], workspace: Workspace) -> bool:
    """Check whether `ruff check .` finds the file. Given its name, ruff disregards `include`."""
    tables = [ruff_table(config, workspace) for config in configs]
    included = next((_words(table["include"]) for table in tables if "include" in table), None)
    if included is None:
        return True
    included += tuple(glob for table in tables for glob in _words(table.get("extend-include")))
    relative = os.path.relpath(workspace.root / path, configs[0].parent)
    return any(_matches(relative, glob) for glob in included)


def target_version(
    path: str, configs: Sequence[Path], args: Sequence[str], workspace: Workspace
) -> int | None:
    """Return the minor version of the oldest Python 3 that the project says it runs on."""
    in_configs = (ruff_table(config, workspace).get("target-version") for config in configs)
    stated = (*argv.values(args, "--target-version"), *in_configs)
    for requirement in (*stated, *_python_requirements(path, workspace)):
        if oldest := _OLDEST_PYTHON.search(str(requirement)):
            return int(oldest[1])
    return None


def _python_requirements(path: str, workspace: Workspace) -> Iterator[object]:
    files = workspace.files
    if pyproject := workspace.nearest(path, "pyproject.toml"):
        yield files.table(pyproject, "project").get("requires-python")
        yield files.table(pyproject, "tool", "poetry", "dependencies").get("python")
    for name in ("setup.cfg", "setup.py"):
        if setup := workspace.nearest(path, name):
            yield from _PYTHON_REQUIRES.findall(files.text(setup))
    if pinned := workspace.nearest(path, ".python-version"):
        yield files.text(pinned)


def _from_args(args: Sequence[str]) -> dict[str, Any]:
    keys = ("ignore", "exclude", "per-file-ignores", "builtins")
    return {key: ",".join(argv.values(args, f"--{key} --extend-{key}")) for key in keys}


def _exemptions(section: dict[str, Any], file: Path, folder: Path) -> Exemptions:
    """Read one table. ruff and flake8 have the same keys, but flake8's values are strings."""
    section = {key.replace("_", "-"): value for key, value in section.items() if value}
    if not section:
        return Exemptions()
    path = os.path.relpath(file, folder)
    rules = _words(section.get("ignore")) + _words(section.get("extend-ignore"))
    for key in ("per-file-ignores", "extend-per-file-ignores"):
        for patterns, codes in _per_file(section.get(key)):
            if any(_matches(path, pattern) for pattern in patterns):
                rules += _words(codes)
    excluded = _words(section.get("exclude")) + _words(section.get("extend-exclude"))
    is_excluded = any(_matches(path, pattern) for pattern in excluded)
    return Exemptions(rules, _words(section.get("builtins")), is_excluded)


def _per_file(value: object) -> list[tuple[tuple[str, ...], object]]:
    if isinstance(value, dict):
        return [((pattern,), codes) for pattern, codes in value.items()]
    entries = _PER_FILE.findall(" ".join(_words(value)))
    return [(_words(patterns), codes) for patterns, codes in entries]


def _words(value: object) -> tuple[str, ...]:
    if isinstance(value, list):
        return tuple(filter(None, map(str, value)))
    return tuple(
        re.findall(r"[^\s,]+", re.sub(r"#.*", "", value if isinstance(value, str) else ""))
    )


def _matches(path: str, pattern: str) -> bool:
    if pattern.startswith("!"):
        return not _matches(path, pattern.lstrip("!"))
    # In both tools `*` also matches a slash.
    return fnmatchcase(path, pattern.removeprefix("./")) or globs.matches(path, [pattern])
