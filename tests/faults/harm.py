"""Ways to make the machine misbehave, and what must hold all the same."""

import ctypes
import os
import resource
import sys
from contextlib import contextmanager
from unittest import mock

from oracles.state import error_log
from oracles.system import threads
from tests.sandbox import BIN

TYPO = "print(typo)\n"
REPORTED = "F821 Undefined name `typo`"


def is_caught(agent, path="a.py"):
    """Whether a new mistake is reported at once and at Stop, with no trouble on the way."""
    heard = [agent.write(path, TYPO), agent.send("Stop")]
    assert [item.user for item in heard] == ["", ""]
    return all(item.blocked and REPORTED in item.agent for item in heard)


def faults(box):
    file = error_log.path(box.env)
    return file.read_text() if file.exists() else ""


def files_in(folder):
    """The bytes of each regular file, git's own aside."""
    paths = (path for path in folder.rglob("*") if ".git" not in path.parts and path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def meddling_ruff(box, subcommand, script):
    """Runs `script` just before each run of the real `ruff SUBCOMMAND`."""
    real = BIN / "ruff"
    box.program(
        ".venv/bin/ruff", f'if [ "$1" = {subcommand} ]; then {script}; fi; exec \'{real}\' "$@"'
    )


@contextmanager
def full_disk(room):
    """No file can be written past `room` bytes, by this process or those that it starts."""
    limits, wrote_none = resource.getrlimit(resource.RLIMIT_FSIZE), sys.dont_write_bytecode
    # Python would keep the bytecode that it could only half write, and fail on it ever after.
    sys.dont_write_bytecode = True
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        sys.dont_write_bytecode = wrote_none


@contextmanager
def read_only(folder):
    modes = {path: path.stat().st_mode for path in (folder, *folder.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        with _bound_by_modes():
            yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


@contextmanager
def _bound_by_modes():
    """Root ignores file modes, unless its threads lay down the capability to do so."""
    if os.geteuid() or sys.platform != "linux":
        yield
        return
    libc = ctypes.CDLL(None)
    version_3, dac_override = 0x20080522, 1 << 1
    header, sets = (ctypes.c_uint32 * 2)(version_3, 0), (ctypes.c_uint32 * 6)()
    assert libc.capget(header, sets) == 0
    effective = sets[0]
    sets[0] &= ~dac_override
    assert libc.capset(header, sets) == 0
    try:
        # A thread has the capabilities of its maker at the time, so none may be reused.
        with mock.patch.multiple(threads, _idle=[], _MOST_IDLE=0):
            yield
    finally:
        sets[0] = effective
        libc.capset(header, sets)
