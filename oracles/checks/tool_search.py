"""Finds the copy of a tool that is closest to the one that the project's CI runs."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path

from oracles.checks import fetched_tools, pins, pre_commit_config, pre_commit_store
from oracles.checks.dependencies.manifests import normalised
from oracles.checks.pins import Pin
from oracles.checks.tools import Origin, Tool
from oracles.checks.workspace import Workspace
from oracles.core.errors import UnavailableError
from oracles.git import repo
from oracles.system import executables, files


def locate(
    name: str,
    path: str,
    workspace: Workspace,
    hint: str,
    allow_bundled: bool,
    first: Tool | None = None,
) -> Tool:
    """Return the first copy that meets a pin, or else the first of all as a stand-in."""
    wanted = pins.pinned(name, path, workspace)
    if not workspace.settings.may_run_project_code:
        hint = "run `oracles trust` to let this project's tools run"
    stand_in = None
    candidates = _candidates(name, path, workspace, wanted, allow_bundled)
    for program, origin in chain([(first.program, first.origin)] if first else [], candidates):
        if program is None:
            continue
        if refusal := workspace.refusal(program):
            hint = refusal
            continue
        version = installed_version(program) if wanted else None
        if _is_wanted(version, origin, wanted):
            return Tool(program, origin)
        stand_in = stand_in or Tool(program, origin, _mismatch(name, version, wanted[0], workspace))
    if stand_in is None:
        raise UnavailableError(f"{name} is not available: {hint}")
    return stand_in


def activated_environments(env: Mapping[str, str]) -> list[Path]:
    """List the virtualenv and the conda environment that the user has activated."""
    folders = [env.get("VIRTUAL_ENV", "")]
    if env.get("CONDA_DEFAULT_ENV") != "base":
        folders.append(env.get("CONDA_PREFIX", ""))
    return [Path(folder) for folder in folders if os.path.isabs(folder)]


def installed_version(program: Path) -> str | None:
    """Read a program's version from its package's metadata, without starting it."""
    # An installer writes the program anew whenever it changes the version.
    return _read_version(program, files.stamp(Path(os.path.realpath(program))))


@lru_cache(maxsize=64)
def _read_version(program: Path, stamp: str) -> str | None:
    names = pins.packages(program.name)
    for location in dict.fromkeys([program, Path(os.path.realpath(program))]):
        prefix = location.parent.parent
        for modules in (prefix, prefix / "lib/node_modules"):
            for name in names if modules.name == "node_modules" else ():
                with suppress(ValueError, LookupError, TypeError):
                    manifest = files.text_or_empty(modules / name / "package.json")
                    return str(json.loads(manifest)["version"])
        for record in prefix.glob("lib/python*/site-packages/*.dist-info"):
            name, _, version = record.stem.partition("-")
            if normalised(name) in names:
                return version
    return None


def _candidates(
    name: str, path: str, workspace: Workspace, wanted: list[Pin], allow_bundled: bool
) -> Iterator[tuple[Path | None, Origin]]:
    env, may_run = workspace.env, workspace.settings.may_run_project_code
    if may_run:
        # A new worktree has no environment yet, so it uses that of its main checkout.
        for folder in dict.fromkeys([*workspace.parents(path), repo.main_checkout(workspace.root)]):
            yield executables.in_project(name, [folder]), Origin.PROJECT
        yield executables.in_prefixes(name, activated_environments(env)), Origin.ACTIVATED
        for hook in pre_commit_config.running(path, workspace, name):
            for installed in pre_commit_store.installations(hook, env):
                yield executables.in_prefixes(name, [installed.environment]), Origin.HOOK
        for pin in wanted:
            if pin.version:
                yield fetched_tools.program(name, pin.package, pin.version, env), Origin.FETCHED
    if allow_bundled:
        yield executables.bundled(name), Origin.BUNDLED
    if may_run:
        yield executables.on_path(name, env), Origin.PATH


def _is_wanted(version: str | None, origin: Origin, wanted: list[Pin]) -> bool:
    if not wanted or origin in (Origin.HOOK, Origin.FETCHED):
        return True
    if version is None:
        return origin in (Origin.PROJECT, Origin.ACTIVATED)
    return any(pin.allows(version) for pin in wanted)


def _mismatch(name: str, version: str | None, pin: Pin, workspace: Workspace) -> str:
    found = f"{name} {version}" if version else f"another {name}"
    source = pin.file.relative_to(workspace.root)
    return f"{found} stands in for the {pin.version or pin.wanted} that {source} asks for"
