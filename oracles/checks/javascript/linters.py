"""What biome, oxlint and ESLint share: building findings, and giving them files to read."""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from oracles.checks import temp_files
from oracles.checks.context import RunContext
from oracles.checks.javascript import js_config
from oracles.checks.tools import Plan
from oracles.core.change import Source
from oracles.core.finding import Finding, Severity, Tempo
from oracles.core.span import Span

SYNTAX = "invalid-syntax"
UNUSED_DIRECTIVE = "unused-directive"

_WORK_IN_PROGRESS = re.compile(
    r"(.*/)?("
    r"no-unused-(vars|imports|private-class-members)"
    r"|noUnused(Imports|Variables|FunctionParameters|PrivateClassMembers)"
    r"|sort-(named-)?(imports|exports)|organizeImports"
    r"|consistent-type-imports|useImportType"  # imports that only types need so far
    r")"
    r"|import(-x)?/(order|first|newline-after-import)|simple-import-sort/.*"
    rf"|suppressions/unused|{UNUSED_DIRECTIVE}"
)
_CERTAIN_BUGS = re.compile(
    r"no-(undef|const-assign|import-assign|this-before-super)"
    r"|lint/correctness/no(UndeclaredVariables|ConstAssign)"
)
_ACROSS_FILES = re.compile(
    r"no-cycle|noImportCycles|no(Unresolved|Private|Deprecated)Imports|no(Floating|Misused)Promises"
    r"|useExhaustiveSwitchCases|noUnnecessaryConditions|useAwaitThenable"
    r'|"(project|types|restriction)"\s*:\s*"(all|recommended|warn|error|deny)"'
)
"""The rules, and the groups of rules, that need the graph of imports."""


def finding(
    oracle: str, rule: str, source: Source, span: Span, message: str, *, is_error: bool
) -> Finding:
    return Finding(
        oracle,
        rule,
        source.path,
        span,
        message,
        severity=Severity.BLOCK if is_error else Severity.ADVISE,
        min_tempo=Tempo.STOP if _WORK_IN_PROGRESS.fullmatch(rule) else Tempo.EDIT,
        is_parse_error=rule == SYNTAX,
    )


def is_certain(finding: Finding) -> bool:
    return bool(_CERTAIN_BUGS.fullmatch(finding.rule))


def fails_on_warnings(plan: Plan) -> bool:
    return not {"--max-warnings=0", "--deny-warnings", "--error-on-warnings"}.isdisjoint(plan.args)


def readable_with_imports(
    sources: Sequence[Source], plan: Plan, context: RunContext
) -> AbstractContextManager[temp_files.Shown]:
    """Put `sources` on disk, with a copy of all the code if a rule follows imports.

    Otherwise an import through a link leaves the scratch folder, and an old cycle looks new.
    """
    if any(_ACROSS_FILES.search(context.files.text(config)) for config in plan.configs):
        return temp_files.readable(sources, plan, context, lambda: _code_files(plan, context))
    return temp_files.readable(sources, plan, context)


def _code_files(plan: Plan, context: RunContext) -> list[Path]:
    git = context.git
    paths = git.list_files() if git else []
    files = (context.root / path for path in paths if path.endswith((*js_config.CODE, ".json")))
    return [file for file in files if file.is_relative_to(plan.folder or context.root)]
