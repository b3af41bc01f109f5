"""What biome, oxlint and eslint have in common: how a rule's report becomes a finding."""

import re

from oracles.core.change import Source
from oracles.core.finding import Finding, Severity, Tempo
from oracles.core.span import Place

SYNTAX = "invalid-syntax"
UNUSED_DIRECTIVE = "unused-directive"

_HALF_FINISHED = re.compile(
    r"(.*/)?("
    r"no-unused-(vars|imports|private-class-members)"
    r"|noUnused(Imports|Variables|FunctionParameters|PrivateClassMembers)"
    r"|sort-(named-)?(imports|exports)|organizeImports"
    r"|consistent-type-imports|useImportType"  # imports that only types need so far
    r")"
    r"|import(-x)?/(order|first|newline-after-import)|simple-import-sort/.*"
    rf"|suppressions/unused|{UNUSED_DIRECTIVE}"
)


def finding(
    oracle: str,
    rule: str,
    source: Source,
    place: Place,
    message: str,
    *,
    is_error: bool,
    remedy: str = "",
) -> Finding:
    return Finding(
        oracle,
        rule,
        source.path,
        place,
        message,
        remedy,
        severity=Severity.BLOCK if is_error else Severity.ADVISE,
        due=Tempo.STOP if _HALF_FINISHED.fullmatch(rule) else Tempo.EDIT,
        blinding=rule == SYNTAX,
    )
