"""JavaScript, TypeScript, style sheets, JSON and Markdown, through prettier."""

import re

from oracles.checks.base import Formatter
from oracles.checks.javascript import js_config
from oracles.checks.project import Plan, Project
from oracles.core.change import Source

_IGNORE_FILE = ".prettierignore"


def _plan(path: str, project: Project) -> Plan | None:
    if js_config.choose_formatter(path, project) != "prettier":
        return None
    config = js_config.prettier_configs(path, project)[0]
    # Left alone, it reads only the one where it runs. Prettier 2 takes the last of several.
    ignore_files = reversed(js_config.above(path, project, _IGNORE_FILE))
    return Plan(
        js_config.program("prettier", path, project),
        tuple(f"--ignore-path={file}" for file in ignore_files),
        folder=config.parent,
        configs=js_config.deciding([config], path, project, _IGNORE_FILE, ".editorconfig"),
    )


def _format(source: Source, plan: Plan, project: Project) -> str | None:
    name = f"--stdin-filepath={project.root / source.path}"
    completed = project.run(plan, name, stdin=source.text)
    # A config that does not parse is a SyntaxError too, but is not followed by a place.
    if completed.status and re.search(
        rf"{re.escape(source.suffix)}: SyntaxError: .*\(\d+:\d+\)", completed.error_text
    ):
        return None
    return completed.expect().output_text


FORMATTER = Formatter(
    name="prettier",
    plan=_plan,
    format=_format,
    command="prettier --write",
    check_args=("--list-different",),
)
