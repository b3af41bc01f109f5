"""The daemon's process: joins the server to the host's handler."""

import os
import signal
import sys

from oracles.checks.registry import ORACLES
from oracles.daemon.server import Server
from oracles.host.events import handle
from oracles.state import log
from oracles.system import process


def main(address: str) -> None:
    # A thread that only has a tool to start should not wait 5 ms for one that scans a text.
    sys.setswitchinterval(0.0005)
    server = Server(address, handle)
    signal.signal(signal.SIGTERM, lambda *_: server.stopping.set())
    try:
        server.serve(_warm_up)
    except Exception as error:
        log.fault(error, os.environ)
    finally:
        process.kill_all()
        # A plain exit would wait for threads that have nobody left to answer.
        os._exit(0)


def _warm_up() -> None:
    for oracle in ORACLES:
        try:
            oracle.warm()
        except Exception as error:
            # The oracle will meet it again when it runs, and say so then.
            log.fault(error, os.environ)
