"""What the timed benchmarks share."""

import os
import platform
import statistics
import sys
import time


def interleaved(contenders, rounds, warm_up=3):
    """Milliseconds per contender. They take turns, so that a busy moment hurts them alike."""
    times = {name: [] for name in contenders}
    for _ in range(warm_up + rounds):
        for name, contender in contenders.items():
            # Lets work that the previous one left running in the background come to an end.
            time.sleep(0.05)
            times[name].append(contender() * 1000)
    return {name: item[warm_up:] for name, item in times.items()}


def timed(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def bare_python(box):
    return lambda: timed(lambda: box.run(sys.executable, "-c", ""))


def table(times, baseline):
    print(f"\n| | median | slowest | median ÷ {baseline} |\n|---|--:|--:|--:|")
    for name, item in times.items():
        median = statistics.median(item)
        ratio = median / statistics.median(times[baseline])
        print(f"| {name} | {median:.1f} ms | {max(item):.0f} ms | {ratio:.2f} |")


def machine():
    return (
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}, load {os.getloadavg()[0]:.1f}"
    )
