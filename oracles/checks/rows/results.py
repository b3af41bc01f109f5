"""Turns what a row's tool printed into findings, which block if the project's CI would."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from oracles.checks import output_parsers
from oracles.checks.base import Tree
from oracles.checks.rows.row import Row
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core.errors import CrashError
from oracles.core.finding import Finding, Severity, Tempo
from oracles.core.span import Span
from oracles.system.process import Completed

_NOT_RUNNABLE = {126, 127}
"""The exit statuses of a shell or `env` that could not start its program."""


def masked(row: Row, completed: Completed, workspace: Workspace) -> Completed:
    """Hide the values of the oracle's `env`, which may be secrets, in what its tool printed."""
    return completed.masked(dict(workspace.settings.of(row.name).env).values())


def declined(row: Row, completed: Completed) -> bool:
    is_failure = completed.status and row.declines
    return bool(is_failure and re.search(row.declines, completed.error_text, re.MULTILINE))


def require_success(row: Row, completed: Completed) -> None:
    """Raise unless the exit status is one with which the tool gives a verdict."""
    if completed.status in _NOT_RUNNABLE or completed.status < 0:
        raise completed.failure()
    if row.exit_codes:
        completed.expect(row.exit_codes)


def read(
    row: Row, completed: Completed, tree: Tree, plan: Plan, workspace: Workspace
) -> Iterator[Finding]:
    """Yield the findings of a row that has a `pattern` or a `parser`."""
    if declined(row, completed):
        return
    require_success(row, completed)
    if row.pattern:
        findings = list(_from_pattern(row, completed, tree, plan))
    else:
        parse = output_parsers.PARSERS[row.parser or "lines"]
        findings = list(parse(row.name, completed, tree, plan.folder or tree.root))
    if completed.status and not findings:
        raise CrashError(f"it named no finding, yet {completed.failure()}")

    only_advises = _is_lenient(row, plan, workspace)
    for finding in findings:
        is_parse_error = finding.rule in row.parse_errors
        yield replace(
            finding,
            message=finding.message.replace(f"{tree.root}/", ""),
            severity=Severity.ADVISE if only_advises and not is_parse_error else finding.severity,
            min_tempo=Tempo.STOP if finding.rule in row.stop_rules else Tempo.EDIT,
            is_parse_error=is_parse_error,
        )


def _is_lenient(row: Row, plan: Plan, workspace: Workspace) -> bool:
    if not row.lenient:
        return False
    texts = [" ".join(plan.args), *map(workspace.files.text, plan.configs)]
    lines = (line for text in texts for line in text.splitlines())
    return any(re.search(row.lenient, line.partition("#")[0]) for line in lines)


def _from_pattern(row: Row, completed: Completed, tree: Tree, plan: Plan) -> Iterator[Finding]:
    is_strict = row.strict and re.search(row.strict, " ".join(plan.args))
    # A tool may print paths from its config's folder, or from the top of the repository.
    beside_configs = (tree.locate(file).parent for file in plan.configs)
    folders = [plan.folder or tree.root, *beside_configs, tree.root]
    pattern = re.compile(row.pattern)
    for match in filter(None, map(pattern.search, output_parsers.lines(completed))):
        parts = {"message": match[0], **match.groupdict("")}
        path = _path(parts, folders, tree)
        if path is None:
            continue
        is_advice = not is_strict and row.advice and re.search(row.advice, match.string)
        column = _number(parts.get("column")) or _number(parts.get("offset")) + 1
        yield Finding(
            row.name,
            parts.get("rule") or row.name,
            path,
            Span.at(_number(parts.get("line")) or 1, column),
            row.message.format_map(parts).strip(),
            severity=Severity.ADVISE if is_advice or not completed.status else Severity.BLOCK,
        )


def _number(text: str | None) -> int:
    return int(text) if text and text.isdecimal() else 0


def _path(parts: dict[str, str], folders: list[Path], tree: Tree) -> str | None:
    """Find the file that a line is about. `None` if it names one that the project lacks."""
    if module := parts.get("module", "").replace(".", "/"):
        names = [f"{top}/{module}{end}" for top in (".", "src") for end in (".py", "/__init__.py")]
    elif parts.get("path"):
        names = [parts["path"]]
    else:
        return tree.touched[0]
    paths = (tree.relative(name, folder) for folder in folders for name in names)
    found = next((path for path in paths if path and (tree.root / path).is_file()), None)
    return found or (tree.touched[0] if module else None)
