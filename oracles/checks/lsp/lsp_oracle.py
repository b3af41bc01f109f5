"""A language server's diagnostics, as findings."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from oracles.checks.base import Problem, Sample, TextOracle
from oracles.checks.context import RunContext
from oracles.checks.lsp import select_server
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import jsonc
from oracles.core.change import Source
from oracles.core.errors import OraclesError, OutOfTimeError, UnavailableError
from oracles.core.finding import Finding, Severity, Status, Tempo
from oracles.lsp import diagnostics, pool
from oracles.lsp.diagnostics import Diagnostic
from oracles.lsp.server_errors import RefusalError
from oracles.lsp.servers import Launch

_STRING = re.compile(rf"{jsonc.STRING}|'[^'\n]*'")
_TAG = r"\{\{|\{%|<%|<\?"
_SIGNS = {
    ".css": re.compile(rf"{_TAG}|\$\w|\$\("),  # PostCSS has variables.
    ".scss": re.compile(_TAG),
    ".less": re.compile(_TAG),
    ".json": re.compile(_TAG),
}
_PAGE = re.compile(rf"{_TAG}|\$\{{")
_IMPORT_MODIFIERS = re.compile(
    r"""(?<=["'] )(?:(?:source|prefix|theme)\([^()\n]*\) ?|important ?)+(?=;)"""
)
"""Tailwind's, as in `@import "tailwindcss" source(none);`."""
if TYPE_CHECKING:
    from oracles.lsp.lsp_client import Server

NAME = "lsp"

_FIRST_TYPE_ERROR = 2000
_LOADING_SECONDS = 5
"""With less time than this, a process that is not the daemon does not start on a server."""

_MODULE = re.compile(r"""[`'"]([^`'"]+)[`'"]""")


def _as_standard_dialect(source: Source) -> Source | None:
    """The text as a server for the plain language can read it, or `None` for a template."""
    if source.suffix in {".html", ".htm"}:
        return None if _PAGE.search(source.text) else source
    signs = _SIGNS.get(source.suffix)
    if signs is None:
        return source
    if signs.search(_STRING.sub("", source.text)):
        return None
    return Source(
        source.path, _IMPORT_MODIFIERS.sub(lambda found: " " * len(found[0]), source.text)
    )


def diagnose(
    sources: Sequence[Source], launch: Launch, context: RunContext
) -> Iterator[Finding | Problem]:
    """Raises rather than answer for a server that is loading, degraded or late."""
    kind, slot = launch.kind, pool.slot(launch)
    texts = {context.root / source.path: source.text for source in sources}
    overlay = {
        context.root / path: each.text
        for path, each in context.overlay.items()
        if each and kind.language(path)
    }
    with slot.query(launch, overlay | texts, context.deadline) as server:
        try:
            found = [_in_project(path, server, context) for path in texts]
        except RefusalError as refusal:
            if "no package metadata" in str(refusal):
                hint = "a build tag leaves it out, or its module does not load; try `go vet`"
                raise UnavailableError(f"{kind.name} cannot check a file: {hint}") from refusal
            if not slot.degraded_reason:
                raise OraclesError(f"{kind.name} refused to answer: {refusal}") from refusal
        if slot.degraded_reason:
            raise UnavailableError(f"{kind.name} is degraded ({slot.degraded_reason}); {kind.hint}")

    for source, each in zip(sources, found, strict=True):
        for diagnostic in each:
            if diagnostic.code in kind.unresolved and _is_uninstalled(
                diagnostic, source, launch, context
            ):
                reason = (
                    f"no environment is installed, so {kind.name} cannot check third-party imports"
                )
                yield Problem(f"{reason}; install the project's dependencies", Status.SKIPPED)
            elif diagnostic.code not in kind.ignored and diagnostic.severity <= diagnostics.WARNING:
                yield _finding(diagnostic, source, launch)


def confirm_checked(source: Source, launch: Launch, context: RunContext) -> None:
    """Raises for a file that the server leaves out, of which "no errors" would mean nothing."""
    kind, path = launch.kind, context.root / source.path
    with pool.slot(launch).query(
        launch, {path: kind.canary or source.text}, context.deadline
    ) as server:
        found = diagnostics.of(path, server, context.deadline)
    if (kind.canary and not found) or any(each.code in kind.unchecked for each in found):
        cause = "its config excludes it, or nothing makes it part of the project"
        raise UnavailableError(f"{kind.name} does not check {source.path}: {cause}")


def _in_project(path: Path, server: "Server", context: RunContext) -> list[Diagnostic]:
    found = diagnostics.of(path, server, context.deadline)
    if (
        found
        and server.launch.kind.compiler == "tsc"
        and not diagnostics.has_tsconfig(path, server, context.deadline)
    ):
        # It would be judged by settings that the project never chose, so only its syntax counts.
        return [
            each for each in found if each.code.isdecimal() and int(each.code) < _FIRST_TYPE_ERROR
        ]
    return found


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
    )


def _is_uninstalled(
    diagnostic: Diagnostic, source: Source, launch: Launch, workspace: Workspace
) -> bool:
    """Whether an import fails only because the project's dependencies are not installed."""
    name = match[1] if (match := _MODULE.search(diagnostic.message)) else ""
    if name.startswith("."):
        return False
    if launch.python:
        top = name.split(".")[0]
        places = (launch.root, launch.root / "src", *workspace.parents(source.path))
        is_own = any(
            os.path.exists(place / f"{top}{end}") for place in places for end in ("", ".py")
        )
        return not is_own and launch.env.get("VIRTUAL_ENV") != str(launch.python.parent.parent)
    if source.suffix == ".go":
        return (
            "no required module" not in diagnostic.message
            and "not in std" not in diagnostic.message
        )
    return not any(
        os.path.isdir(folder / "node_modules") for folder in workspace.parents(source.path)
    )


def _plan(path: str, context: RunContext) -> Plan | None:
    launch = select_server.for_edits(path, context)
    return Plan(Path(launch.command[0]), launch.command[1:], folder=launch.root) if launch else None


def _inspect(
    sources: Sequence[Source], plan: Plan, context: RunContext
) -> Iterator[Finding | Problem]:
    launch = select_server.for_edits(sources[0].path, context)
    assert launch
    if context.deadline.remaining < _LOADING_SECONDS and not pool.is_warm():
        raise OutOfTimeError("language servers live in the daemon")
    sources = list(filter(None, map(_as_standard_dialect, sources)))
    launch = replace(
        launch, command=(launch.command[0], *plan.args), env={**launch.env, **dict(plan.env)}
    )
    for each in diagnose(sources, launch, context) if sources else ():
        if isinstance(each, Problem) or each.rule not in launch.kind.said_elsewhere:
            yield each


def _is_superseded(path: str, context: RunContext) -> bool:
    launch = select_server.for_edits(path, context)
    return bool(launch and select_server.is_compiled(launch.kind, path, context))


ORACLE = TextOracle(
    name=NAME,
    plan=_plan,
    inspect=_inspect,
    reads_others=True,
    is_superseded=_is_superseded,
    # Servers have a section of their own.
    sample=Sample(starts_program=False),
    warm=pool.stay_resident,
)
