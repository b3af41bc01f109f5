"""Formats Python files with black."""

import os
import re
from contextlib import suppress
from pathlib import Path

from oracles.checks import argv, package_managers
from oracles.checks.base import Formatter
from oracles.checks.context import RunContext
from oracles.checks.invocations import Options
from oracles.checks.python import formatter_choice, python_config
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import languages
from oracles.core.change import Source

_EXCLUSIONS = ("exclude", "extend-exclude", "extend_exclude", "force-exclude", "force_exclude")
_OPTIONS = Options(
    flags="-S --skip-string-normalization -C --skip-magic-trailing-comma --preview --unstable "
    "-x --skip-source-first-line --pyi --fast",
    valued="-l --line-length -t --target-version --enable-unstable-feature",
    paths="--config",
)


def _plan(path: str, workspace: Workspace) -> Plan | None:
    choice = formatter_choice.choose(path, workspace) if path.endswith(languages.PYTHON) else None
    if choice is None or choice.tool != "black":
        return None
    hint = package_managers.install_hint("black", "pypi", path, workspace)
    tool, call = workspace.locate_tool("black", path, hint=hint), choice.call
    args = call.args(_OPTIONS) if call else ()
    configs = [*map(Path, argv.values(args, "--config")), *_configs(path, workspace)][:1]
    table = workspace.files.table(configs[0], "tool", "black") if configs else {}
    if table.get("include") and not (call and call.hook):
        name = "/" + os.path.relpath(workspace.root / path, configs[0].parent)
        # black itself reports a bad pattern.
        with suppress(re.error):
            if not re.search(_group(str(table["include"])), name):
                return None
    # For a file passed by name, black honours only `force-exclude`.
    patterns = [str(table[key]) for key in _EXCLUSIONS if table.get(key)]
    patterns += argv.values(
        call.words if call else (), "--exclude --extend-exclude --force-exclude"
    )
    excluded = "|".join(map(_group, patterns))
    args += ("--quiet", f"--force-exclude={excluded}") if excluded else ("--quiet",)
    inputs = (*configs, *(call.inputs(_OPTIONS) if call else ()))
    return Plan(tool.program, args, configs=inputs, mismatch=tool.mismatch)


def _group(pattern: str) -> str:
    # black treats a multi-line pattern as a verbose regex.
    return f"(?x:{pattern}\n)" if "\n" in pattern else f"(?-x:{pattern})"


def _configs(path: str, workspace: Workspace) -> list[Path]:
    files = (folder / "pyproject.toml" for folder in workspace.parents(path))
    return [file for file in files if python_config.configures("black", file, workspace)]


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
