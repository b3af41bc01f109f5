"""Turns a language server's diagnostics into findings."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from oracles.checks import invocations
from oracles.checks.base import Problem, Sample, TextOracle
from oracles.checks.context import RunContext
from oracles.checks.lsp import dialects, select_server
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core.change import Source
from oracles.core.errors import OraclesError, OutOfTimeError, UnavailableError
from oracles.core.finding import Basis, Finding, Severity, Status, Tempo
from oracles.lsp import diagnostics, pool
from oracles.lsp.diagnostics import Diagnostic
from oracles.lsp.server_errors import RefusalError
from oracles.lsp.servers import Launch

if TYPE_CHECKING:
    from oracles.lsp.lsp_client import Server

NAME = "lsp"

_COMPONENT = re.compile(r"""(?i)module '[^']*\.(vue|svelte|astro)"?'""")
"""TypeScript's server cannot read components, so their imports are left to other checkers."""

_FIRST_TYPE_ERROR = 2000
_MODULE = re.compile(r"""[`'"]([^`'"]+)[`'"]""")


def diagnose(
    sources: Sequence[Source], launch: Launch, context: RunContext
) -> Iterator[Finding | Problem]:
    """Yield the server's findings. Raise if it is loading, degraded or late."""
    spec, slot = launch.kind, pool.slot(launch)
    texts = {context.root / source.path: source.text for source in sources}
    overlay = {}
    for path, staged in context.overlay.items():
        if staged and spec.language(path):
            overlay[context.root / path] = staged.text
    with slot.query(launch, overlay | texts, context.deadline) as server:
        try:
            found = [_diagnostics(file, server, context) for file in texts]
        except RefusalError as refusal:
            if "no package metadata" in str(refusal):
                hint = "a build tag leaves it out, or its module does not load; try `go vet`"
                raise UnavailableError(f"{spec.name} cannot check a file: {hint}") from refusal
            if not slot.degraded_reason:
                raise OraclesError(f"{spec.name} refused to answer: {refusal}") from refusal
        if slot.degraded_reason:
            raise UnavailableError(f"{spec.name} is degraded ({slot.degraded_reason}); {spec.hint}")

    for source, reported in zip(sources, found, strict=True):
        for diagnostic in reported:
            is_unresolved = diagnostic.code in spec.unresolved
            if is_unresolved and _is_uninstalled(diagnostic, source, launch, context):
                effect = f"{spec.name} cannot check third-party imports"
                hint = "install the project's dependencies"
                yield Problem(f"no environment is installed, so {effect}; {hint}", Status.SKIPPED)
            elif diagnostic.code not in spec.ignored and diagnostic.severity <= diagnostics.WARNING:
                yield _finding(diagnostic, source, launch)


def confirm_checked(source: Source, launch: Launch, context: RunContext) -> None:
    """Raise if the server does not check this file, since "no errors" would then mean nothing."""
    spec, path = launch.kind, context.root / source.path
    texts = {path: spec.canary or source.text}
    with pool.slot(launch).query(launch, texts, context.deadline) as server:
        found = diagnostics.of(path, server, context.deadline)
    missed_canary = spec.canary and not found
    if missed_canary or any(diagnostic.code in spec.unchecked for diagnostic in found):
        cause = "its config excludes it, or nothing makes it part of the project"
        raise UnavailableError(f"{spec.name} does not check {source.path}: {cause}")


def _diagnostics(path: Path, server: "Server", context: RunContext) -> list[Diagnostic]:
    found = diagnostics.of(path, server, context.deadline)
    is_typescript = server.launch.kind.compiler == "tsc"
    if found and is_typescript and not diagnostics.has_tsconfig(path, server, context.deadline):
        # The file gets default settings that the project never chose, so keep only syntax errors.
        return [row for row in found if row.code.isdecimal() and int(row.code) < _FIRST_TYPE_ERROR]
    return [row for row in found if not (is_typescript and _COMPONENT.search(row.message))]


def _finding(diagnostic: Diagnostic, source: Source, launch: Launch) -> Finding:
    is_error = diagnostic.severity == diagnostics.ERROR
    unfinished = diagnostic.is_unused_code or diagnostic.code in launch.kind.half_finished
    return Finding(
        NAME,
        diagnostic.code or launch.kind.name,
        source.path,
        diagnostic.span,
        # ty adds several lines of background.
        " ".join(diagnostic.message.split("\ninfo:")[0].split()),
        severity=Severity.BLOCK if is_error else Severity.ADVISE,
        min_tempo=Tempo.EDIT if is_error and not unfinished else Tempo.STOP,
        # Such a server is on without the project's say, and may not know the file's dialect.
        basis=Basis.GUESS if launch.kind.self_contained else Basis.PROJECT,
    )


def _is_uninstalled(
    diagnostic: Diagnostic, source: Source, launch: Launch, workspace: Workspace
) -> bool:
    """Check whether an import fails only because the project's dependencies are not installed."""
    message, parents = diagnostic.message, workspace.parents(source.path)
    match = _MODULE.search(message)
    name = match[1] if match else ""
    if name.startswith("."):
        return False
    if launch.python:
        top = name.split(".")[0]
        for folder in (launch.root, launch.root / "src", *parents):
            if os.path.exists(folder / top) or os.path.exists(folder / f"{top}.py"):
                return False
        return launch.env.get("VIRTUAL_ENV") != str(launch.python.parent.parent)
    if source.suffix == ".go":
        return "no required module" not in message and "not in std" not in message
    return not any(os.path.isdir(folder / "node_modules") for folder in parents)


def _plan(path: str, context: RunContext) -> Plan | None:
    launch = select_server.for_edits(path, context)
    if launch is None:
        return None
    checker = launch.kind.compiler if launch.python else None
    if checker and invocations.is_left_out(path, context, checker):
        return None
    mismatch = select_server.compiler_mismatch(launch.kind, path, context) if checker else ""
    return Plan(Path(launch.command[0]), launch.command[1:], folder=launch.root, mismatch=mismatch)


def _inspect(
    sources: Sequence[Source], plan: Plan, context: RunContext
) -> Iterator[Finding | Problem]:
    launch = select_server.for_edits(sources[0].path, context)
    assert launch
    if context.is_short_of_time and not pool.is_warm():
        raise OutOfTimeError("language servers live in the daemon")
    sources = list(filter(None, map(dialects.as_standard, sources)))
    if not sources:
        return
    env = {**launch.env, **dict(plan.env)}
    launch = replace(launch, command=(launch.command[0], *plan.args), env=env)
    for result in diagnose(sources, launch, context):
        if isinstance(result, Problem) or result.rule not in launch.kind.said_elsewhere:
            yield result


ORACLE = TextOracle(
    name=NAME,
    plan=_plan,
    inspect=_inspect,
    reads_others=True,
    is_certain=select_server.is_certain,
    is_superseded=select_server.is_compiled,
    # `oracles doctor` checks servers in a section of their own.
    sample=Sample(starts_program=False),
    warm=pool.stay_resident,
)
