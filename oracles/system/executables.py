"""Finds the program that an oracle runs."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from oracles.system.search_path import PROJECT_FOLDERS


def in_project(name: str, folders: Iterable[Path]) -> Path | None:
    """Find the project's own copy of a program, in the first of `folders` that has one."""
    return _first(f"{folder}/{bin_}/{name}" for folder in folders for bin_ in PROJECT_FOLDERS)


def in_prefixes(name: str, prefixes: Iterable[Path]) -> Path | None:
    """Find a program in the `bin` of the first environment that has it."""
    return _first(f"{prefix}/bin/{name}" for prefix in prefixes)


def bundled(name: str) -> Path | None:
    """Find a program that was installed with oracles, whether or not its folder is on PATH."""
    return _first(f"{folder}/{name}" for folder in _script_folders())


def on_path(name: str, env: Mapping[str, str]) -> Path | None:
    # A relative entry would be looked up from the daemon's folder, not from the hook's.
    entries = filter(os.path.isabs, env.get("PATH", "").split(os.pathsep))
    found = shutil.which(name, path=os.pathsep.join(entries))
    return Path(found) if found else None


@cache
def _script_folders() -> list[Path]:
    folders = [Path(sys.executable).parent, Path(sysconfig.get_path("scripts"))]
    # `pip install --user` and `--prefix` put them in `bin` beside `lib/pythonX.Y/site-packages`.
    site = Path(__file__).resolve().parents[2]
    if site.name.endswith("-packages") and len(site.parents) > 2:
        folders.insert(0, site.parents[2] / "bin")
    return folders


def _first(candidates: Iterable[str]) -> Path | None:
    # Strings are faster than `Path`, and every edit tries many candidates that do not exist.
    for candidate in candidates:
        if os.access(candidate, os.X_OK) and os.path.isfile(candidate):
            return Path(candidate)
    return None
