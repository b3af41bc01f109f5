"""Finds a language server by its name, for a host that wants to start it itself."""

from collections.abc import Mapping
from pathlib import Path

from oracles.checks.lsp import select_server
from oracles.checks.workspace import Workspace
from oracles.config.schema import suggestion_or_list
from oracles.core.errors import OraclesError
from oracles.lsp.servers import Launch, ServerSpec


def launch(name: str, workspace: Workspace, folder: Path) -> Launch:
    """Say how to start the server for the files in `folder`. Raise if it is not installed."""
    some_file = folder.relative_to(workspace.root) / "any"
    return select_server.launch(named(name, specs(workspace)), str(some_file), workspace)


def specs(workspace: Workspace) -> dict[str, ServerSpec]:
    return {spec.name: spec for spec in select_server.enabled_specs(workspace)}


def named(name: str, known: Mapping[str, ServerSpec]) -> ServerSpec:
    if name not in known:
        hint = suggestion_or_list(name, known)
        raise OraclesError(f'the language server "{name}" is unknown or switched off{hint}')
    return known[name]
