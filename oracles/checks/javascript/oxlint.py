"""Lints JavaScript and TypeScript with oxlint."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from oracles.checks import argv, invocations
from oracles.checks.base import TextOracle
from oracles.checks.context import RunContext
from oracles.checks.invocations import Invocation, Options
from oracles.checks.javascript import js_config, linters
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import globs
from oracles.core.change import Source
from oracles.core.errors import OraclesError
from oracles.core.finding import Finding
from oracles.core.span import LineIndex, Span
from oracles.core.tables import strings

_ALL_IGNORED = "No files found to lint"
_OPTIONS = Options(
    flags="--deny-warnings --import-plugin --react-plugin --jest-plugin --vitest-plugin "
    "--jsx-a11y-plugin --nextjs-plugin --promise-plugin --node-plugin --vue-plugin",
    valued="-A --allow -W --warn -D --deny --ignore-pattern --max-warnings",
    paths="-c --config",
)
_CODE = re.compile(r"(?:eslint-plugin-)?(?P<plugin>.+)\((?P<name>.+)\)")


def _plan(path: str, workspace: Workspace) -> Plan | None:
    if not path.endswith(js_config.CODE):
        return None
    found = js_config.above(path, workspace, *js_config.OXLINT)
    call = invocations.first_hook(path, workspace, "oxlint")
    if not (found or call) or invocations.is_left_out(path, workspace, "oxlint"):
        return None
    if _is_ignored(path, found, call, workspace):
        return None
    plan = Plan(
        # oxlint finds nested configs itself, but takes some options only from the outermost.
        folder=found[-1].parent if found else None,
        configs=js_config.inputs(found, path, workspace, ".eslintignore", "tsconfig.json"),
    )
    return js_config.for_project(plan, "oxlint", path, workspace, call, _OPTIONS)


def _is_ignored(
    path: str, found: list[Path], call: Invocation | None, workspace: Workspace
) -> bool:
    """Apply `ignorePatterns`, which some versions overlook for a file that is passed by name."""
    args = (*(call.args(_OPTIONS) if call else ()), *workspace.settings.of("oxlint").args)
    named = argv.values(args, "-c --config")
    for config in [workspace.root / name for name in named] or found[:1]:
        patterns = strings(workspace.files.json(config).get("ignorePatterns"))
        if globs.matches(os.path.relpath(workspace.root / path, config.parent), patterns):
            return True
    return False


def _inspect(sources: Sequence[Source], plan: Plan, context: RunContext) -> Iterator[Finding]:
    # oxlint cannot read stdin.
    with linters.readable_with_imports(sources, plan, context) as files:
        completed = context.run(files.plan, "--format=json", *files.names).expect({0, 1})
    output = completed.output_text
    if output.startswith(_ALL_IGNORED):
        return
    # A bad config is reported on stdout, with the same exit status as a finding.
    rows = json.loads(output)["diagnostics"] if output.startswith("{") else None
    if rows is None or (completed.status and not rows):
        raise completed.failure()
    # The config too can deny warnings, and then they alone fail the run.
    failed_on_warnings = completed.status and all(row["severity"] != "error" for row in rows)
    is_strict = bool(failed_on_warnings) or linters.fails_on_warnings(plan)
    for row in rows:
        source = files.source(row.get("filename", ""))
        # For example, a plugin crashed or a tsconfig.json is unreadable.
        if source is None or not (row.get("code") or row["labels"]):
            raise OraclesError(f"oxlint could not finish: {row['message']}")
        rule, span = _rule(row), _span(source, row)
        is_error = row["severity"] == "error" or is_strict
        finding = linters.finding("oxlint", rule, source, span, row["message"], is_error=is_error)
        yield replace(finding, remedy=row.get("help", ""))


def _rule(row: dict[str, Any]) -> str:
    """Spell the rule as a config does: `import/first` for `eslint-plugin-import(first)`."""
    code = _CODE.fullmatch(row.get("code") or "")
    if code is None or code["plugin"] == "TS":
        return linters.UNUSED_DIRECTIVE if row["message"].startswith("Unused ") else linters.SYNTAX
    return f"{code['plugin']}/{code['name']}".removeprefix("eslint/")


def _span(source: Source, row: dict[str, Any]) -> Span:
    if not row["labels"]:
        return Span.at(1)
    span, data = row["labels"][0]["span"], source.text.encode()
    start = len(data[: span["offset"]].decode(errors="ignore"))
    end = len(data[: span["offset"] + span["length"]].decode(errors="ignore"))
    return LineIndex(source.text).span(start, end)


ORACLE = TextOracle(name="oxlint", plan=_plan, inspect=_inspect, is_certain=linters.is_certain)
