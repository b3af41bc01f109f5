"""Checks the syntax of code, JSON, YAML and TOML, and finds NUL bytes and elided code."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from oracles.checks.base import Problem, TextOracle
from oracles.checks.context import RunContext
from oracles.checks.syntax import data_files, elided, grammars, templates
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import languages
from oracles.core.change import Change, Source
from oracles.core.finding import Basis, Finding, Status
from oracles.core.span import Span
from oracles.system import files

_LARGEST_CODE = 1_000_000
"""A grammar cannot be interrupted, and takes about a second for this many characters."""


def _plan(path: str, workspace: Workspace) -> Plan | None:
    suffix = PurePosixPath(path).suffix.lower()
    has_parser = suffix in data_files.PARSERS or suffix in grammars.LANGUAGES
    return Plan() if has_parser or languages.is_source(path) else None


def _nul_bytes(source: Source) -> Iterator[Finding]:
    # An installer script may end in an archive.
    if "\0" not in source.text or files.is_binary(source.text, source.path):
        return
    message = "NUL byte in a source file, which makes git and grep treat it as binary"
    remedy = "Remove it, or write it as an escape such as `\\0`."
    for number, line in enumerate(source.lines, start=1):
        if column := line.find("\0") + 1:
            span = Span(number, column, number, column + 1)
            yield Finding(
                "syntax", "nul-byte", source.path, span, message, remedy, basis=Basis.GUESS
            )


def _code(source: Source) -> Iterator[Finding | Problem]:
    if len(source.text) > _LARGEST_CODE:
        yield Problem(f"{source.path} is too large to parse", Status.SKIPPED)
    elif "\0" not in source.text and not templates.is_in_folder(source):
        yield from grammars.check(source)


def _inspect(
    sources: Sequence[Source], plan: Plan, context: RunContext
) -> Iterator[Finding | Problem]:
    for source in sources:
        yield from _nul_bytes(source)
        yield from elided.check(source)
        if source.suffix in grammars.LANGUAGES:
            yield from _code(source)
        if source.suffix in data_files.PARSERS:
            yield from data_files.check(source, context)


_CONFIRMATIONS = {grammars.RULE: grammars.confirm, elided.RULE: elided.confirm}


def _confirm(finding: Finding, change: Change) -> Finding | None:
    confirm = _CONFIRMATIONS.get(finding.rule)
    return confirm(finding, change) if confirm else finding


ORACLE = TextOracle(
    name="syntax",
    plan=_plan,
    inspect=_inspect,
    confirm=_confirm,
    basis=Basis.PROOF,
    config_keys={},
)
