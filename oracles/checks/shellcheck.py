"""Lints shell scripts with ShellCheck.

Copy this file to add a linter: `_plan` says when and how it runs, `_inspect` runs it, and
`_finding` translates one diagnostic. Then list `ORACLE` in `registry.py`.
"""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any

from oracles.checks import invocations, temp_files
from oracles.checks.base import TextOracle
from oracles.checks.context import RunContext
from oracles.checks.invocations import Options
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import languages
from oracles.core.change import Source
from oracles.core.errors import OraclesError, UnavailableError
from oracles.core.finding import Basis, Finding, Severity, Tempo
from oracles.core.span import Span

_NAME = "shellcheck"
_OPTIONS = Options(
    flags="--norc",
    valued="-e --exclude -i --include -o --enable -s --shell -S --severity -P --source-path",
    paths="--rcfile",
)
CONFIGS = (".shellcheckrc", "shellcheckrc")
_INSTALL_HINT = "install it with the system's packages"
_SHEBANG = re.compile(r"#![^\n]*?[/ ](sh|bash|dash|ksh|bats)(\s|$)")

_DEFAULT_ARGS = ("--norc", "--severity=warning", "--exclude=SC2148")
"""Without a config: skip style advice, and allow a file of functions to have no shebang."""

_UNKNOWN_SHELL = 1071
_BROKEN_CONFIG = 1134
_PARSE_ERRORS = frozenset({1070, 1072, 1073, 1088, 1089})
_CERTAIN_BUGS = frozenset(
    {1020, 1035, 1068, 2281, 2283, 2290}  # a space or a `$` that makes it another command
    | {1084, 1104, 1113}  # a mistyped shebang
    | {2077, 2078, 2107, 2108, 2109, 2110}  # a test that cannot work
    | {2104, 2105, 2168}  # `break` outside a loop, `local` outside a function
)
_WORK_IN_PROGRESS = frozenset({2034, 2317, 2329})
"""Unused variables and functions. The next edit may use them, so they wait for the turn's end."""


def _plan(path: str, workspace: Workspace) -> Plan | None:
    if not _may_be_a_script(path, workspace) or invocations.is_left_out(path, workspace, _NAME):
        return None
    config = workspace.nearest(path, *CONFIGS)
    call = invocations.first_hook(path, workspace, _NAME)
    configs = (*filter(None, [config]), *(call.inputs(_OPTIONS) if call else ()))
    is_used = configs or invocations.is_adopted(_NAME, path, workspace)
    try:
        tool = workspace.locate_tool(_NAME, path, hint=_INSTALL_HINT)
    except UnavailableError:
        if is_used:  # Only a project that uses ShellCheck expects it to be installed.
            raise
        return None
    args = call.args(_OPTIONS) if call else ()
    return Plan(
        tool.program,
        # Without this flag, it follows `source` only into files in the same batch.
        ("--external-sources", *(args if is_used else _DEFAULT_ARGS)),
        # The C locale would garble file names.
        env=(("SHELLCHECK_OPTS", ""), ("LC_ALL", "C.UTF-8")),
        configs=configs,
        mismatch=tool.mismatch if is_used else "",
    )


def _may_be_a_script(path: str, workspace: Workspace) -> bool:
    if suffix := PurePosixPath(path).suffix:
        return suffix in languages.SHELL
    # If the file is not on disk, `_inspect` looks for the shebang in its text.
    file = workspace.root / path
    return not os.path.exists(file) or bool(_SHEBANG.match(workspace.files.text(file)))


def _inspect(sources: Sequence[Source], plan: Plan, context: RunContext) -> Iterator[Finding]:
    scripts = [source for source in sources if source.suffix or _SHEBANG.match(source.text)]
    if not scripts:
        return
    # Not stdin: ShellCheck needs the file's name to pick the dialect and to find sourced files.
    with temp_files.readable(scripts, plan, context) as files:
        completed = context.run(files.plan, "--format=json1", *files.names).expect({0, 1})
    rows = json.loads(completed.output_text)["comments"]
    if completed.status and not rows:
        raise completed.failure()
    for row in rows:
        if row["code"] == _BROKEN_CONFIG:
            config = plan.configs[0] if plan.configs else "your shellcheckrc"
            raise OraclesError(f"shellcheck cannot read {config}; fix it")
        source = files.source(row["file"])
        if source and row["code"] != _UNKNOWN_SHELL:
            # Under pre-commit, a note of any level fails the hook.
            call = invocations.first_hook(source.path, context, _NAME)
            is_strict = call is not None or invocations.is_adopted(_NAME, source.path, context)
            yield _finding(source, row, is_configured=bool(plan.configs), is_strict=is_strict)


def _finding(
    source: Source, row: dict[str, Any], *, is_configured: bool, is_strict: bool
) -> Finding:
    code = row["code"]
    blocks = row["level"] == "error" and (is_configured or code in _PARSE_ERRORS | _CERTAIN_BUGS)
    unconfigured = Basis.PROOF if blocks else Basis.GUESS
    return Finding(
        _NAME,
        f"SC{code}",
        source.path,
        Span(row["line"], row["column"], row["endLine"], row["endColumn"]),
        row["message"],
        severity=Severity.BLOCK if blocks or is_strict else Severity.ADVISE,
        min_tempo=Tempo.STOP if code in _WORK_IN_PROGRESS else Tempo.EDIT,
        is_parse_error=code in _PARSE_ERRORS,
        basis=Basis.PROJECT if is_configured or is_strict else unconfigured,
    )


ORACLE = TextOracle(
    name=_NAME,
    plan=_plan,
    inspect=_inspect,
    is_certain=lambda finding: int(finding.rule.removeprefix("SC")) in _CERTAIN_BUGS,
)
