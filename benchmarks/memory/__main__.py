"""`python -m benchmarks.memory [--only quality|speed|synced]`."""

import argparse

from benchmarks.memory import quality, speed, synced
from benchmarks.timing import machine

parser = argparse.ArgumentParser()
parser.add_argument("--only", choices=["quality", "speed", "synced"])
parser.add_argument("--french-model", default="auto", help="a name on the hub, or a folder")
parser.add_argument("--large-vectors", action="store_true", help="embed the 10,000 documents too")
options = parser.parse_args()

print(machine())
if options.only in (None, "quality"):
    quality.report(options.french_model)
if options.only in (None, "speed"):
    speed.report(options.large_vectors)
if options.only in (None, "synced"):
    synced.report()
