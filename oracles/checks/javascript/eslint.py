"""Lints JavaScript and TypeScript with ESLint."""

import json
import os
from collections.abc import Iterator, Sequence
from typing import Any

from oracles.checks.base import TextOracle
from oracles.checks.context import RunContext
from oracles.checks.javascript import js_config, linters
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core.change import Source
from oracles.core.finding import Finding
from oracles.core.span import Span, column_in_characters
from oracles.system import dirs, files

_ERROR = 2
_UNPRUNED = "There are suppressions left"
"""ESLint's error for a stale eslint-suppressions.json. The report before it is complete."""


def _plan(path: str, workspace: Workspace) -> Plan | None:
    if not path.endswith(js_config.CODE):
        return None
    flat = js_config.above(path, workspace, *js_config.ESLINT)[:1]
    found = flat or js_config.above(path, workspace, *js_config.ESLINTRC, key="eslintConfig")
    if not found:
        return None
    # Before version 10, ESLint finds its config and ignore file only in the working directory.
    anchor = found[0] if flat else workspace.nearest(path, ".eslintignore") or found[0]
    others = (".eslintignore", ".gitignore", "eslint-suppressions.json", "tsconfig.json")
    # typescript-eslint rejects a file that does not exist yet, so cache that only until it does.
    unwritten = () if os.path.exists(workspace.root / path) else (workspace.root / path,)
    return Plan(
        js_config.program("eslint", path, workspace),
        env=(
            ("ESLINT_USE_FLAT_CONFIG", "true" if flat else "false"),
            # In a "single run", typescript-eslint reads the file on disk in place of stdin.
            ("TSESTREE_SINGLE_RUN", "false"),
        ),
        folder=anchor.parent,
        configs=js_config.inputs(found, path, workspace, *others) + unwritten,
    )


def _inspect(sources: Sequence[Source], plan: Plan, context: RunContext) -> Iterator[Finding]:
    saved = filter(context.matches_disk, sources)
    on_disk = {str(context.root / source.path): source for source in saved}
    results = _lint(plan, context, "--", *on_disk) if on_disk else []
    reports = [(on_disk[result["filePath"]], result) for result in results]
    for source in sources:
        if source not in on_disk.values():
            name = f"--stdin-filename={context.root / source.path}"
            results = _lint(plan, context, "--stdin", name, stdin=_as_saved(source, context))
            reports += [(source, result) for result in results]
    for source, result in reports:
        # A message without a line only says that the file is ignored.
        rows = (row for row in result["messages"] if row.get("line") or row.get("fatal"))
        yield from (_finding(source, row) for row in rows)


def _lint(plan: Plan, context: RunContext, *args: str, stdin: str = "") -> list[dict[str, Any]]:
    # With `--no-cache`, ESLint deletes the cache file, which by default is the user's.
    nowhere = dirs.state(context.env) / "no-eslint-cache"
    forced = ("--no-fix", "--no-cache", f"--cache-location={nowhere}", "--format=json")
    completed = context.run(plan, *forced, *args, stdin=stdin)
    if _UNPRUNED not in completed.error_text:
        completed.expect({0, 1})
    # A config or a plugin may print lines of its own before the report.
    report = completed.output_text.rstrip().rpartition("\n")[2]
    if not report.startswith("["):
        raise completed.failure()
    return list(json.loads(report))


def _as_saved(source: Source, workspace: Workspace) -> str:
    """Restore the line endings of the file on disk, since some rules check them."""
    content = files.read_or_none(workspace.root / source.path)
    return source.text.replace("\n", content.newline) if content else source.text


def _finding(source: Source, row: dict[str, Any]) -> Finding:
    rule = linters.SYNTAX if row.get("fatal") else row["ruleId"] or linters.UNUSED_DIRECTIVE
    start = _position(source, row.get("line") or 1, row.get("column") or 1)
    end = _position(source, row["endLine"], row["endColumn"]) if row.get("endColumn") else start
    span, is_error = Span(*start, *end), row["severity"] == _ERROR
    return linters.finding("eslint", rule, source, span, row["message"], is_error=is_error)


def _position(source: Source, line: int, column: int) -> tuple[int, int]:
    return line, column_in_characters(source.lines, line, column, "utf-16-le")


# typescript-eslint reports a file that is not there as a syntax error.
ORACLE = TextOracle(name="eslint", plan=_plan, inspect=_inspect, needs_file=True)
