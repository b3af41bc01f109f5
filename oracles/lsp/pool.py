"""Keeps this process's servers: one per root, shared by all agent sessions, within limits."""

import contextlib
import sys
import threading
import time
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.lsp.servers import Launch
from oracles.lsp.supervisor import Slot
from oracles.system import process

IDLE_SECONDS = 15 * 60
MOST_SERVERS = 8
MOST_MEGABYTES = 4000
_TIDY_INTERVAL_SECONDS = 20

_slots: dict[tuple[object, ...], Slot] = {}
_lock = threading.Lock()
_resident = threading.Event()


def stay_resident() -> None:
    """Start evicting idle servers. The daemon calls this, since its servers outlive a request."""
    _resident.set()
    threading.Thread(target=_tidy_forever, daemon=True).start()
    import oracles.lsp.lsp_client  # noqa: F401  # Slow, so it is loaded before it is needed.


def is_warm() -> bool:
    return _resident.is_set() or "oracles.lsp.lsp_client" in sys.modules


def slot(launch: Launch) -> Slot:
    with _lock:
        found = _slots.setdefault(launch.key, Slot(launch))
        found.last_used = time.monotonic()
    for spare in slots()[:-MOST_SERVERS]:
        _evict(spare)
    return found


def slots() -> list[Slot]:
    """List the slots, least recently used first."""
    with _lock:
        return sorted(_slots.values(), key=lambda entry: entry.last_used)


def megabytes() -> dict[Slot, float]:
    """Measure the memory of each running server, including its children."""
    running = {entry: server.connection.pid for entry in slots() if (server := entry.server)}
    used = process.megabytes_by_group() if running else {}
    return {entry: used.get(pid, 0.0) for entry, pid in running.items()}


def tidy() -> None:
    for entry in slots():
        if time.monotonic() - entry.last_used > IDLE_SECONDS or not entry.launch.root.is_dir():
            _evict(entry)
    used = megabytes()
    # Keep the most recent one however large it is, or it would only be started again.
    for entry in slots()[:-1]:
        if sum(used.values()) > MOST_MEGABYTES and _evict(entry):
            used.pop(entry, None)


def stop_all(under: Path = Path("/")) -> None:
    with _lock:
        keys = [key for key, entry in _slots.items() if entry.launch.root.is_relative_to(under)]
        leaving = [_slots.pop(key) for key in keys]
    for entry in leaving:
        entry.stop()


def _evict(entry: Slot) -> bool:
    """Stop a server unless it is busy or already gone. Return whether it was stopped."""
    with _lock:
        # Since it was listed, another slot may have replaced it under the same key.
        if entry.is_busy or _slots.get(entry.launch.key) is not entry:
            return False
        del _slots[entry.launch.key]
    entry.stop()
    return True


def _tidy_forever() -> None:
    while True:
        time.sleep(_TIDY_INTERVAL_SECONDS)
        with contextlib.suppress(OraclesError):
            tidy()
