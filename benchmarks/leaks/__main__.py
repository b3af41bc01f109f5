"""Runs the parts that are named on the command line, or all of them."""

import sys

from benchmarks import timing
from benchmarks.leaks import noise, recall, speed

PARTS = {"noise": noise.ours, "stock": noise.theirs, "speed": speed.main, "recall": recall.main}

if __name__ == "__main__":
    asked = sys.argv[1:] or list(PARTS)
    if not PARTS.keys() >= set(asked):
        sys.exit(f"usage: python -m benchmarks.leaks [{' | '.join(PARTS)}]...")
    print(timing.machine())
    for name in asked:
        PARTS[name]()
