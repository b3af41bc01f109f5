"""Locates the pinned tools that `oracles init` has fetched. Nothing here uses the network."""

import os
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from oracles.system import dirs, executables

READY = ".ready"
"""The file that is written last in a tool's folder. Without it the folder is ignored."""


def folder(package: str, version: str, env: Mapping[str, str]) -> Path:
    """Return where a version is installed, as a virtualenv or as the prefix of `node_modules`."""
    return dirs.cache(env) / "tools" / quote(f"{package}@{version}", safe="@")


def is_ready(package: str, version: str, env: Mapping[str, str]) -> bool:
    return os.path.isfile(folder(package, version, env) / READY)


def program(name: str, package: str, version: str, env: Mapping[str, str]) -> Path | None:
    """Find the program `name` in a version that was fetched in full."""
    if not is_ready(package, version, env):
        return None
    prefix = folder(package, version, env)
    return executables.in_prefixes(name, [prefix]) or executables.in_project(name, [prefix])
