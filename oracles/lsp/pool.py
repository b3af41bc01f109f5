"""Keeps this process's servers: one per root, shared by all agent sessions, within limits."""

import contextlib
import os
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.lsp.servers import Launch
from oracles.lsp.supervisor import Slot
from oracles.system import process

IDLE_SECONDS = 15 * 60
MOST_SERVERS = 8
_TIDY_INTERVAL_SECONDS = 20
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")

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
        # A running server keeps its first launch, and the user may have changed the limit since.
        found.launch = replace(found.launch, memory_mb=launch.memory_mb)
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
    used, entries = megabytes(), slots()
    # Keep the most recent one however large it is, or it would only be started again.
    for entry in entries[:-1]:
        limit = entries[-1].launch.memory_mb or _machine_megabytes() / 2
        if sum(used.values()) > limit and _evict(entry):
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


def _machine_megabytes() -> float:
    """Return the machine's memory, or the container's if that is less."""
    sizes = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for name in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):  # Without a limit it says "max".
            sizes.append(int(Path(name).read_text()))
    return min(sizes) / 1e6


def _tidy_forever() -> None:
    while True:
        time.sleep(_TIDY_INTERVAL_SECONDS)
        with contextlib.suppress(OraclesError):
            tidy()
