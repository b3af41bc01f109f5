"""`python -m benchmarks.memory [--only quality|speed] [--french-model NAME_OR_FOLDER]`."""

import argparse

from benchmarks.memory import quality, speed
from benchmarks.timing import machine

parser = argparse.ArgumentParser()
parser.add_argument("--only", choices=["quality", "speed"])
parser.add_argument("--french-model", default="auto")
options = parser.parse_args()

print(machine())
if options.only != "speed":
    quality.report(options.french_model)
if options.only != "quality":
    speed.report()
