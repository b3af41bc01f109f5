"""The daemon's process: joins the server to the handlers of hooks and questions."""

import gc
import os
import signal
import sys
from contextlib import closing

from oracles.checks.registry import ORACLES
from oracles.daemon.server import Server
from oracles.hosts.hook_handler import handle
from oracles.queries import handler, request
from oracles.state import error_log, prune
from oracles.state.database import Database
from oracles.system import process


def main(address: str) -> None:
    # A thread that only has a tool to start should not wait 5 ms for one that scans a text.
    sys.setswitchinterval(0.0005)
    server = Server(address, {"hook": handle, request.KIND: handler.handle})
    signal.signal(signal.SIGTERM, lambda *_: server.stopping.set())
    try:
        server.serve(_warm_up)
    except Exception as error:
        error_log.log_fault(error, os.environ)
    finally:
        process.kill_all()
        # A plain exit would wait for threads that have nobody left to answer.
        os._exit(0)


def _keep_house() -> None:
    with closing(Database(os.environ)) as database:
        prune.prune(database, os.environ)


def _warm_up() -> None:
    # The day's first SessionStart has no daemon to leave the housekeeping to.
    for chore in (*(oracle.warm for oracle in ORACLES), _keep_house):
        try:
            chore()
        except Exception as error:
            # An oracle will meet it again when it runs, and say so then.
            error_log.log_fault(error, os.environ)
    # What is loaded by now stays for good, and no edit should wait for it to be swept.
    gc.freeze()
