"""The log of hook calls. It holds names and times, never source text or messages.

It is a folder of JSON lines. An append needs no lock, so writers never wait for each other, and
corruption loses only the lines that it hits.

The log is in the state folder of the hook's environment, not the daemon's. So `oracles doctor` and
`oracles demo` keep their test hooks out of the user's log by setting `XDG_STATE_HOME` or `HOME`.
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
_MAX_FILES = 16


class Trouble(StrEnum):
    DEFERRED = "put off"
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass(frozen=True)
class LogEntry:
    at: float
    """Seconds since the epoch."""
    project: str
    """The result of `project_of`."""
    hook: str
    """The host's name for the event, followed by its name for the tool if there is one."""
    ms: float | None
    """How long the host waited. `None` for work that nobody waited for."""
    runs: tuple[tuple[str, str, float], ...] = ()
    """Oracle, tempo and milliseconds of each run that was not served from a cache."""
    troubles: tuple[tuple[str, str, Trouble], ...] = ()
    """Oracle, tempo, and what kept it from answering."""
    failed: bool = False
    """The hook itself failed, rather than one oracle."""
    blocked: bool = False
    """It denied a call, gave a blocking finding, or woke the agent."""
    agent: str = ""
    """The host's name. An entry of release 0.1.0 has none."""


def project_of(root: Path) -> str:
    """Return a name that is the same for all the work trees of a repository."""
    common = repo.common_folder(root)
    return str(common.parent if common.name == ".git" else common)


def folder(env: Mapping[str, str]) -> Path:
    return dirs.state(env) / "events"


def record(event: LogEntry, env: Mapping[str, str]) -> None:
    """Append an entry, without blocking and without raising a storage error."""
    # The line end comes first, so that a line cut short by a full disk does not take the next one.
    line = b"\n" + json.dumps(vars(event), separators=(",", ":")).encode()
    day = time.strftime("%Y-%m-%d", time.gmtime(event.at))
    file = folder(env) / f"{day}{_SUFFIX}"
    with contextlib.suppress(OSError):
        try:
            size = _append(line, file)
        except FileNotFoundError:
            dirs.private(dirs.state(env), file.parent.name)
            size = _append(line, file)
        if size > _FILE_BYTES:
            file.rename(file.with_name(f"{day}-{time.time_ns()}{_SUFFIX}"))
        if size > _FILE_BYTES or size == len(line):
            prune(env)


def read(env: Mapping[str, str], since: float = 0, root: Path | None = None) -> Iterator[LogEntry]:
    """Yield entries, newest first. With `root`, only those from any work tree of that project.

    Raises `OSError` if the log exists but is unreadable.
    """
    project = root and project_of(root)
    since = max(since, time.time() - KEPT_DAYS * DAY_SECONDS)
    for modified, file in dirs.newest_first(folder(env)):
        if modified < since or not file.name.endswith(_SUFFIX) or not file.is_file():
            continue
        with contextlib.suppress(FileNotFoundError):
            for event in map(_parse, reversed(file.read_bytes().split(b"\n"))):
                if event and event.at >= since and project in (None, event.project):
                    yield event


def last_hook(env: Mapping[str, str], root: Path | None = None) -> LogEntry | None:
    """Return the latest logged call, in any project or in the one at `root`."""
    with contextlib.suppress(OSError):
        return next(read(env, root=root), None)
    return None


def prune(env: Mapping[str, str]) -> None:
    oldest = time.time() - KEPT_DAYS * DAY_SECONDS
    with contextlib.suppress(OSError):
        for number, (modified, file) in enumerate(dirs.newest_first(folder(env))):
            if modified < oldest or number >= _MAX_FILES:
                file.unlink(missing_ok=True)


def _append(line: bytes, file: Path) -> int:
    """Append `line`, and return the file's new size."""
    descriptor = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NONBLOCK, 0o600)
    try:
        os.write(descriptor, line)
        return os.lseek(descriptor, 0, os.SEEK_CUR)
    finally:
        os.close(descriptor)


def _parse(line: bytes) -> LogEntry | None:
    try:
        fields = json.loads(line)
        return LogEntry(
            float(fields["at"]),
            str(fields["project"]),
            str(fields["hook"]),
            None if fields["ms"] is None else float(fields["ms"]),
            tuple((str(name), str(tempo), float(ms)) for name, tempo, ms in fields["runs"]),
            tuple((str(name), str(tempo), Trouble(why)) for name, tempo, why in fields["troubles"]),
            bool(fields["failed"]),
            bool(fields.get("blocked")),
            str(fields.get("agent", "")),
        )
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
