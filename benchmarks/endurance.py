"""The daemon's memory over 5,000 edits, and the slowest edits when it keeps being stopped."""

import statistics
import time

from benchmarks import scene, timing
from oracles.daemon import client, lifecycle
from oracles.system import process
from tests.sandbox import sandbox

EDITS = 5000
SESSIONS = 5
STOPS = 20
EDITS_BETWEEN_STOPS = 25


def memory(box):
    box.oracles("daemon", "start", check=True)
    pid = lifecycle.status(client.address(box.env)).pid
    print("\n| edits | the daemon |\n|--:|--:|")
    print(f"| 0 | {process.megabytes_by_group()[pid]:.0f} MB |")
    for session in range(1, SESSIONS + 1):
        edit = scene.editing(scene.our_hook(box), "lexer.py")
        for _ in range(EDITS // SESSIONS):
            edit()
        print(f"| {session * EDITS // SESSIONS} | {process.megabytes_by_group()[pid]:.0f} MB |")


def cold_starts(box):
    """After each stop come an edit with no daemon, and some with one that is still warming up."""
    edit, times = scene.editing(scene.our_hook(box), "lexer.py"), []
    for _ in range(STOPS):
        box.close()
        for _ in range(EDITS_BETWEEN_STOPS):
            times.append(edit() * 1000)
            time.sleep(0.05)
    percentiles = statistics.quantiles(times, n=100, method="inclusive")
    print(f"\n{len(times)} edits, {STOPS} of them with no daemon")
    print(
        f"median {percentiles[49]:.0f} ms, p99 {percentiles[98]:.0f} ms, most {max(times):.0f} ms"
    )


def main():
    with sandbox() as box:
        scene.python_project(box)
        print(timing.machine())
        cold_starts(box)
        memory(box)


if __name__ == "__main__":
    main()
