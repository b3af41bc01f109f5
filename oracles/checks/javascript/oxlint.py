"""JavaScript and TypeScript, through oxlint."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from oracles.checks.base import TextOracle
from oracles.checks.context import RunContext
from oracles.checks.javascript import js_config, linters
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core.change import Source
from oracles.core.errors import OraclesError
from oracles.core.finding import Finding
from oracles.core.span import LineIndex, Span

_ALL_IGNORED = "No files found to lint"
_CODE = re.compile(r"(?:eslint-plugin-)?(?P<plugin>.+)\((?P<name>.+)\)")


def _plan(path: str, workspace: Workspace) -> Plan | None:
    found = (
        js_config.above(path, workspace, *js_config.OXLINT) if path.endswith(js_config.CODE) else []
    )
    if not found:
        return None
    return Plan(
        js_config.program("oxlint", path, workspace),
        # It finds the nested configs by itself, but takes some options from the outermost alone.
        folder=found[-1].parent,
        configs=js_config.deciding(found, path, workspace, ".eslintignore", "tsconfig.json"),
    )


def _inspect(sources: Sequence[Source], plan: Plan, context: RunContext) -> Iterator[Finding]:
    # It has no way to read stdin.
    with linters.readable_with_imports(sources, plan, context) as shown:
        completed = context.run(shown.plan, "--format=json", *shown.names).expect({0, 1})
    if completed.output_text.startswith(_ALL_IGNORED):
        return
    # It complains of a bad config on stdout, and with the same status as for a finding.
    rows = (
        json.loads(completed.output_text)["diagnostics"]
        if completed.output_text.startswith("{")
        else None
    )
    if rows is None or (completed.status and not rows):
        raise completed.failure()
    for row in rows:
        source = shown.source(row.get("filename", ""))
        # Such as a plugin that crashed, or a tsconfig.json that it cannot read.
        if source is None or not (row.get("code") or row["labels"]):
            raise OraclesError(f"oxlint could not finish: {row['message']}")
        yield linters.finding(
            "oxlint",
            _rule(row),
            source,
            _place(source, row),
            row["message"],
            is_error=row["severity"] == "error",
            remedy=row.get("help", ""),
        )


def _rule(row: dict[str, Any]) -> str:
    """As a config spells it: `import/first` for `eslint-plugin-import(first)`."""
    code = _CODE.fullmatch(row.get("code") or "")
    if code is None or code["plugin"] == "TS":
        return linters.UNUSED_DIRECTIVE if row["message"].startswith("Unused ") else linters.SYNTAX
    return f"{code['plugin']}/{code['name']}".removeprefix("eslint/")


def _place(source: Source, row: dict[str, Any]) -> Span:
    if not row["labels"]:
        return Span.at(1)
    span, data = row["labels"][0]["span"], source.text.encode()
    start, end = (
        len(data[:offset].decode(errors="ignore"))
        for offset in (span["offset"], span["offset"] + span["length"])
    )
    return LineIndex(source.text).span(start, end)


ORACLE = TextOracle(name="oxlint", plan=_plan, inspect=_inspect)
