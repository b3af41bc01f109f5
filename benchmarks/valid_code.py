"""Counts the false alarms of `syntax`, `imports` and `sql` on working projects.

Usage: python -m benchmarks.valid_code FOLDER...

Each folder is a git checkout, with a `.venv` if its third-party imports are to be judged. Every
file is checked as if it had just been written, and every finding is printed for review.
"""

import sys
from collections import Counter
from pathlib import Path

from oracles.checks import registry
from oracles.checks.sql import query_calls
from oracles.checks.syntax import elided, grammars
from oracles.core import languages
from oracles.core.change import Source
from tests.sandbox import sandbox

SUFFIXES = (*grammars.LANGUAGES, *query_calls.GRAMMARS, *languages.YAML, ".sql")
ORACLES = ("syntax", "imports", "sql")
# With the type checkers off, `imports` covers their projects too.
OTHERS = [name for name in registry.NAMES if name not in ORACLES]
CONFIG = "".join(f"[oracle.{name}]\nenabled = false\n" for name in OTHERS)


def sources(box, folder):
    for path in box.git("ls-files", "-z", cwd=folder).split("\0"):
        if path.endswith(SUFFIXES) and (folder / path).is_file():
            yield Source(path, (folder / path).read_text(errors="replace"))


def measure(box, folder):
    """Print the folder's findings, and return its lines by suffix and its findings by kind."""
    lines, found = Counter(), Counter()
    for source in sources(box, folder):
        lines[source.suffix] += len(source.lines) - 1
        # These only count in a change that also removes code, so this is an upper bound.
        for finding in elided.check(source):
            found["syntax", finding.rule, "comment"] += 1
            print(f"  comment {finding.path}:{finding.span.line}")
    report = box.check("--all", cwd=folder)
    for item in report["findings"]:
        found[item["oracle"], item["rule"], item["severity"]] += 1
        print("  {severity} {path}:{line} {rule}: {message}".format(**item))
    for outcome in report["outcomes"]:
        if outcome["status"] != "ran":
            print("  {oracle} {status}: {reason}".format(**outcome))
    return lines, found


def main(folders):
    lines, found = Counter(), Counter()
    with sandbox() as box:
        box.personal(CONFIG)
        for folder in folders:
            print(folder.name)
            more_lines, more_found = measure(box, folder)
            lines += more_lines
            found += more_found
    print(f"{lines.total():,} lines:", dict(lines.most_common()))
    for kind, count in sorted(found.items()):
        print(count, *kind)


if __name__ == "__main__":
    main([Path(name).resolve() for name in sys.argv[1:]])
