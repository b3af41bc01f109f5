"""Lints and formats JavaScript, TypeScript and CSS with biome."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from oracles.checks import invocations, temp_files
from oracles.checks.base import Formatter, Problem, TextOracle
from oracles.checks.context import RunContext
from oracles.checks.invocations import Options
from oracles.checks.javascript import formatter_choice, js_config, linters
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core.change import Source
from oracles.core.errors import OraclesError
from oracles.core.finding import Finding
from oracles.core.span import Span

_REPORT_ARGS = (
    # The JSON reporter is experimental and has changed its shape; this one has not.
    "--reporter=github",
    "--max-diagnostics=none",
    "--no-errors-on-unmatched",
    "--files-ignore-unknown=true",
)
_ROW = re.compile(
    r"::(?P<level>\w+) title=(?P<category>[^,]*),file=(?P<file>[^,]*),line=(?P<line>\d+),"
    r"endLine=(?P<end_line>\d+),col=(?P<column>\d+),endColumn=(?P<end_column>\d+)::(?P<message>.*)"
)
_ASSISTS = ("assist", "organizeImports")
_CODE_CATEGORIES = ("parse", "lint/", *_ASSISTS, "suppressions/", "plugin", "syntax")
"""The other categories are about biome's own run: a bad config, a panic, an unreadable file."""

_LINT_OPTIONS = Options("--error-on-warnings", "--assist-enabled --linter-enabled")
_STYLE_OPTIONS = Options(
    valued="--indent-style --indent-width --line-width --quote-style --semicolons "
    "--trailing-commas --javascript-formatter-quote-style"
)

_DEFAULT_MAX_SIZE = 1 << 20


def _plan(path: str, workspace: Workspace, *args: str) -> Plan | None:
    found = js_config.above(path, workspace, *js_config.BIOME)
    if not found:
        return None
    top = next((config for config in found if not _is_nested(config, workspace)), found[-1])
    configs = js_config.inputs(found, path, workspace, ".editorconfig", ".gitignore", ".ignore")
    plan = Plan(args=args, folder=top.parent, configs=configs)
    call = invocations.first_hook(path, workspace, "biome")
    options = _STYLE_OPTIONS if args[0] == "format" else _LINT_OPTIONS
    return js_config.for_project(plan, "biome", path, workspace, call, options)


def _is_nested(config: Path, workspace: Workspace) -> bool:
    table = workspace.files.json(config)
    return table.get("root") is False or table.get("extends") == "//"


def _run(files: temp_files.Shown, context: RunContext, *args: str) -> list[Finding]:
    completed = context.run(files.plan, *args, *_REPORT_ARGS, *files.names).expect({0, 1})
    rows = [_ROW.fullmatch(line) for line in completed.output_text.split("\n") if line]
    if None in rows or (completed.status and not rows):
        raise completed.failure()
    findings = []
    for row in filter(None, rows):
        name = unquote(row["file"])
        source = files.source(name)
        if row["category"] == "format":
            continue  # A language's own `formatter.enabled` wins over the command line.
        if source and row["category"].startswith(_CODE_CATEGORIES):
            findings.append(_finding(source, row, files.plan))
        elif row["level"] == "error" or row["category"].startswith("internalError"):
            raise OraclesError(f"biome stopped at {Path(name).name}: {unquote(row['message'])}")
    # biome reports a parse error more than once.
    return list(dict.fromkeys(findings))


def _finding(source: Source, row: re.Match[str], plan: Plan) -> Finding:
    rule = linters.SYNTAX if row["category"] == "parse" else row["category"]
    span = Span(*map(int, row.group("line", "column", "end_line", "end_column")))
    message = unquote(row["message"])
    is_error = row["level"] == "error" or (
        row["level"] == "warning" and linters.fails_on_warnings(plan)
    )
    return linters.finding("biome", rule, source, span, message, is_error=is_error)


def _plan_lint(path: str, workspace: Workspace) -> Plan | None:
    if not path.endswith((*js_config.CODE, ".css")):
        return None
    if invocations.is_left_out(path, workspace, "biome"):
        return None
    # Import order is not part of `biome lint`.
    return _plan(path, workspace, "check", "--formatter-enabled=false")


def _inspect(
    sources: Sequence[Source], plan: Plan, context: RunContext
) -> Iterator[Finding | Problem]:
    # Given stdin, biome prints no diagnostics.
    with linters.readable_with_imports(sources, plan, context) as files:
        for finding in _run(files, context):
            if not (finding.rule.startswith(_ASSISTS) and _only_lints(finding.path, context)):
                yield finding
        limit = _max_size(plan, context)
        for name, source in zip(files.names, sources, strict=True):
            if len(source.text.encode()) > limit and _is_skipped(name, files, context):
                hint = "raise it, or have biome ignore the file"
                yield Problem(f"{source.path} is over biome's `files.maxSize`; {hint}")


def _only_lints(path: str, workspace: Workspace) -> bool:
    """Check whether the project runs biome, but never as `check` or `ci`, which add the assists."""
    calls = [
        *invocations.in_hooks(path, workspace, "biome"),
        *invocations.in_scripts(path, workspace, "biome"),
    ]
    commands = {word for call in calls for word in call.words[:1]}
    return "lint" in commands and commands.isdisjoint({"check", "ci"})


def _max_size(plan: Plan, workspace: Workspace) -> int:
    for config in plan.configs:
        match workspace.files.json(config):
            case {"files": {"maxSize": int(size)}}:
                return size
    return _DEFAULT_MAX_SIZE


def _is_skipped(name: str, files: temp_files.Shown, context: RunContext) -> bool:
    """Check whether biome skips the file for its size, which shows only in the exit status."""
    strict = () if linters.fails_on_warnings(files.plan) else ("--error-on-warnings",)
    completed = context.run(files.plan, *_REPORT_ARGS, *strict, name)
    return bool(completed.status) and not completed.output_text.strip()


def _plan_format(path: str, workspace: Workspace) -> Plan | None:
    is_chosen = formatter_choice.choose(path, workspace) == "biome"
    return _plan(path, workspace, "format") if is_chosen else None


def _format(source: Source, plan: Plan, context: RunContext) -> str | None:
    # Through stdin, biome 2.2 overlooks nested configs and prints `!` for a `⚠` in the code.
    with temp_files.copied([source], plan, context) as files:
        if any(finding.is_parse_error for finding in _run(files, context, "--write")):
            return None
        (copy,) = files.sources
        return copy.read_bytes().decode()


LINTER = TextOracle(name="biome", plan=_plan_lint, inspect=_inspect, is_certain=linters.is_certain)
FORMATTER = Formatter(
    name="biome-format", plan=_plan_format, format=_format, command="biome format --write"
)
