"""`oracles install` and `oracles uninstall`."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated

import typer

from oracles.core.errors import OraclesError
from oracles.git import repo
from oracles.hosts import registry
from oracles.hosts.base import Host, Installer, Scope

_ALL = "all"
_KEYS = [*(host.KEY for host in registry.HOSTS), _ALL]

_Scope = Annotated[
    Scope, typer.Option(help="Your own settings, the project's shared ones, or its local ones.")
]
_DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the change, and write nothing.")]
_Servers = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Give Claude Code's LSP tool this server too, from now on."),
]
_Agents = Annotated[
    list[str] | None,
    typer.Option(
        metavar="|".join(_KEYS), help=f"May be repeated. The default is {registry.DEFAULT.KEY}."
    ),
]


def install(
    scope: _Scope = Scope.USER,
    dry_run: _DryRun = False,
    lsp: _Servers = None,
    agent: _Agents = None,
) -> None:
    """Add the hooks and our tools to a coding agent."""
    hosts = _chosen(agent, scope)
    if lsp and registry.DEFAULT not in hosts:
        raise OraclesError(f"--lsp is only for {registry.DEFAULT.NAME}")
    _for_each(hosts, lambda installer: installer.install(scope, dry_run, lsp or ()))
    if agent:
        return
    root = repo.work_tree(Path.cwd()) or Path.cwd()
    for host in registry.seen_without_hooks(root, os.environ):
        if host not in hosts:
            print(
                f"{host.NAME} is here too. To check it, run `oracles install --agent {host.KEY}`."
            )


def uninstall(scope: _Scope = Scope.USER, dry_run: _DryRun = False, agent: _Agents = None) -> None:
    """Take the hooks and our tools out of a coding agent."""
    _for_each(_chosen(agent, scope), lambda installer: installer.uninstall(scope, dry_run))


def _chosen(keys: list[str] | None, scope: Scope) -> list[Host]:
    keys = keys or [registry.DEFAULT.KEY]
    for key in keys:
        if key not in _KEYS:
            raise OraclesError(f'there is no agent "{key}"; choose from {", ".join(_KEYS)}')
    for host in registry.HOSTS:
        if host.KEY in keys and scope not in host.SCOPES:
            raise OraclesError(f"{host.NAME} has no {scope} scope; use {' or '.join(host.SCOPES)}")
    hosts = [host for host in registry.HOSTS if scope in host.SCOPES]
    return [host for host in hosts if host.KEY in keys or _ALL in keys]


def _for_each(hosts: list[Host], work: Callable[[Installer], Iterable[str]]) -> None:
    """Go on after an error, so that one agent's broken settings do not hold up the others."""
    errors = []
    for host in hosts:
        try:
            for line in work(host.installer()):
                print(line)
        except OraclesError as error:
            errors.append(str(error))
    if errors:
        raise OraclesError("\n".join(errors))
