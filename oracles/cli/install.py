"""`oracles install` and `oracles uninstall`."""

from typing import Annotated

import typer

from oracles.hosts import registry
from oracles.hosts.base import Scope

_Scope = Annotated[
    Scope, typer.Option(help="Your own settings, the project's shared ones, or its local ones.")
]
_DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the change, and write nothing.")]
_Servers = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Give Claude Code's LSP tool this server too, from now on."),
]


def install(scope: _Scope = Scope.USER, dry_run: _DryRun = False, lsp: _Servers = None) -> None:
    """Add the hooks and our plugin to Claude Code."""
    for line in registry.DEFAULT.install(scope, dry_run, lsp or ()):
        print(line)


def uninstall(scope: _Scope = Scope.USER, dry_run: _DryRun = False) -> None:
    """Take the hooks and our plugin out of Claude Code."""
    for line in registry.DEFAULT.uninstall(scope, dry_run):
        print(line)
