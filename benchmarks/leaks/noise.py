"""How often each scanner speaks up on published code, and how often ours blocks for nothing."""

import csv
import sys
from collections import Counter
from pathlib import Path

from benchmarks.leaks import corpus, finders, stock

LABELS = Path(__file__).with_name("labels.csv")


def ours():
    files, lines = _read()
    with LABELS.open(newline="") as table:
        labels = {
            (row["package"], row["path"], int(row["line"]), row["rule"]): row["verdict"]
            for row in csv.DictReader(table)
        }
    counts = Counter()
    unlabelled = []
    for file in files:
        for leak in finders.find(file.text, file.path):
            place = (file.package, file.path, file.text.count("\n", 0, leak.start) + 1, leak.rule)
            if leak.blocks and place not in labels:
                unlabelled.append(",".join(map(str, place)))
            counts[labels.get(place, "false") if leak.blocks else "advice"] += 1
    _row("oracles: all", counts.total(), lines)
    _row("oracles: advice", counts["advice"], lines)
    _row("oracles: blocking, a real leak", counts["real"], lines)
    _row("oracles: blocking, not a real leak", counts["false"], lines)
    if unlabelled:
        sys.exit("\n".join([f"Counted as false until they are in {LABELS.name}:", *unlabelled]))


def theirs():
    files, lines = _read()
    _row("detect-secrets", stock.detect_secrets(files), lines)
    _row("presidio", stock.presidio(files), lines)


def _read():
    files = list(corpus.files())
    lines = sum(file.text.count("\n") for file in files)
    print(f"\n{lines:,} lines in {len(files):,} files\n")
    print("| | findings | per 100,000 lines |\n|---|--:|--:|")
    return files, lines


def _row(name, count, lines):
    print(f"| {name} | {count:,} | {count * 100_000 / lines:.2f} |", flush=True)
