"""Finds unused files, exports and dependencies with knip."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from oracles.checks import project_env
from oracles.checks.base import Tree, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.javascript import js_config, packages
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core.finding import Finding, Severity

_NAME = "knip"
# Unlike the `json` reporter, this one tells errors from warnings.
_OPTIONS = ("--reporter=codeclimate", "--no-progress", "--no-exit-code")


def _plan(path: str, workspace: Workspace) -> Plan | None:
    if not path.endswith((*js_config.CODE, *packages.INPUTS)):
        return None
    found = js_config.above(path, workspace, *js_config.KNIP, key=_NAME)
    if not found:
        # knip needs no config, so a project may only have installed it.
        for manifest in js_config.above(path, workspace, packages.MANIFEST):
            if _NAME in (workspace.files.json(manifest).get("devDependencies") or ()):
                found.append(manifest)
    if not found:
        return None
    # knip sees who uses a package's exports only when it runs at the workspace's root.
    config = found[-1]
    program = js_config.program(_NAME, str(config.relative_to(workspace.root)), workspace)
    return Plan(program, folder=config.parent, configs=(config,))


def _inspect(tree: Tree, plan: Plan, context: RunContext) -> Iterator[Finding]:
    with packages.self_contained(tree, context) as tree:
        folder = tree.locate(plan.configs[0].parent)
        if not (folder / packages.MANIFEST).exists():
            return
        index = packages.Packages(tree, _NAME, context)
        members = [folder, *index.members(folder)]
        index.require_own_code(members)
        completed = context.run(replace(plan, folder=folder), *_OPTIONS)
        # The config files that it loads may print, and the report is the last line.
        report = completed.output_text.rstrip().rpartition("\n")[2]
        if completed.status or report != "[]" or tree.is_trial:
            index.require_dependencies(members)
        completed.expect()
        yield from (_finding(row, folder, tree, context) for row in json.loads(report))


def _finding(row: dict[str, Any], folder: Path, tree: Tree, workspace: Workspace) -> Finding:
    location = row["location"]
    path = tree.relative(location["path"], folder) or tree.touched[0]
    start = location.get("positions", {}).get("begin", {"line": 1, "column": 1})
    line, column = start["line"], start["column"]
    return Finding(
        _NAME,
        row["check_name"].lower().replace(" ", "-"),
        path,
        project_env.span_in_file(tree.root / path, line, column, "utf-16-le", workspace),
        # Drop the path, so that an unused file is the same finding after a rename.
        row["description"].removesuffix(f": {location['path']}"),
        severity=Severity.BLOCK if row["severity"] == "major" else Severity.ADVISE,
    )


ORACLE = TreeOracle(name=_NAME, plan=_plan, inspect=_inspect, reads_packages=False)
