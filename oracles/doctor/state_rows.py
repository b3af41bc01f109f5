"""Our own folders, the daemon, recent faults, and when a hook last ran."""

import os
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

from oracles.daemon import client, lifecycle
from oracles.report.doctor_report import Level, Row, problem
from oracles.report.lines import plural
from oracles.state import error_log, event_log
from oracles.state.database import Database
from oracles.system import dirs

_UNITS = (("day", event_log.DAY_SECONDS), ("hour", 3600), ("minute", 60))


def examine(root: Path, env: Mapping[str, str]) -> Iterator[Row]:
    yield _last_hook(root, env)
    yield _folder("state", dirs.state(env), "XDG_STATE_HOME") or _ledger(env)
    cache = dirs.cache(env)
    yield _folder("cache", cache, "XDG_CACHE_HOME") or Row(Level.OK, "cache", str(cache))
    yield _daemon(env)
    yield _faults(env)


def exists(env: Mapping[str, str]) -> bool:
    return os.path.isdir(dirs.state(env))


def _last_hook(root: Path, env: Mapping[str, str]) -> Row:
    """Never a problem, since we cannot know whether an agent has been at work."""
    if here := event_log.last_hook(env, root):
        failed = ", which failed" if here.failed else ""
        mark = Level.NOTE if here.failed else Level.OK
        return Row(mark, "last hook", f"{_ago(here.at)} in this project: {here.hook}{failed}")
    if other := event_log.last_hook(env):
        detail = f"{_ago(other.at)} in {other.project}; none here in {event_log.KEPT_DAYS} days"
    else:
        detail = f"none has run in the last {event_log.KEPT_DAYS} days"
    hint = "restart Claude Code; if this stays, see whether its /hooks lists ours"
    return Row(Level.NOTE, "last hook", detail, hint)


def _folder(name: str, folder: Path, variable: str) -> Row | None:
    """The problem, if no file can be written where the folder is or would be made."""
    nearest = next(filter(os.path.lexists, (folder, *folder.parents)))
    try:
        with tempfile.TemporaryFile(dir=nearest, buffering=0) as file:
            file.write(b".")
    except OSError as error:
        hint = f"make {nearest} a folder that you can write in, or point {variable} elsewhere"
        return problem(name, f"{folder} cannot be used: {error.strerror}", hint)
    return None


def _ledger(env: Mapping[str, str]) -> Row:
    folder = dirs.state(env)
    if exists(env):
        with closing(Database(env)) as database:
            # A write that changes nothing, but needs the lock that any other does.
            database.write(lambda db: db.execute("DELETE FROM marks WHERE 0"))
            if database.trouble:
                return problem(
                    "state", database.trouble, f"move {folder} away; it will be recreated"
                )
    return Row(Level.OK, "state", str(folder))


def _daemon(env: Mapping[str, str]) -> Row:
    try:
        status = lifecycle.status(client.address(dict(env)))
    except OSError as error:
        detail = f"it has no place for its socket, so every hook is slow: {error}"
        return problem("daemon", detail, "fix that, or point XDG_RUNTIME_DIR at your own folder")
    running = f"running (pid {status.pid})" if status else "not running; the next hook starts it"
    return Row(Level.OK, "daemon", running)


def _faults(env: Mapping[str, str]) -> Row:
    recent = [
        each for each in error_log.entries(env) if time.time() - each[0] < event_log.DAY_SECONDS
    ]
    if not recent:
        return Row(Level.OK, "faults", "none in the last day")
    at, name = recent[-1]
    detail = f"{plural(len(recent), 'fault')} in oracles in a day; last was {name}, {_ago(at)}"
    return problem("faults", detail, f"report it with {error_log.path(env)}, then delete that file")


def _ago(at: float) -> str:
    seconds = time.time() - at
    spans = (plural(int(seconds // size), unit) for unit, size in _UNITS if seconds >= size)
    return f"{next(spans, 'less than a minute')} ago"
