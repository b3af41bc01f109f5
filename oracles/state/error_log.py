"""The log of unexpected exceptions in oracles itself."""

import contextlib
import os
import re
import time
import traceback
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.system import dirs, files

_SIZE_CAP = 500_000
_HEADING = re.compile(r"^(\d{4}-\S+) (\w+)$", re.MULTILINE)


def path(env: Mapping[str, str]) -> Path:
    return dirs.state(env) / "faults.log"


def entries(env: Mapping[str, str]) -> list[tuple[float, str]]:
    """Return the time and the exception's name of each entry, oldest first."""
    found = []
    for stamp, name in _HEADING.findall(files.text_or_empty(path(env))):
        with contextlib.suppress(ValueError):
            found.append((datetime.fromisoformat(stamp).timestamp(), name))
    return found


def describe(error: Exception, env: Mapping[str, str]) -> str:
    """Return a message for the user, and log the error if it is unexpected."""
    return str(error) if isinstance(error, OraclesError) else log_fault(error, env)


def log_fault(error: BaseException, env: Mapping[str, str]) -> str:
    """Log the traceback, and return a message for the user.

    The exception's own message is left out, since it may quote the user's text.
    """
    name = type(error).__name__
    frames = "".join(traceback.format_tb(error.__traceback__))
    with contextlib.suppress(OSError):
        log = dirs.private(path(env).parent) / path(env).name
        if log.exists() and log.stat().st_size > _SIZE_CAP:
            log.replace(log.with_suffix(".log.1"))
        with open(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "w") as file:
            file.write(f"{time.strftime('%Y-%m-%dT%H:%M:%S%z')} {name}\n{frames}\n")
    return f"a fault in oracles itself ({name}); please report it with {path(env)}"
