"""Formats Python files with black."""

from oracles.checks.base import Formatter
from oracles.checks.context import RunContext
from oracles.checks.python.python_config import black_config
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import languages
from oracles.core.change import Source

_EXCLUSIONS = ("exclude", "extend-exclude", "extend_exclude", "force-exclude", "force_exclude")


def _plan(path: str, workspace: Workspace) -> Plan | None:
    config = black_config(path, workspace) if path.endswith(languages.PYTHON) else None
    if config is None:
        return None
    program = workspace.find_tool("black", path, hint="install it in the project's .venv")
    table = workspace.files.toml(config, "tool", "black") or {}
    # For a file passed by name, black honours only `force-exclude`. It treats a multi-line
    # pattern as a verbose regex.
    patterns = [str(table[key]) for key in _EXCLUSIONS if table.get(key)]
    excluded = "|".join(f"(?x:{rule}\n)" if "\n" in rule else f"(?-x:{rule})" for rule in patterns)
    args = ("--quiet", f"--force-exclude={excluded}") if excluded else ("--quiet",)
    return Plan(program, args, configs=(config,))


def _format(source: Source, plan: Plan, context: RunContext) -> str | None:
    name = f"--stdin-filename={context.root / source.path}"
    completed = context.run(plan, name, "-", stdin=source.text)
    if completed.status and "cannot parse" in completed.error_text.lower():
        return None
    # Some versions print nothing for an excluded file.
    return completed.expect().output_text or source.text


FORMATTER = Formatter(
    name="black", plan=_plan, format=_format, command="black", check_args=("--diff",)
)
