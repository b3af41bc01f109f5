"""`oracles daemon start`, `status` and `stop`."""

import os

import typer

from oracles.core.errors import OraclesError
from oracles.daemon import client, lifecycle

app = typer.Typer()


@app.command()
def start() -> None:
    """Start it, and return once everything is warm. Hooks do this by themselves."""
    print(f"The daemon is running (pid {lifecycle.start(_address(), os.environ).pid}).")


@app.command()
def status() -> None:
    """Say whether it is running. The exit status is 1 if not."""
    found = lifecycle.status(_address())
    if found is None:
        print("The daemon is not running.")
        raise typer.Exit(1)
    print(f"The daemon is running (pid {found.pid}){'' if found.warm else ', and warming up'}.")


@app.command()
def stop() -> None:
    """Stop it. Nothing is lost, and the next hook starts another."""
    print("Stopped the daemon." if lifecycle.stop(_address()) else "The daemon is not running.")


def _address() -> str:
    try:
        return client.address(dict(os.environ))
    except OSError as error:
        raise OraclesError(f"there is no place for the daemon's socket: {error}") from error
