"""The Python hook: forwards a call to the daemon, or handles it itself if there is none.

It is `oracles-hook` where the native forwarder was not built, and takes over from that otherwise.
It shares no entry point with the `oracles` command, whose exit status 2 the host reads as "block".
Like `daemon.client`, it imports almost nothing until it has to.
"""

import os
import sys
import time

from oracles.daemon import client

_Answer = tuple[bytes, bytes, int]
_Fields = tuple[list[str], str, dict[str, str], bytes, float]

_SIGNAL_POLL_SECONDS = 0.1


def main() -> None:
    # The budget counts from the start of this process, which so far has only used CPU time.
    started = time.monotonic() - time.process_time()
    try:
        if sys.getfilesystemencoding() != "utf-8":
            from oracles.system import interpreter

            interpreter.restart_in_utf8()
        env = dict(os.environ)
        payload = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read()
        if env.get("ORACLES_DISABLE", "") in ("", "0"):
            stdout, stderr, status = _answer((sys.argv[1:], _cwd(), env, payload, started))
        else:
            stdout, stderr, status = b"", b"", 0
    except Exception as error:
        # Only a broken installation gets this far, so import nothing more from it.
        notice = f"oracles cannot run ({type(error).__name__}), so nothing is checked; reinstall it"
        fields = f'"systemMessage": "{notice}"'
        if os.environ.get("COPILOT_CLI"):
            # Copilot shows nothing else.
            fields += f', "type": "progress", "message": "{notice}"'
        stdout, stderr, status = f"{{{fields}}}\n".encode(), b"", 0
    try:
        for stream, data in ((sys.stdout, stdout), (sys.stderr, stderr)):
            stream.buffer.write(data)
            stream.flush()
    finally:
        os._exit(status)


def _answer(fields: _Fields) -> _Answer:
    try:
        return _ask(fields)
    except OSError as error:
        no_daemon = isinstance(error, FileNotFoundError | ConnectionRefusedError)

    from oracles.system import interpreter

    interpreter.put_pythonpath_last()

    import contextlib

    from oracles.daemon import lifecycle

    env = fields[2]
    with contextlib.suppress(OSError):
        # Start the daemon now, so that it loads during this call and is ready for the next hook.
        if no_daemon and not lifecycle.spawn(client.address(env), env):
            lifecycle.await_listening(client.address(env))
            return _ask(fields)
    try:
        return _handle_in_process(fields)
    finally:
        # A daemon that was exiting, as after an upgrade, has released its lock by now.
        with contextlib.suppress(OSError):
            lifecycle.spawn(client.address(env), env)


def _ask(fields: _Fields) -> _Answer:
    return client.ask(client.address(fields[2]), "hook", *fields)


def _handle_in_process(fields: _Fields) -> _Answer:
    import gc
    import signal
    from concurrent.futures import wait

    # Imports create no garbage, so collecting during them only costs time.
    gc.disable()
    from oracles.daemon.protocol import Request
    from oracles.hosts.hook_handler import handle
    from oracles.system import process, threads

    gc.freeze()
    gc.enable()

    request = Request(*fields)
    for signum in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(signum, lambda *_: request.abandoned.set())
    try:
        work = threads.start(lambda: handle(request))
        # Python handles a signal in this thread alone, and one long wait can sleep through it.
        while not wait([work], _SIGNAL_POLL_SECONDS).done:
            pass
        reply = work.result()
        reply.record()
    finally:
        process.kill_all()
    return *reply.output, reply.status


def _cwd() -> str:
    try:
        return os.getcwd()
    except OSError:
        return "/"
