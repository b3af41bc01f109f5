"""Lints and formats Python files and notebooks with ruff."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from oracles.checks.base import Formatter, TextOracle
from oracles.checks.context import RunContext
from oracles.checks.python.python_config import black_config, ruff_configs
from oracles.checks.tools import REINSTALL, Plan
from oracles.checks.workspace import Workspace
from oracles.core import languages, notebook
from oracles.core.change import Source
from oracles.core.finding import Basis, Finding, Tempo
from oracles.core.span import Span

_SUFFIXES = languages.PYTHON + languages.NOTEBOOK
_SYNTAX = "invalid-syntax"

_CERTAIN_BUGS = ("--isolated", "--select=F821,F822,F823,F701,F702,F706,F707")
"""For a project without a ruff config: undefined names, and code that Python will not compile."""

_WORK_IN_PROGRESS = re.compile(
    r"F401|F841|F842|B007|RUF059|RUF100|ARG\d+|PYI0(18|46|47|49)"  # not used yet
    r"|I00\d|TCH?00[1-3]|RUF022"  # import order, and imports that only types need so far
    r"|INP001"  # the package's `__init__.py` is still to come
)

_TOO_NEW = re.compile(r"on Python 3\.\d+|before Python 3\.\d+|Consider specifying")
"""Valid in a later Python than ruff's target, which without a config is only ruff's guess."""


def _plan(path: str, workspace: Workspace, *args: str) -> Plan:
    program = workspace.find_tool("ruff", path, hint=REINSTALL)
    configs = tuple(ruff_configs(path, workspace))
    # Whichever config applies, the nearest pyproject.toml may set the target version.
    if pyproject := workspace.nearest(path, "pyproject.toml"):
        configs += (pyproject,)
    return Plan(program, (*args, "--no-cache", "--force-exclude"), configs=configs)


def _plan_lint(path: str, workspace: Workspace) -> Plan | None:
    if not path.endswith(_SUFFIXES):
        return None
    rules = () if ruff_configs(path, workspace) else _CERTAIN_BUGS
    return _plan(path, workspace, "check", *rules)


def _inspect(sources: Sequence[Source], plan: Plan, context: RunContext) -> Iterator[Finding]:
    # One process for many files is far quicker, but only stdin can take a text that is not on disk.
    on_disk = {
        str(context.root / source.path): source
        for source in sources
        if len(sources) > 1 and context.matches_disk(source)
    }
    rows: dict[Source, list[dict[str, Any]]] = {source: [] for source in on_disk.values()}
    if on_disk:
        for row in _check(plan, context, "--", *on_disk):
            rows[on_disk[row["filename"]]].append(row)
    for source in sources:
        if source not in rows:
            name = f"--stdin-filename={source.path}"
            rows[source] = _check(plan, context, name, "-", stdin=source.text)
        yield from _findings(source, rows[source], plan)


def _check(plan: Plan, context: RunContext, *args: str, stdin: str = "") -> list[dict[str, Any]]:
    # These come last, to override a config or `args` that would make ruff write files.
    forced = ("--no-fix", "--no-fix-only", "--output-format=json")
    completed = context.run(plan, *forced, *args, stdin=stdin).expect({0, 1})
    if not (completed.status or completed.output_text):
        return []  # Before 0.9, ruff printed nothing at all for an excluded file.
    return list(json.loads(completed.output_text))


def _findings(source: Source, rows: list[dict[str, Any]], plan: Plan) -> Iterator[Finding]:
    cells = notebook.Notebook(source) if rows and source.suffix == notebook.SUFFIX else None
    for row in rows:
        too_new = bool(_TOO_NEW.search(row["message"]))
        if too_new and "--isolated" in plan.args:
            continue
        rule = _SYNTAX if row["code"] in (None, "E999") else row["code"]
        start, end = row["location"], row["end_location"]
        finding = Finding(
            "ruff",
            rule,
            source.path,
            Span(start["row"], start["column"], end["row"], end["column"]),
            row["message"],
            remedy=(row["fix"] or {}).get("message") or "",
            min_tempo=Tempo.STOP if _WORK_IN_PROGRESS.fullmatch(rule) else Tempo.EDIT,
            is_parse_error=rule == _SYNTAX and not too_new,
            basis=Basis.PROOF if "--isolated" in plan.args else Basis.PROJECT,
        )
        yield cells.from_cell(row["cell"], finding) if cells else finding


def _plan_format(path: str, workspace: Workspace) -> Plan | None:
    if not path.endswith(_SUFFIXES) or not ruff_configs(path, workspace):
        return None
    return None if black_config(path, workspace) else _plan(path, workspace, "format")


def _format(source: Source, plan: Plan, context: RunContext) -> str | None:
    is_notebook = source.suffix == notebook.SUFFIX
    if is_notebook and not notebook.Notebook(source).script:
        return None
    completed = context.run(plan, f"--stdin-filename={source.path}", "-", stdin=source.text)
    if completed.status and f"Failed to parse {source.path}" in completed.error_text:
        return None
    formatted = Source(source.path, completed.expect().output_text)
    # Ruff also sorts a notebook's JSON keys, which alone is no reason to rewrite it.
    if is_notebook and notebook.Notebook(formatted).script == notebook.Notebook(source).script:
        return source.text
    return formatted.text


LINTER = TextOracle(name="ruff", plan=_plan_lint, inspect=_inspect)
FORMATTER = Formatter(
    name="ruff-format",
    plan=_plan_format,
    format=_format,
    command="ruff format",
    check_args=("--diff",),
)
