"""The log of hook calls: names and times, and never a text or a message.

It is a folder of JSON lines. An append needs no lock, so no writer ever waits for another, and
damage costs only the lines that it hits.

The log lies in the state folder of the hook's own environment. Hooks that are only sent to try
the product, as by `oracles doctor` and `oracles demo`, stay out of the person's log by running with
an `XDG_STATE_HOME` or a `HOME` of their own. One daemon can serve both kinds.
"""

import contextlib
import json
import os
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from oracles.git import repo
from oracles.system import dirs

KEPT_DAYS = 7
DAY_SECONDS = 24 * 3600

_SUFFIX = ".1.jsonl"
"""Numbered with the format. Files of any other version are never read, and age out."""
_FILE_BYTES = 1_000_000
_MOST_FILES = 16


class Trouble(StrEnum):
    DEFERRED = "put off"
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass(frozen=True)
class LogEntry:
    at: float
    """Seconds since the epoch."""
    project: str
    """As `project_of` names it."""
    hook: str
    """The host's name for the event, and for the tool if there is one: `PostToolUse Edit`."""
    ms: float | None
    """How long the host waited. `None` for work that nobody waited for."""
    runs: tuple[tuple[str, str, float], ...] = ()
    """Oracle, tempo and milliseconds, for each time that one really ran."""
    troubles: tuple[tuple[str, str, Trouble], ...] = ()
    """Oracle, tempo, and what kept it from answering."""
    failed: bool = False
    """The hook as a whole could not do its work."""


def project_of(root: Path) -> str:
    """The same for all the work trees of a repository."""
    common = repo.common_folder(root)
    return str(common.parent if common.name == ".git" else common)


def folder(env: Mapping[str, str]) -> Path:
    return dirs.state(env) / "events"


def record(event: LogEntry, env: Mapping[str, str]) -> None:
    """Never raises for a fault of the storage, and never waits."""
    # The line end comes first, so that a line cut short by a full disk does not take the next one.
    line = b"\n" + json.dumps(vars(event), separators=(",", ":")).encode()
    day = time.strftime("%Y-%m-%d", time.gmtime(event.at))
    file = folder(env) / f"{day}{_SUFFIX}"
    with contextlib.suppress(OSError):
        try:
            size = _append(line, file)
        except FileNotFoundError:
            dirs.private(dirs.private(dirs.state(env)) / file.parent.name)
            size = _append(line, file)
        if size > _FILE_BYTES:
            file.rename(file.with_name(f"{day}-{time.time_ns()}{_SUFFIX}"))
        if size > _FILE_BYTES or size == len(line):
            prune(env)


def read(env: Mapping[str, str], since: float = 0, root: Path | None = None) -> Iterator[LogEntry]:
    """Newest first. With `root`, only those in that project, in any of its work trees.

    Raises `OSError` if the log is there but may not be read.
    """
    project = root and project_of(root)
    since = max(since, time.time() - KEPT_DAYS * DAY_SECONDS)
    for changed, file in dirs.newest_first(folder(env)):
        if changed < since or not file.name.endswith(_SUFFIX) or not file.is_file():
            continue
        with contextlib.suppress(FileNotFoundError):
            for event in map(_parsed, reversed(file.read_bytes().split(b"\n"))):
                if event and event.at >= since and project in (None, event.project):
                    yield event


def last_hook(env: Mapping[str, str], root: Path | None = None) -> LogEntry | None:
    """The latest hook call, anywhere or in the project at `root`, within the days that are kept."""
    with contextlib.suppress(OSError):
        return next(read(env, root=root), None)
    return None


def prune(env: Mapping[str, str]) -> None:
    oldest = time.time() - KEPT_DAYS * DAY_SECONDS
    with contextlib.suppress(OSError):
        for number, (changed, file) in enumerate(dirs.newest_first(folder(env))):
            if changed < oldest or number >= _MOST_FILES:
                file.unlink(missing_ok=True)


def _append(line: bytes, file: Path) -> int:
    """Returns the file's size."""
    descriptor = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NONBLOCK, 0o600)
    try:
        os.write(descriptor, line)
        return os.lseek(descriptor, 0, os.SEEK_CUR)
    finally:
        os.close(descriptor)


def _parsed(line: bytes) -> LogEntry | None:
    try:
        fields = json.loads(line)
        return LogEntry(
            float(fields["at"]),
            str(fields["project"]),
            str(fields["hook"]),
            None if fields["ms"] is None else float(fields["ms"]),
            tuple((str(name), str(tempo), float(ms)) for name, tempo, ms in fields["runs"]),
            tuple((str(name), str(tempo), Trouble(how)) for name, tempo, how in fields["troubles"]),
            bool(fields["failed"]),
        )
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
