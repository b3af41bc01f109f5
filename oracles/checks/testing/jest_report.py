"""Reads the JSON report that jest and vitest share, and the stack traces of JavaScript."""

import json
import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from oracles.checks.testing.runner import Failure, Job, Report

_FRAME = re.compile(
    r"^\s*at (?:.*?\(|async )?(?:file://)?(.+?):(\d+):\d+\)?(?: \{)?$", re.MULTILINE
)
_NOISE = re.compile(r"^\s*(?:at .*|● Test suite failed to run|>? *\d* \|.*)$", re.MULTILINE)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def read(text: str, job: Job) -> Report:
    failures, passed, skipped = [], [], 0
    for file in json.loads(text)["testResults"] if text else ():
        unit = job.path_of(file["name"])
        tests = file["assertionResults"]
        for test in tests:
            name = " > ".join([*filter(None, test["ancestorTitles"]), test["title"]])
            if test["status"] == "failed":
                line = (test.get("location") or {}).get("line", 1)
                failures.append(failure(unit, name, "\n".join(test["failureMessages"]), line, job))
            elif test["status"] == "passed":
                passed.append((unit, name))
            else:
                skipped += 1
        if file["status"] == "failed" and not any(test["status"] == "failed" for test in tests):
            failures.append(failure(unit, "", file["message"] or "a hook failed", 1, job))
    return Report(failures, passed, skipped)


def failure(unit: str, name: str, stack: str, line: int, job: Job) -> Failure:
    """Describe a test by its own line in the stack, and a load error by the line that threw."""
    stack = _COLOUR.sub("", stack)
    frames = [frame for frame in _frames(stack, job) if frame[0] == unit or not name]
    path, line = frames[0] if frames else (unit, line)
    return Failure(unit, name, _NOISE.sub("", stack), path, line)


def _frames(stack: str, job: Job) -> Iterator[tuple[str, int]]:
    for reported, line in _FRAME.findall(stack):
        if path := job.path_of(reported) or job.path_of(unquote(reported)):
            yield path, int(line)


def split_filters(args: Sequence[str], flags: str) -> tuple[list[str], list[str]]:
    """Separate the options from the paths or patterns. `flags` are known to take no value."""
    options: list[str] = []
    filters: list[str] = []
    for previous, arg in zip(["", *args], args, strict=False):
        wants_value = previous.startswith("-") and "=" not in previous
        is_value = (
            wants_value and previous not in flags.split() and not previous.startswith("--no-")
        )
        if arg != "--":
            (options if arg.startswith("-") or is_value else filters).append(arg)
    return options, filters
