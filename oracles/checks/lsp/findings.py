"""A language server's diagnostics, as findings."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from oracles.bridge import diagnostics, pool
from oracles.bridge.catalogue import Launch
from oracles.bridge.diagnostics import Diagnostic
from oracles.bridge.errors import RefusalError
from oracles.checks.lsp import choice
from oracles.checks.oracle import Problem, TextOracle
from oracles.checks.project import Plan, Project
from oracles.core.change import Source
from oracles.core.errors import OraclesError, OutOfTimeError, UnavailableError
from oracles.core.finding import Finding, Severity, Status, Tempo

NAME = "lsp"

_LOADING_SECONDS = 5
"""With less time than this, a process that is not the daemon does not start on a server."""

_TEMPLATE_TAG = re.compile(r"\{\{|\{%|<%|<\?")
_MODULE = re.compile(r"""[`'"]([^`'"]+)[`'"]""")


def diagnose(
    sources: Sequence[Source], launch: Launch, project: Project
) -> Iterator[Finding | Problem]:
    """Raises rather than answer for a server that is loading, degraded or late."""
    kind, slot = launch.kind, pool.slot(launch)
    texts = {project.root / source.path: source.text for source in sources}
    with slot.query(launch, texts, project.deadline) as server:
        try:
            found = [diagnostics.of(path, server, project.deadline) for path in texts]
        except RefusalError as refusal:
            if not slot.ailment:
                raise OraclesError(f"{kind.name} refused to answer: {refusal}") from refusal
        if slot.ailment:
            raise UnavailableError(f"{kind.name} is degraded ({slot.ailment}); {kind.cure}")

    for source, each in zip(sources, found, strict=True):
        for diagnostic in each:
            if diagnostic.code in kind.unresolved and _is_uninstalled(
                diagnostic, source, launch, project
            ):
                reason = (
                    f"no environment is installed, so {kind.name} cannot check third-party imports"
                )
                yield Problem(f"{reason}; install the project's dependencies", Status.SKIPPED)
            elif diagnostic.code not in kind.ignored and diagnostic.severity <= diagnostics.WARNING:
                yield _finding(diagnostic, source, launch)


def _finding(diagnostic: Diagnostic, source: Source, launch: Launch) -> Finding:
    is_error = diagnostic.severity == diagnostics.ERROR
    unfinished = diagnostic.is_unused_code or diagnostic.code in launch.kind.half_finished
    return Finding(
        NAME,
        diagnostic.code or launch.kind.name,
        source.path,
        diagnostic.place,
        # ty adds several lines of background.
        " ".join(diagnostic.message.split("\ninfo:")[0].split()),
        severity=Severity.BLOCK if is_error else Severity.ADVISE,
        due=Tempo.EDIT if is_error and not unfinished else Tempo.STOP,
    )


def _is_uninstalled(
    diagnostic: Diagnostic, source: Source, launch: Launch, project: Project
) -> bool:
    """Whether an import fails only because the project's dependencies are not installed."""
    name = match[1] if (match := _MODULE.search(diagnostic.message)) else ""
    if name.startswith("."):
        return False
    if launch.python:
        top, places = (
            name.split(".")[0],
            (launch.root, launch.root / "src", *project.above(source.path)),
        )
        is_own = any(
            os.path.exists(place / f"{top}{end}") for place in places for end in ("", ".py")
        )
        return not is_own and launch.env.get("VIRTUAL_ENV") != str(launch.python.parent.parent)
    if source.suffix == ".go":
        return (
            "no required module" not in diagnostic.message
            and "not in std" not in diagnostic.message
        )
    return not any(os.path.isdir(folder / "node_modules") for folder in project.above(source.path))


def _plan(path: str, project: Project) -> Plan | None:
    launch = choice.for_edits(path, project)
    return Plan(Path(launch.command[0]), launch.command[1:], folder=launch.root) if launch else None


def _inspect(
    sources: Sequence[Source], plan: Plan, project: Project
) -> Iterator[Finding | Problem]:
    launch = choice.for_edits(sources[0].path, project)
    assert launch
    if project.deadline.remaining < _LOADING_SECONDS and not pool.is_warm():
        raise OutOfTimeError("language servers live in the daemon")
    if launch.kind.self_contained:
        # To these servers, the tags of a template are errors.
        sources = [source for source in sources if not _TEMPLATE_TAG.search(source.text)]
    launch = replace(
        launch, command=(launch.command[0], *plan.args), env={**launch.env, **dict(plan.env)}
    )
    for each in diagnose(sources, launch, project) if sources else ():
        if isinstance(each, Problem) or each.rule not in launch.kind.said_elsewhere:
            yield each


def _is_superseded(path: str, project: Project) -> bool:
    launch = choice.for_edits(path, project)
    return bool(launch and choice.is_compiled(launch.kind, path, project))


ORACLE = TextOracle(
    name=NAME,
    plan=_plan,
    inspect=_inspect,
    reads_others=True,
    is_superseded=_is_superseded,
    warm=pool.settle_in,
)
