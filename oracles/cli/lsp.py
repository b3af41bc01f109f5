"""`oracles lsp`: questions to language servers, and their health."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from oracles.cli.options import FormatOption
from oracles.core.errors import OraclesError
from oracles.engine import project_loader
from oracles.hosts import registry
from oracles.queries import launcher
from oracles.queries.request import LIMIT, Query, Verb, ask

app = typer.Typer()

_Target = Annotated[
    str,
    typer.Argument(
        metavar="TARGET", help="FILE:LINE[:COL], FILE:NAME, or a name such as Cart.total."
    ),
]
_Limit = Annotated[int, typer.Option(metavar="N", min=1, help="The most lines to print.")]


@app.command()
def hover(target: _Target, limit: _Limit = LIMIT) -> None:
    """Show a symbol's type and documentation."""
    _ask(Query(Verb.HOVER, target, limit))


@app.command()
def definition(target: _Target, limit: _Limit = LIMIT) -> None:
    """Show where a symbol is defined."""
    _ask(Query(Verb.DEFINITION, target, limit))


@app.command()
def references(target: _Target, limit: _Limit = LIMIT) -> None:
    """Show where a symbol is declared and used."""
    _ask(Query(Verb.REFERENCES, target, limit))


@app.command()
def implementations(target: _Target, limit: _Limit = LIMIT) -> None:
    """Show what implements a type or a method.

    The type may be an interface, a trait or a base class.
    """
    _ask(Query(Verb.IMPLEMENTATIONS, target, limit))


@app.command()
def symbols(
    target: Annotated[str, typer.Argument(metavar="FILE|NAME")], limit: _Limit = LIMIT
) -> None:
    """Outline a file, or find the symbols with a name."""
    _ask(Query(Verb.SYMBOLS, target, limit))


@app.command()
def diagnostics(
    file: Annotated[str, typer.Argument(metavar="FILE")], output: FormatOption = "text"
) -> None:
    """List all of a file's errors and warnings, old ones too.

    The exit status is 0 if there is no error, 1 if there is, and 2 if the server cannot tell.
    """
    _ask(Query(Verb.DIAGNOSTICS, file, as_json=output == "json"))


@app.command()
def status() -> None:
    """Try each server that this project's files call for.

    The exit status is 2 if one that is installed does not work.
    """
    _ask(Query(Verb.STATUS))


@app.command()
def launch(name: Annotated[str, typer.Argument(metavar="NAME")]) -> None:
    """Become a server, with PATH repaired. Claude Code runs this for its own LSP tool."""
    cwd = Path.cwd()
    # Nobody is asked first, so the project's config gets no more trust than in a hook.
    context = project_loader.open_project(cwd, cwd, os.environ, registry.agent_caller(os.environ))
    found = launcher.launch(name, context, cwd)
    command, env = found.command, {**found.env, **found.filled_in(found.kind.env)}
    try:
        os.execve(command[0], command, env)
    except OSError as error:
        raise OraclesError(f"{command[0]} could not be started: {error.strerror}") from error


def _ask(query: Query) -> NoReturn:
    by_agent = registry.caller(os.environ).is_agent
    reply = ask(replace(query, by_agent=by_agent), os.getcwd(), os.environ)
    sys.stdout.write(reply.stdout)
    sys.stderr.write(reply.stderr)
    raise typer.Exit(reply.status)
