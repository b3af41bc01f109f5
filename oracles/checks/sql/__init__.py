"""Checks SQL files and query calls with the parser of the project's database."""

from collections.abc import Iterator, Sequence

from oracles.checks.base import Problem, TextOracle
from oracles.checks.context import RunContext
from oracles.checks.sql import dialects, parsers, query_calls, statements
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core.change import Source
from oracles.core.finding import Basis, Finding, Status
from oracles.core.span import Span

_SUFFIX = ".sql"
_LARGEST = 1_000_000


def _plan(path: str, workspace: Workspace) -> Plan | None:
    return Plan() if path.endswith((_SUFFIX, *query_calls.GRAMMARS)) else None


def _inspect(
    sources: Sequence[Source], plan: Plan, context: RunContext
) -> Iterator[Finding | Problem]:
    for source in sources:
        is_file = source.suffix == _SUFFIX
        if not (is_file or query_calls.may_have_one(source)):
            continue
        if not (candidates := dialects.of(source, context)):
            continue
        if len(source.text) > _LARGEST:
            yield Problem(f"{source.path} is too large to parse", Status.SKIPPED)
            continue
        for line, text in [(1, source.text)] if is_file else query_calls.literals(source):
            error = statements.error_in(text, candidates)
            if error and not is_file and dialects.may_use_built_in_sqlite(source, context):
                error = error if statements.error_in(text, [parsers.SQLITE]) else None
            if error:
                # The dialect is inferred, and so is what a call does with its argument.
                is_certain = is_file and statements.error_in(text, list(parsers.PARSERS))
                yield Finding(
                    "sql",
                    "invalid-sql",
                    source.path,
                    Span.at(line + error.line - 1),
                    f"Invalid SQL for {' and '.join(candidates)}: {error.message}",
                    basis=Basis.PROOF if is_certain else Basis.GUESS,
                )


ORACLE = TextOracle(name="sql", plan=_plan, inspect=_inspect, config_keys={})
