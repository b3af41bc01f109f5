"""Lints JavaScript and TypeScript with ESLint."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from oracles.checks import invocations
from oracles.checks.base import TextOracle
from oracles.checks.context import RunContext
from oracles.checks.invocations import Invocation, Options
from oracles.checks.javascript import js_config, linters, worker
from oracles.checks.pre_commit_config import Hook
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core.change import Source
from oracles.core.finding import Finding
from oracles.core.span import Span, column_in_characters
from oracles.system import dirs, files
from oracles.system.process import Completed

_OPTIONS = Options(
    flags="--quiet --no-inline-config --report-unused-disable-directives",
    valued="--rule --global --ignore-pattern --max-warnings",
    paths="-c --config --ignore-path",
)
_SHARED_CONFIGS = {
    **dict.fromkeys(("ts", "tsx", "mts", "cts"), r"typescript|\bnext\b|react-app|[\"' ]@[\w-]+"),
    "jsx": r"\bnext\b",
    "vue": "vue|nuxt",
    "svelte": "svelte",
    "astro": "astro",
}
"""What shows in an `.eslintrc` that it extends a config with `overrides` for a suffix."""

_MOST_ONE_BY_ONE = 5
"""For more files than this, one cold run is as quick as the worker."""
_ERROR = 2
_UNPRUNED = "There are suppressions left"
"""ESLint's error for a stale eslint-suppressions.json. The report before it is complete."""


def _plan(path: str, workspace: RunContext) -> Plan | None:
    if not path.endswith(js_config.CODE):
        return None
    flat = js_config.above(path, workspace, *js_config.ESLINT)[:1]
    found = flat or js_config.above(path, workspace, *js_config.ESLINTRC, key="eslintConfig")
    call = invocations.first_hook(path, workspace, "eslint")
    if not found or invocations.is_left_out(path, workspace, "eslint"):
        return None
    if not flat and not _has_linted_suffix(path, found, call, workspace):
        return None
    # Before version 10, ESLint finds its config and ignore file only in the working directory.
    anchor = found[0] if flat else workspace.nearest(path, ".eslintignore") or found[0]
    others = (".eslintignore", ".gitignore", "eslint-suppressions.json", "tsconfig.json")
    # typescript-eslint rejects a file that does not exist yet, so cache that only until it does.
    unwritten = () if os.path.exists(workspace.root / path) else (workspace.root / path,)
    plan = Plan(
        env=(
            ("ESLINT_USE_FLAT_CONFIG", "true" if flat else "false"),
            # In a "single run", typescript-eslint reads the file on disk in place of stdin.
            ("TSESTREE_SINGLE_RUN", "false"),
        ),
        folder=anchor.parent,
        configs=js_config.inputs(found, path, workspace, *others) + unwritten,
        is_cached=not worker.serves(workspace),
    )
    return js_config.for_project(plan, "eslint", path, workspace, call, _OPTIONS)


def _has_linted_suffix(
    path: str, configs: list[Path], hook: Invocation | None, workspace: Workspace
) -> bool:
    """Judge a file under `.eslintrc`, where `eslint .` takes only `.js` unless told otherwise."""
    suffix = os.path.splitext(path)[1][1:]
    entry = hook.hook if hook else None
    if suffix == "js" or (entry and entry.pass_filenames and _chooses_files(entry)):
        return True
    scripts = invocations.in_scripts(path, workspace, "eslint")
    texts = [" ".join(call.words) for call in (*scripts, *filter(None, [hook]))]
    for config in js_config.inputs(configs, path, workspace):
        if config.name == "package.json":
            texts.append(json.dumps(workspace.files.json(config).get("eslintConfig")))
        else:
            texts.append(workspace.files.text(config))
    # It is in `--ext`, in a glob or in `overrides`, or a shared config brings such overrides.
    named = rf"(\*\.|\*\.[{{(][\w,|]*|--ext[= ][\w.,]*)\b{suffix}\b"
    pattern = "|".join(filter(None, [named, _SHARED_CONFIGS.get(suffix)]))
    return any(re.search(pattern, text) for text in texts)


def _chooses_files(entry: Hook) -> bool:
    return entry.repo == "local" or bool(entry.files or entry.types or entry.types_or)


def _inspect(sources: Sequence[Source], plan: Plan, context: RunContext) -> Iterator[Finding]:
    is_warm = worker.serves(context) and len(sources) <= _MOST_ONE_BY_ONE
    saved = () if is_warm else filter(context.matches_disk, sources)
    on_disk = {str(context.root / source.path): source for source in saved}
    results = _report(context.run(plan, *_forced(context), "--", *on_disk)) if on_disk else []
    reports = [(on_disk[result["filePath"]], result) for result in results]
    for source in sources:
        if source not in on_disk.values():
            file, text = context.root / source.path, _as_saved(source, context)
            args = (*_forced(context), "--stdin", f"--stdin-filename={file}")
            results = _report(worker.run("eslint", plan, context, file, *args, stdin=text))
            reports += [(source, result) for result in results]
    for source, result in reports:
        # A message without a line only says that the file is ignored.
        rows = (row for row in result["messages"] if row.get("line") or row.get("fatal"))
        yield from (_finding(source, row, plan) for row in rows)


def _forced(workspace: Workspace) -> tuple[str, ...]:
    # With `--no-cache`, ESLint deletes the cache file, which by default is the user's.
    nowhere = dirs.state(workspace.env) / "no-eslint-cache"
    return ("--no-fix", "--no-cache", f"--cache-location={nowhere}", "--format=json")


def _report(completed: Completed) -> list[dict[str, Any]]:
    if _UNPRUNED not in completed.error_text:
        completed.expect({0, 1})
    # A config or a plugin may print lines of its own before the report.
    report = completed.output_text.rstrip().rpartition("\n")[2]
    if not report.startswith("["):
        raise completed.failure()
    return list(json.loads(report))


def _as_saved(source: Source, workspace: Workspace) -> str:
    """Restore the line endings and the BOM of the file on disk, since some rules check them."""
    content = files.read_or_none(workspace.root / source.path)
    if content is None:
        return source.text
    if content.encoding == "utf-8" and content.text == source.text:
        return content.data.decode()
    return "\ufeff" * bool(content.bom) + source.text.replace("\n", content.newline)


def _finding(source: Source, row: dict[str, Any], plan: Plan) -> Finding:
    rule = linters.SYNTAX if row.get("fatal") else row["ruleId"] or linters.UNUSED_DIRECTIVE
    start = _position(source, row.get("line") or 1, row.get("column") or 1)
    end = _position(source, row["endLine"], row["endColumn"]) if row.get("endColumn") else start
    span, is_error = (
        Span(*start, *end),
        row["severity"] == _ERROR or linters.fails_on_warnings(plan),
    )
    return linters.finding("eslint", rule, source, span, row["message"], is_error=is_error)


def _position(source: Source, line: int, column: int) -> tuple[int, int]:
    return line, column_in_characters(source.lines, line, column, "utf-16-le")


# typescript-eslint reports a file that is not there as a syntax error.
ORACLE = TextOracle(
    name="eslint",
    plan=_plan,
    inspect=_inspect,
    needs_file=True,
    is_certain=linters.is_certain,
    warm=worker.stay_resident,
)
