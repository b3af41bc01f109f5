"""Formats JavaScript, TypeScript, style sheets, JSON and Markdown with prettier."""

import re

from oracles.checks.base import Formatter
from oracles.checks.context import RunContext
from oracles.checks.invocations import Options
from oracles.checks.javascript import formatter_choice, js_config, worker
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core.change import Source

_IGNORE_FILE = ".prettierignore"
_OPTIONS = Options(
    flags="--single-quote --jsx-single-quote --no-semi --use-tabs --no-bracket-spacing "
    "--bracket-same-line --single-attribute-per-line --vue-indent-script-and-style "
    "--no-config --no-editorconfig --require-pragma",
    valued="--print-width --tab-width --trailing-comma --prose-wrap --quote-props --arrow-parens "
    "--object-wrap --embedded-language-formatting --config-precedence",
    paths="--config --ignore-path --plugin",
)


def _plan(path: str, workspace: Workspace) -> Plan | None:
    if formatter_choice.choose(path, workspace) != "prettier":
        return None
    configs = formatter_choice.prettier_configs(path, workspace)[:1]
    call = formatter_choice.prettier_call(path, workspace)
    # By default prettier reads only the working directory's. Prettier 2 takes the last of several.
    ignore_files = reversed(js_config.above(path, workspace, _IGNORE_FILE))
    plan = Plan(
        args=tuple(f"--ignore-path={file}" for file in ignore_files),
        folder=configs[0].parent if configs else None,
        configs=js_config.inputs(configs, path, workspace, _IGNORE_FILE, ".editorconfig"),
    )
    return js_config.for_project(plan, "prettier", path, workspace, call, _OPTIONS)


def _format(source: Source, plan: Plan, context: RunContext) -> str | None:
    file = context.root / source.path
    name = f"--stdin-filepath={file}"
    completed = worker.run("prettier", plan, context, file, name, stdin=source.text)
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
    warm=worker.stay_resident,
)
