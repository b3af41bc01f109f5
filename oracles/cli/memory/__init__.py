"""`oracles memory`."""

import typer

from oracles.cli.memory import documents

app = typer.Typer(no_args_is_help=True, help="The documents that steer an agent, and its memory.")
app.command()(documents.new)
app.command()(documents.ack)
app.command()(documents.refresh)
