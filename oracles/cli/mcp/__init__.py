"""`oracles mcp`. Each subject's tools are a module here, listed in `mcp_server.py`."""

import os
import signal

from oracles.system import process


def mcp() -> None:
    """Serve our tools to an agent. It speaks the Model Context Protocol on stdin and stdout."""
    for ending in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(ending, _exit)
    # The SDK takes a second to import, which no other command should pay.
    from oracles.cli.mcp import mcp_server

    mcp_server.build().run("stdio")


def _exit(number: int, _: object) -> None:
    process.kill_all()
    # A plain exit would wait for the SDK's thread, which is waiting for stdin.
    os._exit(128 + number)
