"""The documents that steer an agent: kept in shape, kept true, and left alone where a person's."""

from collections.abc import Sequence

from oracles.checks.base import ChangeOracle
from oracles.checks.docs import drift, lint, ownership
from oracles.checks.project import Plan, Project
from oracles.core.change import Change
from oracles.core.finding import Finding, Tempo
from oracles.documents import acks, doc_types
from oracles.documents.document import is_markdown


def _plan(path: str, project: Project) -> Plan | None:
    return _plan_for_any_file(project) or (Plan() if is_markdown(path) else None)


def _plan_for_any_file(project: Project) -> Plan | None:
    if project.tempo < Tempo.STOP:
        return None
    return project.memo("docs", lambda: _plan_at_stop(project))


def _plan_at_stop(project: Project) -> Plan | None:
    """The one plan for all files, since a document may speak of any. `None` without documents."""
    paths = [each.path for each in project.library.documents]
    if not paths and not project.settings.docs.modules:
        return None
    read = (*paths, acks.FILE, doc_types.FILE)
    return Plan(args=(repr(project.settings.docs),), configs=tuple(project.root / p for p in read))


def _applies(changes: Sequence[Change], project: Project) -> bool:
    if _plan_for_any_file(project):
        return True
    sides = (side for each in changes for side in (each.first, each.before, each.after))
    return any(lint.steering(side, project.library) for side in sides)


def _inspect(changes: Sequence[Change], project: Project) -> list[Finding]:
    findings = list(ownership.find(changes, project)) if project.by_agent else []
    if project.tempo is Tempo.EDIT:
        findings += lint.of_edits(changes, project)
    elif project.tempo is Tempo.STOP:
        findings += [*lint.of_project(changes, project), *drift.find(changes, project)]
    return findings


ORACLE = ChangeOracle(
    name="docs", plan=_plan, applies=_applies, inspect=_inspect, tempo=Tempo.WRITE, any_file=True
)
