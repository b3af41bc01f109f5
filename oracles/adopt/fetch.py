"""Installs the pinned tools that a project lacks into our cache, and pre-commit's environments."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from oracles.adopt import known_checks
from oracles.adopt.proposal import Proposal
from oracles.checks import fetched_tools, pins, pre_commit_config
from oracles.checks.context import RunContext
from oracles.checks.pins import Registry
from oracles.checks.pre_commit_config import INSTALL
from oracles.core.errors import UnavailableError
from oracles.system import dirs, executables, locks, process
from oracles.system.deadline import Deadline

_SECONDS = 900


@dataclass(frozen=True)
class Download:
    package: str
    version: str
    registry: Registry

    def __str__(self) -> str:
        return f"{self.package}{'@' if self.registry == 'npm' else '=='}{self.version}"


def missing(proposal: Proposal, context: RunContext) -> list[Download]:
    """List the checks' tools that are pinned to a version of which there is no copy here."""
    return list(dict.fromkeys(_missing(proposal, context)))


def _missing(proposal: Proposal, context: RunContext) -> Iterator[Download]:
    commands = [one for adoption in proposal.adoptions.values() for one in adoption.commands]
    registries: dict[str, Registry] = dict.fromkeys(INSTALL, "pypi")
    registries |= {check.program: check.fetch for check in known_checks.known() if check.fetch}
    for folder in dict.fromkeys(["", *(command.step.folder for command in commands)]):
        path = f"{folder}/any".lstrip("/")
        for name, registry in registries.items():
            is_adopted = any(command.words[0] == name for command in commands)
            if not (is_adopted or pins.is_declared(name, path, context)):
                continue
            pin = pins.pinned_version(name, path, context)
            if pin and pin.version and not _is_installed(name, path, context):
                yield Download(pin.package, pin.version, pin.registry or registry)


def _is_installed(name: str, path: str, context: RunContext) -> bool:
    with suppress(UnavailableError):
        return not context.locate_tool(name, path, hint="").mismatch
    return False


def install(download: Download, context: RunContext) -> None:
    """Install into the final folder, since a virtualenv cannot be moved, and then mark it ready."""
    folder = fetched_tools.folder(download.package, download.version, context.env)
    deadline = Deadline().within(_SECONDS)
    if download.registry == "npm":
        npm = executables.on_path("npm", context.env)
        if npm is None:
            raise UnavailableError("npm is not on PATH")
        quiet = ("--ignore-scripts", "--no-audit", "--no-fund")
        commands = [[str(npm), "install", *quiet, f"--prefix={folder}", str(download)]]
    else:
        pip = [sys.executable, "-I", "-m", "pip", f"--python={folder}/bin/python"]
        commands = [
            [sys.executable, "-I", "-m", "venv", "--without-pip", str(folder)],
            [*pip, "install", "--quiet", "--only-binary=:all:", str(download)],
        ]
    with locks.acquire_any([f"fetch-{folder.name}"], context.env, deadline):
        if fetched_tools.is_ready(download.package, download.version, context.env):
            return
        shutil.rmtree(folder, ignore_errors=True)
        dirs.private(folder)
        for command in commands:
            process.run(command, cwd=folder, env=context.env, deadline=deadline).expect()
        (folder / fetched_tools.READY).touch()


def is_runner(download: Download) -> bool:
    return download.package in INSTALL


def needs_hook_environments(context: RunContext) -> bool:
    hooks = pre_commit_config.hooks("any", context)
    return any(hook.repo not in ("local", "meta") or hook.additional_dependencies for hook in hooks)


def install_hook_environments(context: RunContext) -> None:
    """Have the project's runner fill its own store. That changes nothing in the repository."""
    for runner in sorted(INSTALL, key=lambda name: not pins.is_declared(name, "", context)):
        try:
            program = context.find_tool(runner, "", hint="", allow_bundled=False)
        except UnavailableError:
            continue
        command, deadline = [str(program), INSTALL[runner]], Deadline().within(_SECONDS)
        process.run(command, cwd=context.root, env=context.env, deadline=deadline).expect()
        return
    raise UnavailableError("install pre-commit or prek, and run `oracles init` again")
