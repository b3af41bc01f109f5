"""Tells which forwarder `oracles-hook` is, and shows the native one the way to the daemon."""

import contextlib
import os
from pathlib import Path

from oracles.daemon import client
from oracles.system import executables

PROGRAM = "oracles-hook"


def is_native() -> bool:
    program = executables.bundled(PROGRAM)
    return program is not None and not program.read_bytes().startswith(b"#!")


def link_to(address: str) -> None:
    """Link the socket under the name that the forwarder works out from its own path."""
    if program := executables.bundled(PROGRAM):
        link = Path(client.link(address, str(program), os.environ.get("HOME", "")))
        # Without the link, each call is handed to the Python hook.
        with contextlib.suppress(OSError):
            link.unlink(missing_ok=True)
            link.symlink_to(os.path.basename(address))
