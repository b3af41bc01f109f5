"""A pytest plugin that runs only the files that it is told to, and records each result.

It runs in the project's own Python, so it must work on old versions of that and of pytest.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from typing import Any

import pytest
from _pytest.reports import CollectReport

with open(os.environ["ORACLES_TESTS"], encoding="utf-8") as _file:
    _ORDER = json.load(_file)
_KEEP = None if _ORDER["keep"] is None else set(_ORDER["keep"])
_ROOT = _ORDER["root"] + os.sep


def _is_left_out(path: object) -> bool:
    name = str(path)
    is_module = name.endswith(".py") and not name.endswith("__init__.py")
    return _KEEP is not None and is_module and name.startswith(_ROOT) and name not in _KEEP


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: Any) -> Iterator[None]:
    # Without sources, pytest-cov neither measures nor applies its floor.
    early_config.known_args_namespace.cov_source = []
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: Any) -> None:
    config.option.maxfail = 0
    config.option.tbstyle = "short"
    # Under xdist, the controller hears of every worker's results.
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(_Recorder(str(config.rootdir)))


@pytest.hookimpl(tryfirst=True)
def pytest_make_collect_report(collector: Any) -> Any:
    """Skip a file without importing it, even if the command line names it."""
    if isinstance(collector, pytest.File) and _is_left_out(_file_of(collector)):
        return CollectReport(collector.nodeid, "passed", None, [])
    return None


def _file_of(node: Any) -> object:
    return getattr(node, "path", None) or node.fspath


class _Recorder:
    def __init__(self, rootdir: str) -> None:
        self._rootdir = rootdir
        # Tests may replace `open` or the file system.
        self._output = os.open(_ORDER["results"], os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        self._write = os.write

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self._record(report, "")

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "call" or not report.passed:
            file, _, name = report.nodeid.partition("::")
            self._record(report, name or file)

    def _record(self, report: Any, name: str) -> None:
        file = os.path.join(self._rootdir, report.nodeid.partition("::")[0])
        row: dict[str, object] = {"outcome": report.outcome, "file": file, "name": name}
        if report.failed:
            text = report.longreprtext
            row["traceback"] = text
            row["message"] = _message(report, text)
            row["in_setup"] = report.when == "setup"
            row["line"] = ((getattr(report, "location", None) or (0, 0))[1] or 0) + 1
        self._write(self._output, json.dumps(row).encode() + b"\n")


def _message(report: Any, text: str) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash:
        return str(crash.message)
    errors = [line[1:].strip() for line in text.splitlines() if line.startswith("E ")]
    # A doctest has no such lines.
    return "\n".join(errors) or "".join(text.partition("Expected")[1:]) or text
