"""The daemon's entry point: connects the server to the hook and query handlers."""

import gc
import os
import signal
import sys
from contextlib import closing

from oracles.checks.registry import ORACLES
from oracles.daemon import forwarder
from oracles.daemon.server import Server
from oracles.hosts.hook_handler import handle
from oracles.queries import handler, request
from oracles.state import error_log
from oracles.state.session_state import SessionState
from oracles.system import process


def main(address: str) -> None:
    # A thread that only has a tool to start should not wait 5 ms for one that scans a text.
    sys.setswitchinterval(0.0005)
    server = Server(address, {"hook": handle, request.KIND: handler.handle})
    signal.signal(signal.SIGTERM, lambda *_: server.stopping.set())
    try:
        forwarder.link_to(address)
        server.serve(_warm_up)
    except Exception as error:
        error_log.log_fault(error, os.environ)
    finally:
        process.kill_all()
        # A plain exit would wait for threads that have nobody left to answer.
        os._exit(0)


def _prune_state() -> None:
    with closing(SessionState("", os.environ)) as state:
        state.prune()


def _warm_up() -> None:
    # Prune here too, since the day's first session starts before there is a daemon to do it.
    for task in (*(oracle.warm for oracle in ORACLES), _prune_state):
        try:
            task()
        except Exception as error:
            # The oracle hits the same error when it runs, and reports it then.
            error_log.log_fault(error, os.environ)
    # Everything loaded so far is permanent, so no edit should wait for the collector to scan it.
    gc.freeze()
