"""The `oracles` command."""

import io
import os
import signal
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from oracles.cli import check, daemon, demo, doctor, install, lsp, mcp, memory, rule, stats, trust
from oracles.leaks.mask import mask
from oracles.state import error_log
from oracles.system import interpreter, process

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    # Rich's help shows a flag as if it took a `<bool>`, and reads `[docs]` as markup.
    rich_markup_mode=None,
    context_settings={"max_content_width": 100},
)
app.command()(install.install)
app.command()(install.uninstall)
app.command()(check.check)
app.command()(stats.stats)
app.command()(trust.trust)
app.command()(demo.demo)
app.command()(doctor.doctor)
app.command()(mcp.mcp)
app.add_typer(lsp.app, name="lsp")
app.add_typer(rule.app, name="rule")
app.add_typer(memory.app, name="memory")
app.add_typer(daemon.app, name="daemon")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"oracles {version('oracles')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Catch a coding agent's mistakes the second it makes them."""


def main() -> None:
    interpreter.restart_in_utf8()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        app()
    except Exception as error:
        for line in mask(error_log.describe(error, os.environ)).splitlines():
            print(f"oracles: {line}", file=sys.stderr)
        sys.exit(2)
    finally:
        process.kill_all()
