"""Formats JavaScript, TypeScript, style sheets, JSON and Markdown with prettier."""

import re

from oracles.checks.base import Formatter
from oracles.checks.context import RunContext
from oracles.checks.javascript import js_config
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core.change import Source

_IGNORE_FILE = ".prettierignore"


def _plan(path: str, workspace: Workspace) -> Plan | None:
    if js_config.choose_formatter(path, workspace) != "prettier":
        return None
    config = js_config.prettier_configs(path, workspace)[0]
    # By default prettier reads only the working directory's. Prettier 2 takes the last of several.
    ignore_files = reversed(js_config.above(path, workspace, _IGNORE_FILE))
    return Plan(
        js_config.program("prettier", path, workspace),
        tuple(f"--ignore-path={file}" for file in ignore_files),
        folder=config.parent,
        configs=js_config.inputs([config], path, workspace, _IGNORE_FILE, ".editorconfig"),
    )


def _format(source: Source, plan: Plan, context: RunContext) -> str | None:
    name = f"--stdin-filepath={context.root / source.path}"
    completed = context.run(plan, name, stdin=source.text)
    # A config that does not parse is a SyntaxError too, but has no line and column after it.
    parse_error = rf"{re.escape(source.suffix)}: SyntaxError: .*\(\d+:\d+\)"
    if completed.status and re.search(parse_error, completed.error_text):
        return None
    return completed.expect().output_text


FORMATTER = Formatter(
    name="prettier",
    plan=_plan,
    format=_format,
    command="prettier --write",
    check_args=("--list-different",),
)
