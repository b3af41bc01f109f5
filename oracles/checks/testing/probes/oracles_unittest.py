"""Runs a script or `-m MODULE`, with unittest's runner changed to select and record tests.

It runs in the project's own Python, so it must work on old versions.
"""

from __future__ import annotations

import json
import os
import re
import runpy
import sys
import unittest
from collections.abc import Iterator
from typing import Any

with open(os.environ["ORACLES_TESTS"], encoding="utf-8") as _file:
    _ORDER = json.load(_file)
_KEEP = None if _ORDER["keep"] is None else set(_ORDER["keep"])
_RUN = unittest.TextTestRunner.run


def _file_of(test: Any) -> str:
    """Return the file of a test, or of the class or module whose set-up failed."""
    name = type(test).__module__
    if type(test).__name__ == "_ErrorHolder":
        name = test.id().partition("(")[2].rstrip(")")
        name = name if name in sys.modules else name.rpartition(".")[0]
    file = os.path.abspath(getattr(sys.modules.get(name), "__file__", None) or os.sep)
    return file if file.startswith(_ORDER["root"] + os.sep) else ""


def _select(suite: Any) -> Iterator[Any]:
    """Remove the tests out of reach from `suite`, and yield those that stay."""
    kept = []
    for test in suite:
        if isinstance(test, unittest.BaseTestSuite):
            yield from _select(test)
        elif _KEEP is None or not _file_of(test) or _file_of(test) in _KEEP:
            yield test
        else:
            continue
        kept.append(test)
    suite._tests = kept


def _failure(test: Any, traceback: str) -> dict[str, object]:
    last = traceback.rpartition("Traceback (most recent call last):\n")[2]
    return {
        "outcome": "failed",
        "file": _file_of(getattr(test, "test_case", test)),
        "name": "" if type(test).__name__ == "_FailedTest" else test.id(),
        "traceback": traceback,
        "message": re.sub(r"\A(?:[ \t].*\n)*", "", last),
        "in_setup": type(test).__name__ == "_ErrorHolder",
    }


def _run(runner: Any, suite: Any) -> Any:
    # The tests may start runners of their own, which must be left alone.
    unittest.TextTestRunner.run = _RUN  # type: ignore[method-assign]  # no hook exists
    tests = {test.id(): _file_of(test) for test in _select(unittest.TestSuite([suite]))}
    runner.failfast = False
    result: Any = _RUN(runner, suite)
    failed = [*result.errors, *result.failures]
    failed += [(test, "it passed, though expected to fail") for test in result.unexpectedSuccesses]
    # Django's `--debug-sql` adds a third item.
    rows = [_failure(entry[0], entry[1]) for entry in failed]
    not_passed = {getattr(entry[0], "test_case", entry[0]).id() for entry in failed}
    skipped = {test.id() for test, _ in result.skipped}
    unready = tuple(
        str(row["name"]).partition("(")[2].rstrip(")") + "." for row in rows if row["in_setup"]
    )
    for name, file in tests.items():
        if name not in not_passed and not name.startswith(unready):
            outcome = "skipped" if name in skipped else "passed"
            rows.append({"outcome": outcome, "file": file, "name": name})
    with open(_ORDER["results"], "a", encoding="utf-8") as results:
        results.writelines(json.dumps(row) + "\n" for row in rows)
    return result


def _main() -> None:
    unittest.TextTestRunner.run = _run  # type: ignore[method-assign,assignment]  # no hook exists
    if sys.argv[1] == "-m":
        del sys.argv[:2]
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        del sys.argv[0]
        sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
        runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    _main()
