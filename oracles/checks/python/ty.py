"""Type-checks Python packages with ty."""

import json
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from oracles.checks import invocations
from oracles.checks.base import Tree, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.invocations import Options
from oracles.checks.python import environments, import_graph, python_config
from oracles.checks.tools import Plan
from oracles.core import languages
from oracles.core.finding import Finding, Severity
from oracles.core.span import Span
from oracles.system import dirs
from oracles.system.process import Completed

_CONFIG = "ty.toml"
_OPTIONS = Options(
    flags="--error-on-warning --exit-zero-on-warning",
    valued="--error --warn --ignore --python-version --python-platform --exclude",
)
_CERTAIN_BUGS = (
    "unresolved-reference",
    "missing-argument",
    "too-many-positional-arguments",
    "unknown-argument",
    "invalid-syntax",
)


def _plan(path: str, context: RunContext) -> Plan | None:
    config = python_config.for_checker(path, context, _CONFIG, "ty")
    if config is None:
        return None
    keys = ("environment",) if config.name == _CONFIG else ("tool", "ty", "environment")
    configured = context.files.table(config, *keys).get("python")
    environment = environments.find(config.parent, context, configured)
    tool, call = environment.tool("ty", path, context), invocations.first_hook(path, context, "ty")
    args = call.args(_OPTIONS) if call else ()
    return environment.plan(tool, config.parent, "check", *args, configs=(config,))


def _inspect(tree: Tree, plan: Plan, context: RunContext) -> Iterator[Finding]:
    assert plan.folder
    view = environments.view(tree, plan, context)
    # A copy is under the user's home, whose ignore files may hide all of it.
    completed = run(view, context, *(["--no-respect-ignore-files"] if tree.is_copy else []))
    rows = json.loads(completed.output_text)
    if completed.status and not rows:
        raise completed.failure()
    project_files = {*import_graph.in_tree(tree, context)}
    # Whether warnings fail depends on the version and the config, and shows if nothing else does.
    failed_on_warnings = completed.status and {row["severity"] for row in rows} <= {"info", "minor"}
    is_strict = failed_on_warnings or "--error-on-warning" in plan.args
    for row in rows:
        path = tree.relative(row["location"]["path"], plan.folder)
        if path not in project_files or invocations.is_left_out(path, context, "ty"):
            continue
        if row["severity"] != "info":
            is_advice = row["severity"] == "minor" and not is_strict
            yield Finding(
                "ty",
                row["check_name"],
                path,
                span_of(row),
                row["description"].removeprefix(f"{row['check_name']}: "),
                severity=Severity.ADVISE if is_advice else Severity.BLOCK,
            )


def run(view: environments.View, context: RunContext, *args: str) -> Completed:
    """Run the view's `ty check`, which then prints a list of rows as JSON."""
    # ty would put PYTHONPATH before the project's code, and may have uv download dependencies.
    plan = replace(view.plan, env=(*view.plan.env, ("PYTHONPATH", ""), ("UV_OFFLINE", "1")))
    own = ("--output-format=gitlab", f"--python={_stub_environment(view)}")
    return context.run(plan, *own, *args).expect({0, 1})


def span_of(row: dict[str, Any]) -> Span:
    start, end = (row["location"]["positions"][edge] for edge in ("begin", "end"))
    return Span(start["line"], start["column"], end["line"], end["column"])


def _stub_environment(view: environments.View) -> Path:
    """Build an environment that points into this tree, since ty reads `.pth` files itself."""
    prefix = view.cache / "environment"
    packages = dirs.private(prefix / f"lib/python{view.version}/site-packages")
    entries = dict.fromkeys([*view.search_path, *view.roots])
    (packages / "oracles.pth").write_bytes(b"\n".join(map(os.fsencode, entries)))
    return prefix


ORACLE = TreeOracle(
    name="ty",
    plan=_plan,
    inspect=_inspect,
    sources=languages.PYTHON,
    is_certain=lambda finding: finding.rule in _CERTAIN_BUGS,
)
