"""Reports on the state and cache folders, the daemon, recent faults and the last hook call."""

import os
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

from oracles.core.phrases import plural
from oracles.daemon import client, forwarder, lifecycle
from oracles.report.doctor_report import Level, Row, problem
from oracles.state import error_log, event_log
from oracles.state.session_state import SessionState
from oracles.system import dirs

_UNITS = (("day", event_log.DAY_SECONDS), ("hour", 3600), ("minute", 60))


def examine(root: Path, env: Mapping[str, str]) -> Iterator[Row]:
    yield _last_hook(root, env)
    yield _folder("state", dirs.state(env), "XDG_STATE_HOME") or _ledger(env)
    cache = dirs.cache(env)
    yield _folder("cache", cache, "XDG_CACHE_HOME") or Row(Level.OK, "cache", str(cache))
    yield _daemon(env)
    yield _forwarder()
    yield _faults(env)


def _last_hook(root: Path, env: Mapping[str, str]) -> Row:
    """Report the last hook call. It is never a problem, as no agent may have run yet."""
    if here := event_log.last_hook(env, root):
        failed = ", which failed" if here.failed else ""
        level = Level.NOTE if here.failed else Level.OK
        call = f"{here.agent} {here.hook}".strip()
        return Row(level, "last hook", f"{_ago(here.at)} in this project: {call}{failed}")
    if other := event_log.last_hook(env):
        detail = f"{_ago(other.at)} in {other.project}; none here in {event_log.KEPT_DAYS} days"
    else:
        detail = f"none has run in the last {event_log.KEPT_DAYS} days"
    hint = "restart the agent; if this stays, see whether its /hooks lists ours"
    return Row(Level.NOTE, "last hook", detail, hint)


def _folder(name: str, folder: Path, variable: str) -> Row | None:
    """Return a problem if the folder, or its nearest existing parent, is not writable."""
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
    if os.path.isdir(folder):
        with closing(SessionState("", env)) as state:
            state.database.try_write()
            if state.storage_error:
                hint = f"move {folder} away; it will be recreated"
                return problem("state", state.storage_error, hint)
    return Row(Level.OK, "state", str(folder))


def _daemon(env: Mapping[str, str]) -> Row:
    try:
        status = lifecycle.status(client.address(dict(env)))
    except OSError as error:
        detail = f"it has no place for its socket, so every hook is slow: {error}"
        return problem("daemon", detail, "fix that, or point XDG_RUNTIME_DIR at your own folder")
    running = f"running (pid {status.pid})" if status else "not running; the next hook starts it"
    return Row(Level.OK, "daemon", running)


def _forwarder() -> Row:
    if forwarder.is_native():
        return Row(Level.OK, "forwarder", "native")
    hint = "install a C compiler, then install oracles again from its source"
    return Row(Level.NOTE, "forwarder", "Python, which has to start for each hook call", hint)


def _faults(env: Mapping[str, str]) -> Row:
    since = time.time() - event_log.DAY_SECONDS
    recent = [(at, name) for at, name in error_log.entries(env) if at > since]
    if not recent:
        return Row(Level.OK, "faults", "none in the last day")
    at, name = recent[-1]
    detail = f"{plural(len(recent), 'fault')} in oracles in a day; last was {name}, {_ago(at)}"
    return problem("faults", detail, f"report it with {error_log.path(env)}, then delete that file")


def _ago(at: float) -> str:
    seconds = time.time() - at
    for unit, size in _UNITS:
        if seconds >= size:
            return f"{plural(int(seconds // size), unit)} ago"
    return "less than a minute ago"
