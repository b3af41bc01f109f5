"""`oracles memory`."""

import typer

from oracles.cli.memory import documents, search, vault

app = typer.Typer()
# A query may start with a dash, as `--no-verify` does.
app.command(context_settings={"ignore_unknown_options": True})(search.search)
app.command()(search.reindex)
app.command()(documents.new)
app.command()(documents.ack)
app.command()(documents.refresh)
app.command()(vault.init)
app.command()(vault.note)
app.command()(vault.sort)
app.command()(vault.accept)
app.command()(vault.stats)
