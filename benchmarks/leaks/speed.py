"""CPU time on a clean file, and how it grows on the texts that stall other scanners."""

import base64
import random
import statistics
import time

from benchmarks.leaks import corpus, finders
from oracles.leaks import logs
from oracles.leaks.pii import presidio
from oracles.leaks.secrets import tokens

LINES = 1500
ROUNDS = 30
SMALL, LARGE = 250_000, 1_000_000


def main():
    for finder in (tokens, presidio, logs):
        finder.warm()
    print("\n| clean file | lines | median |\n|---|--:|--:|")
    for file in _clean_files():
        median = statistics.median(_times(file.text, file.path, ROUNDS))
        lines = file.text.count("\n")
        print(f"| {file.path} | {lines:,} | {median:.1f} ms |")

    print("\n| text | 250 kB | 1 MB | ratio |\n|---|--:|--:|--:|")
    for name, (path, piece) in _awkward_texts().items():
        text = piece * (LARGE // len(piece) + 1)
        small, large = (min(_times(text[:size], path, 3)) for size in (SMALL, LARGE))
        print(f"| {name} | {small:.0f} ms | {large:.0f} ms | {large / small:.1f} |")


def _clean_files():
    """All that are of about the wanted length, so that none is picked for being quick."""
    return [
        file
        for file in corpus.files()
        if file.path.endswith((".py", ".js", ".ts"))
        and abs(file.text.count("\n") - LINES) <= LINES / 10
        and not finders.find(file.text, file.path)
    ]


def _awkward_texts():
    # Under a `.js` name, minified code would be spared most of the work.
    return {
        "spaces": ("a.py", " "),
        "base64": ("a.py", base64.b64encode(random.Random(0).randbytes(LARGE)).decode()),
        "minified code": ("a.ts", corpus.minified()),
        "unclosed log calls, each a leak": ("a.py", "log.info(email, "),
    }


def _times(text, path, rounds):
    for _ in range(rounds):
        started = time.process_time()
        finders.find(text, path)
        yield (time.process_time() - started) * 1000
