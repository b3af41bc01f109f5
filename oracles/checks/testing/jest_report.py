"""Reads the JSON report that jest and vitest share, and the stack traces of JavaScript."""

import json
import re
from collections.abc import Iterator
from urllib.parse import unquote

from oracles.checks.output_parsers import COLOUR
from oracles.checks.testing.runner import Failure, Job, Report

_FRAME = re.compile(
    r"^\s*at (?:.*?\(|async )?(?:file://)?(.+?):(\d+):\d+\)?(?: \{)?$", re.MULTILINE
)
_NOISE = re.compile(r"^\s*(?:at .*|● Test suite failed to run|>? *\d* \|.*)$", re.MULTILINE)


def read(text: str, job: Job) -> Report:
    report = Report()
    for file in json.loads(text)["testResults"] if text else ():
        unit = job.path_of(file["name"])
        tests = file["assertionResults"]
        for test in tests:
            name = " > ".join([*filter(None, test["ancestorTitles"]), test["title"]])
            if test["status"] == "failed":
                stack = "\n".join(test["failureMessages"])
                line = (test.get("location") or {}).get("line", 1)
                report.failures.append(failure(unit, name, stack, line, job))
            else:
                report.count(unit, name, has_passed=test["status"] == "passed")
        if file["status"] == "failed" and not any(test["status"] == "failed" for test in tests):
            report.failures.append(failure(unit, "", file["message"] or "a hook failed", 1, job))
    return report


def failure(unit: str, name: str, stack: str, line: int, job: Job) -> Failure:
    """Describe a test by its own line in the stack, and a load error by the line that threw."""
    stack = COLOUR.sub("", stack)
    frames = [frame for frame in _frames(stack, job) if frame[0] == unit or not name]
    path, line = frames[0] if frames else (unit, line)
    return Failure(unit, name, _NOISE.sub("", stack), path, line)


def _frames(stack: str, job: Job) -> Iterator[tuple[str, int]]:
    for reported, line in _FRAME.findall(stack):
        if path := job.path_of(reported) or job.path_of(unquote(reported)):
            yield path, int(line)
