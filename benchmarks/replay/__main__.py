"""Replays the merged edits of real applications, and counts those that would have been blocked.

An edit is a file that a commit adds or changes. Each history is cut into parts of the same size,
from its tip: fix what some parts show, then measure on another.
"""

import argparse
import csv
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

from tests.sandbox import BIN, sandbox

LABELS = Path(__file__).with_name("labels.csv")
VERDICTS = ("real", "arguable", "false")


def take(box, clone, tip, wanted):
    """Count the edits of each commit back from `tip`, up to `wanted`. Also return the next one."""
    options = ("--format=", "--name-only", "--find-renames", "--diff-filter=d")
    edits = {}
    for commit in box.git("rev-list", "--no-merges", tip, cwd=clone).split():
        if sum(edits.values()) >= wanted:
            return edits, commit
        listed = box.git("show", *options, commit, cwd=clone)
        edits[commit] = len(listed.splitlines())
    sys.exit(f"{clone} has too short a history for {wanted:,} edits in each part")


def replay(box, clone, part, wanted):
    """Return a part's edits by commit, and the report of `check --replay` on them."""
    tip = "HEAD"
    for _ in range(part):
        edits, tip = take(box, clone, tip, wanted)
    # A replay reads its configs from the work tree, which should be those of the time.
    copy = box.folder / clone.name
    box.git("clone", "--quiet", "--shared", "--no-checkout", clone, copy)
    box.git("checkout", "--quiet", next(iter(edits)), cwd=copy)
    command = [BIN / "oracles", "check", "--format=json", f"--replay={len(edits)}"]
    ended = subprocess.run(command, cwd=copy, env=box.env, capture_output=True, text=True)
    if not ended.stdout:
        sys.exit(f"{clone}: {ended.stderr}")
    return edits, json.loads(ended.stdout)


def count_blocks(project, report, labels):
    """Count the blocked edits by verdict, once for each rule. Print those without a label."""
    blocks = {}
    for finding in report["findings"]:
        if finding["severity"] == "block":
            rule = f"{finding['oracle']}/{finding['rule']}"
            blocks.setdefault((project, finding["commit"][:10], finding["path"], rule), finding)
    for block, finding in blocks.items():
        if block not in labels:
            print("unlabelled:", ",".join(block), "line {line}: {message}".format(**finding))
    return Counter(labels.get(block, "false") for block in blocks)


def read_labels():
    with LABELS.open(newline="") as table:
        return {
            (row["project"], row["commit"], row["path"], row["rule"]): row["verdict"]
            for row in csv.DictReader(table)
        }


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.replay", description=__doc__)
    parser.add_argument("--part", type=int, choices=range(1, 10), default=1, help="1 is the newest")
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE")
    parser.add_argument("--edits", type=int, default=2000, help="per project and part")
    options = parser.parse_args()
    labels, total = read_labels(), Counter()
    print_row("project", "up to", "edits", *VERDICTS)
    for clone in options.clones:
        with sandbox() as box:
            edits, report = replay(box, clone.resolve(), options.part, options.edits)
        for outcome in report["outcomes"]:
            if outcome["status"] != "ran":
                print("{oracle} {status}: {reason}".format(**outcome), file=sys.stderr)
        counts = count_blocks(clone.resolve().name, report, labels)
        counts["edits"] = sum(edits.values())
        total += counts
        print_row(
            clone.name, next(iter(edits))[:10], *map(counts.__getitem__, ("edits", *VERDICTS))
        )
    print_row("all", "", *(total[name] for name in ("edits", *VERDICTS)))
    rates = (f"{total[verdict] * 10_000 / total['edits']:.1f}" for verdict in VERDICTS)
    print_row("per 10,000 edits", "", "", *rates)


if __name__ == "__main__":
    main()
