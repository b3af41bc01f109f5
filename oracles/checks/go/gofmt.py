"""Formats Go files with gofmt."""

import re

from oracles.checks.base import Formatter
from oracles.checks.context import RunContext
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import languages
from oracles.core.change import Source

_PARSE_ERROR = re.compile(r"<standard input>:\d+")


def _plan(path: str, workspace: Workspace) -> Plan | None:
    # `go fmt ./...` skips `testdata`, whose files are often malformed on purpose.
    if not path.endswith(languages.GO) or "testdata" in path.split("/"):
        return None
    module = workspace.nearest(path, "go.mod", "go.work")
    if module is None:
        return None
    program = workspace.tools.find("gofmt", path, hint="install Go, which brings it along")
    # A version manager's shim picks the Go version from the working directory.
    return Plan(program, env=(("GOTOOLCHAIN", "local"),), folder=module.parent)


def _format(source: Source, plan: Plan, context: RunContext) -> str | None:
    completed = context.run(plan, stdin=source.text)
    if completed.status and _PARSE_ERROR.match(completed.error_text):
        return None
    return completed.expect().output_text


FORMATTER = Formatter(
    name="gofmt", plan=_plan, format=_format, command="gofmt -w", check_args=("-l",)
)
