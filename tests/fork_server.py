"""Runs the `oracles` command in a fork of a process that has already imported everything.

Importing takes far longer than most commands do. Each run is still a process of its own, with its
own folder, environment and pipes. The server never runs a command itself, so no state carries over.
"""

import atexit
import gc
import importlib
import json
import os
import pkgutil
import runpy
import selectors
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, suppress

# The product imports these on first use. Hugging Face is left out: it reads its variables once.
_LIBRARIES = ("presidio_analyzer", "detect_secrets.plugins.base", "yaml", "markdown_it")
_LOCALE = "C.UTF-8"
_START_UP_VARIABLES = ("PYTHON", "LC_", "LD_", "TZ")
_MESSAGE_BYTES = 1 << 20


class ForkServer:
    """The tests' side. The process starts on first use, and runs one command at a time."""

    def __init__(self):
        self._lock = threading.Lock()
        self._socket = None
        self._cleanup = ExitStack()

    def close(self):
        self._cleanup.close()
        self._socket = None

    def run(self, command, *, cwd, env, timeout, input="", stdin=None, check=False):
        """Runs `command` like `subprocess.run`, or returns `None` if a fork would differ."""
        if not _can_fork(env) or not self._lock.acquire(blocking=False):
            return None
        try:
            status, stdout, stderr = self._exchange(command, cwd, env, timeout, input, stdin)
        except BaseException:
            # Its next message might be about this command.
            self.close()
            raise
        finally:
            self._lock.release()
        result = subprocess.CompletedProcess(command, status, stdout.decode(), stderr.decode())
        if check:
            result.check_returncode()
        return result

    def _start(self):
        home = self._cleanup.enter_context(tempfile.TemporaryDirectory())
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        # OpenBLAS would start threads as numpy is imported, and a fork has only one.
        env = {"HOME": home, "LANG": _LOCALE, "OPENBLAS_NUM_THREADS": "1"}
        with theirs:
            server = subprocess.Popen(
                [sys.executable, "-P", __file__, str(theirs.fileno())],
                cwd=home,
                env=env,
                stdin=subprocess.DEVNULL,
                # Python sets up `sys.stdout` for the kind of file that it starts with.
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno()],
                process_group=0,
            )
        self._cleanup.enter_context(server)
        self._cleanup.callback(os.killpg, server.pid, signal.SIGKILL)
        self._cleanup.enter_context(self._socket)
        assert self._socket.recv(_MESSAGE_BYTES), server.stdout.read().decode()

    def _exchange(self, command, cwd, env, timeout, input, stdin):
        if self._socket is None:
            self._start()
        self._socket.settimeout(timeout)
        request = json.dumps([command, str(cwd), env]).encode()
        with ExitStack() as files:
            if stdin is None:
                stdin = files.enter_context(tempfile.TemporaryFile()).fileno()
                os.pwrite(stdin, input.encode(), 0)
            (stdout, their_stdout), (stderr, their_stderr) = _pipe(files), _pipe(files)
            with their_stdout, their_stderr:
                streams = [stdin, their_stdout.fileno(), their_stderr.fileno()]
                socket.send_fds(self._socket, [request], streams)
            output = _read_all([stdout, stderr], timeout)
        return int(self._socket.recv(_MESSAGE_BYTES)), *output


def _can_fork(env):
    # On macOS, system libraries are not safe to use after a fork.
    is_usual = env.get("LANG") == _LOCALE and not any(
        name.startswith(_START_UP_VARIABLES) for name in env
    )
    return is_usual and sys.platform == "linux"


def _pipe(files):
    reader, writer = os.pipe()
    return files.enter_context(open(reader, "rb")), files.enter_context(open(writer, "wb"))


def _read_all(pipes, timeout):
    output = dict.fromkeys(pipes, b"")
    end = time.monotonic() + timeout
    with selectors.DefaultSelector() as selector:
        for pipe in pipes:
            selector.register(pipe, selectors.EVENT_READ)
        while selector.get_map():
            ready = selector.select(end - time.monotonic())
            if not ready:
                raise TimeoutError(f"oracles did not finish in {timeout} s")
            for key, _ in ready:
                chunk = os.read(key.fd, _MESSAGE_BYTES)
                output[key.fileobj] += chunk
                if not chunk:
                    selector.unregister(key.fileobj)
    return list(output.values())


def _import_everything():
    gc.disable()
    package = importlib.import_module("oracles")
    for module in pkgutil.walk_packages(package.__path__, "oracles."):
        if not module.name.endswith(".__main__"):
            importlib.import_module(module.name)
    for name in _LIBRARIES:
        importlib.import_module(name)
    # Otherwise each fork's garbage collector would touch, and so copy, every page.
    gc.freeze()
    gc.enable()
    assert len(os.listdir("/proc/self/task")) == 1, "an import started a thread"


def _serve(connection):
    """Forks for each request. Returns only in a fork, with its request."""
    connection.send(b"ready")
    while True:
        request, streams, *_ = socket.recv_fds(connection, _MESSAGE_BYTES, 3)
        if not request:
            os._exit(0)
        pid = os.fork()
        for number, stream in enumerate(streams):
            if not pid:
                os.dup2(stream, number)
            os.close(stream)
        if not pid:
            connection.close()
            return json.loads(request)
        connection.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


def _main():
    status = 1

    # Registered first, so it runs last. It only skips the slow freeing of every module.
    @atexit.register
    def exit_quickly():
        for stream in (sys.stdout, sys.stderr):
            with suppress(ValueError):
                stream.flush()
        os._exit(status)

    _import_everything()
    sys.argv, cwd, env = _serve(socket.socket(fileno=int(sys.argv[1])))
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
        status = 0
    except SystemExit as error:
        status = error.code or 0
        if not isinstance(status, int):
            status = 1
            raise


if __name__ == "__main__":
    _main()
