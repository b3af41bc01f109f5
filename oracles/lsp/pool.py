"""The servers of this process: one per root, shared by all agent sessions, and never too many."""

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
_ROUND_SECONDS = 20

_slots: dict[tuple[object, ...], Slot] = {}
_lock = threading.Lock()
_resident = threading.Event()


def stay_resident() -> None:
    """For the daemon, where servers outlive a request and so need looking after."""
    _resident.set()
    threading.Thread(target=_keep_tidy, daemon=True).start()
    import oracles.lsp.lsp_client  # noqa: F401  # Slow, so it is loaded before it is needed.


def is_warm() -> bool:
    return _resident.is_set() or "oracles.lsp.lsp_client" in sys.modules


def slot(launch: Launch) -> Slot:
    with _lock:
        found = _slots.setdefault(launch.key, Slot(launch))
        found.last_used = time.monotonic()
    for spare in _oldest_first()[:-MOST_SERVERS]:
        _retire(spare)
    return found


def slots() -> list[Slot]:
    with _lock:
        return list(_slots.values())


def megabytes() -> dict[Slot, float]:
    """The memory of each running server, with its children."""
    running = {each: server.connection.pid for each in slots() if (server := each.server)}
    used = process.megabytes_by_group() if running else {}
    return {each: used.get(pid, 0.0) for each, pid in running.items()}


def tidy() -> None:
    for each in slots():
        if time.monotonic() - each.last_used > IDLE_SECONDS or not each.launch.root.is_dir():
            _retire(each)
    used = megabytes()
    # The last one is left, however large, or it would only be started again.
    for each in _oldest_first()[:-1]:
        if sum(used.values()) > MOST_MEGABYTES and _retire(each):
            used.pop(each, None)


def stop_all(under: Path = Path("/")) -> None:
    with _lock:
        keys = [key for key, each in _slots.items() if each.launch.root.is_relative_to(under)]
        leaving = [_slots.pop(key) for key in keys]
    for each in leaving:
        each.stop()


def _oldest_first() -> list[Slot]:
    return sorted(slots(), key=lambda each: each.last_used)


def _retire(each: Slot) -> bool:
    """Stops it, unless it is at work or gone. Returns whether it did."""
    with _lock:
        # Since it was listed, it may have gone and another may have taken its key.
        if each.is_busy or _slots.get(each.launch.key) is not each:
            return False
        del _slots[each.launch.key]
    each.stop()
    return True


def _keep_tidy() -> None:
    while True:
        time.sleep(_ROUND_SECONDS)
        with contextlib.suppress(OraclesError):
            tidy()
