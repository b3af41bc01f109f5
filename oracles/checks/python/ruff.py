"""Lints and formats Python files and notebooks with ruff."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from oracles.checks import argv, invocations, tool_search
from oracles.checks.base import Formatter, TextOracle
from oracles.checks.context import RunContext
from oracles.checks.invocations import Invocation, Options
from oracles.checks.python import formatter_choice, ruff_config
from oracles.checks.python.python_config import ruff_configs
from oracles.checks.tools import REINSTALL, Plan
from oracles.checks.workspace import Workspace
from oracles.core import languages, notebook
from oracles.core.change import Source
from oracles.core.finding import Basis, Finding, Habit, Tempo
from oracles.core.span import Span
from oracles.state.cache import digest
from oracles.system import executables

_SUFFIXES = languages.PYTHON + languages.NOTEBOOK
_SYNTAX = "invalid-syntax"

_CERTAIN_BUGS = ("F821", "F822", "F823", "F701", "F702", "F706", "F707")
"""Undefined names, and code that Python will not compile."""

_ISOLATED = "--isolated"
_ALWAYS = ("--no-cache", "--force-exclude")
_ONCE = ("--line-length", "--target-version", "--config")
"""ruff refuses these twice, so the configured `args` replace those of the project's command."""
_OLDEST_TARGET, _NEWEST_TARGET = 7, 14
_NEWEST_TARGET_OF_ANY_RUFF = 11

_FORMAT_OPTIONS = Options(
    flags="--preview --no-preview --isolated",
    valued="--line-length --target-version --exclude --extend-exclude --extension",
    paths="--config",
)
_LINT_OPTIONS = replace(
    _FORMAT_OPTIONS,
    valued=f"{_FORMAT_OPTIONS.valued} --select --extend-select --ignore --extend-ignore "
    "--per-file-ignores --extend-per-file-ignores",
)

_WORK_IN_PROGRESS = re.compile(
    r"F401|F841|F842|B007|RUF059|RUF100|ARG\d+|PYI0(18|46|47|49)"  # not used yet
    r"|I00\d|TCH?00[1-3]|RUF022"  # import order, and imports that only types need so far
    r"|INP001"  # the package's `__init__.py` is still to come
)

_TOO_NEW = re.compile(r"on Python 3\.\d+|before Python 3\.\d+|Consider specifying")
"""Valid in a later Python than ruff's target, which without a config is only ruff's guess."""

_RUN_MAGIC = re.compile(r'(^\s*"|\[\s*"|"source":\s*"|\\n|^# MAGIC) *%run\b', re.MULTILINE)
"""At the start of a line of a cell, in a notebook's JSON or in Databricks' form."""


def _plan(path: str, workspace: Workspace, args: Sequence[str], inputs: Sequence[Path]) -> Plan:
    tool = workspace.locate_tool("ruff", path, hint=REINSTALL)
    configs = (*_configs(path, args, workspace), *inputs)
    # Whichever config applies, the nearest pyproject.toml may set the target version.
    if pyproject := workspace.nearest(path, "pyproject.toml"):
        configs += (pyproject,)
    args = (*args, *_ALWAYS)
    return Plan(tool.program, args, configs=tuple(dict.fromkeys(configs)), mismatch=tool.mismatch)


def _configs(path: str, args: Sequence[str], workspace: Workspace) -> list[Path]:
    if _ISOLATED in args:
        return []
    # The option may also hold a line of TOML.
    named = (workspace.root / value for value in argv.values(args, "--config"))
    return ruff_configs(path, workspace, next(filter(os.path.isfile, named), None))


def _plan_lint(path: str, workspace: Workspace) -> Plan | None:
    if not path.endswith(_SUFFIXES) or invocations.is_left_out(path, workspace, "ruff", "check"):
        return None
    calls = _lint_calls(path, workspace)
    settings = workspace.settings.of("ruff")
    args = _project_args(calls, workspace)
    configs = _configs(path, args, workspace)
    exempt = _exemptions(path, workspace)
    rules = ",".join(rule for rule in _CERTAIN_BUGS if not exempt.ignores(rule))
    inputs = (*(call.source for call in calls), *exempt.configs)
    plan = _plan(path, workspace, ("check", *args), inputs)
    is_used = (configs or calls or settings.opted_in) and settings.covers(path)
    is_used = is_used and (bool(calls) or ruff_config.is_included(path, configs, workspace))
    if is_used and not plan.mismatch:
        return replace(plan, args=(*plan.args, f"--extend-select={rules}")) if rules else plan
    if exempt.is_excluded:
        return None
    # Another version may refuse the project's config, or read more rules into it.
    # E902 is a file that cannot be read: it keeps the list from being empty.
    configured = () if is_used or not settings.covers(path) else settings.args
    own = ("check", _ISOLATED, f"--select={rules or 'E902'}", *_ALWAYS, *configured)
    plan = replace(plan, args=own, mismatch=plan.mismatch if is_used else "")
    if argv.values(own, "--target-version"):
        return plan
    return _targeting(plan, ruff_config.target_version(path, configs, args, workspace))


def _lint_calls(path: str, workspace: Workspace) -> list[Invocation]:
    calls = invocations.in_hooks(path, workspace, "ruff", "check")
    return invocations.covering(calls, path, workspace)


def _project_args(calls: Sequence[Invocation], workspace: Workspace) -> tuple[str, ...]:
    """Combine entries, such as one that sorts imports and one that applies the config."""
    by_breadth = sorted(calls, key=lambda call: bool(argv.values(call.words, "--select")))
    args = by_breadth[0].args(_LINT_OPTIONS) if calls else ()
    for call in by_breadth[1:]:
        selected = argv.values(call.words, "--select --extend-select")
        args += tuple(f"--extend-select={rules}" for rules in selected)
    configured = workspace.settings.of("ruff").args
    return (*argv.unless_given(args, configured, *_ONCE), *configured)


def _exemptions(path: str, workspace: Workspace) -> ruff_config.Exemptions:
    def read() -> ruff_config.Exemptions:
        args = _project_args(_lint_calls(path, workspace), workspace)
        own = ruff_config.of_ruff(path, _configs(path, args, workspace), args, workspace)
        return own + ruff_config.of_flake8(path, workspace)

    return workspace.files.memo(("ruff exemptions", path), read)


def _targeting(plan: Plan, minor: int | None) -> Plan:
    if minor is None:
        return plan
    if minor > _NEWEST_TARGET_OF_ANY_RUFF:
        plan = replace(plan, program=executables.bundled("ruff") or plan.program)
    target = min(max(minor, _OLDEST_TARGET), _NEWEST_TARGET)
    return replace(plan, args=(*plan.args, f"--target-version=py3{target}"))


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
        names = _exemptions(source.path, context).names if rows[source] else ()
        declared = {f"Undefined name `{name}`" for name in names}
        kept = [row for row in rows[source] if row["message"].split(". ")[0] not in declared]
        yield from _findings(source, kept, plan)


def _check(plan: Plan, context: RunContext, *args: str, stdin: str = "") -> list[dict[str, Any]]:
    # These come last, to override a config or `args` that would make ruff write files.
    forced = ("--no-fix", "--no-fix-only", f"{_format_option(plan)}=json")
    completed = context.run(plan, *forced, *args, stdin=stdin).expect({0, 1})
    if not (completed.status or completed.output_text):
        return []  # Before 0.9, ruff printed nothing at all for an excluded file.
    return list(json.loads(completed.output_text))


def _format_option(plan: Plan) -> str:
    """Name the option that selects the report's format, which ruff 0.1 renamed."""
    version = plan.program and tool_search.installed_version(plan.program)
    return "--format" if version and version.startswith("0.0.") else "--output-format"


def _findings(source: Source, rows: list[dict[str, Any]], plan: Plan) -> Iterator[Finding]:
    cells = notebook.Notebook(source) if rows and source.suffix == notebook.SUFFIX else None
    basis = Basis.PROOF if _ISOLATED in plan.args else Basis.PROJECT
    has_target = bool(argv.values(plan.args, "--target-version"))
    for row in rows:
        too_new = bool(_TOO_NEW.search(row["message"]))
        rule = _SYNTAX if row["code"] in (None, "E999") else row["code"]
        is_doubtful = too_new and _ISOLATED in plan.args
        if is_doubtful and not (rule == _SYNTAX and has_target):
            continue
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
            # The file may be meant for a later Python than the rest of the project.
            basis=Basis.GUESS if is_doubtful else basis,
        )
        finding = cells.from_cell(row["cell"], finding) if cells else finding
        yield replace(finding, habit=_habit(finding.span, source)) if rule == "F821" else finding


def _habit(name: Span, source: Source) -> Habit:
    """Describe how an undefined name may still exist at run time."""
    above = Span(1, 1, name.line, name.column)
    if "%run" in source.text and _RUN_MAGIC.search(above.excerpt(source.lines)):
        return Habit("%run", "it may come from `%run`", needed=0)
    # Hashed, since what ruff takes for a name may be a token.
    return Habit(digest(name.excerpt(source.lines)), "the file already relies on it", needed=1)


def _plan_format(path: str, workspace: Workspace) -> Plan | None:
    choice = formatter_choice.choose(path, workspace) if path.endswith(_SUFFIXES) else None
    if choice is None or choice.tool != "ruff":
        return None
    is_named = choice.call and choice.call.hook
    if not (is_named or ruff_config.is_included(path, ruff_configs(path, workspace), workspace)):
        return None
    if choice.call is None:
        return _plan(path, workspace, ("format",), ())
    configured = workspace.settings.of("ruff-format").args
    args = argv.unless_given(choice.call.args(_FORMAT_OPTIONS), configured, *_ONCE)
    return _plan(path, workspace, ("format", *args), choice.call.inputs(_FORMAT_OPTIONS))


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


LINTER = TextOracle(
    name="ruff",
    plan=_plan_lint,
    inspect=_inspect,
    applies_settings=True,
    is_certain=lambda finding: finding.rule in (*_CERTAIN_BUGS, _SYNTAX),
)
FORMATTER = Formatter(
    name="ruff-format",
    plan=_plan_format,
    format=_format,
    command="ruff format",
    check_args=("--diff",),
    is_quick=True,
)
