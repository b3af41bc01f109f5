"""`oracles check --all --tempo edit` on half a million lines of the standard library."""

import resource
import shutil
import sys
import sysconfig
from collections import Counter
from pathlib import Path

from benchmarks import timing
from tests.sandbox import BIN, sandbox

LINES = 500_000


def copy_standard_library(box):
    library = Path(sysconfig.get_path("stdlib"))
    files = lines = 0
    # The tests come last, to make up the number.
    for file in sorted(library.rglob("*.py"), key=lambda file: ("test" in file.parts, file)):
        if "site-packages" not in file.parts and lines < LINES:
            shutil.copyfile(file, box.put(file.relative_to(library), ""))
            files, lines = files + 1, lines + file.read_bytes().count(b"\n")
    return files


def main():
    with sandbox() as box:
        files = copy_standard_library(box)
        box.put("ruff.toml", 'lint.select = ["E4", "E7", "F"]\n[format]\n')
        box.run(BIN / "ruff", "format", "--no-cache")
        box.commit()
        lines = sum(file.read_bytes().count(b"\n") for file in box.root.rglob("*.py"))
        # A fork would start with the imports done, and hide its memory from us.
        box.may_fork = False
        reports = []
        seconds = timing.timed(lambda: reports.append(box.check("--all", "--tempo=edit")))
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
        print(f"{files} files, {lines} lines; {timing.machine()}")
        print(f"{seconds:.1f} s, {megabytes:.0f} MB in the largest process")
        print(dict(Counter(finding["oracle"] for finding in reports[0]["findings"])))
        print([(item["oracle"], item["status"], item["ms"]) for item in reports[0]["outcomes"]])


if __name__ == "__main__":
    main()
