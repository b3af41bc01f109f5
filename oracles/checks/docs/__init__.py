"""The documents that steer an agent: kept in shape, kept true, and left alone where a person's."""

from collections.abc import Sequence

from oracles.checks.base import ChangeOracle
from oracles.checks.context import RunContext
from oracles.checks.docs import drift, lint, ownership
from oracles.checks.tools import Plan
from oracles.core.change import Change
from oracles.core.finding import Finding, Tempo
from oracles.documents import acks, doc_types
from oracles.documents.document import is_markdown


def _plan(path: str, context: RunContext) -> Plan | None:
    return _plan_for_any_file(context) or (Plan() if is_markdown(path) else None)


def _plan_for_any_file(context: RunContext) -> Plan | None:
    if context.tempo < Tempo.STOP:
        return None
    return context.files.memo("docs", lambda: _plan_at_stop(context))


def _plan_at_stop(context: RunContext) -> Plan | None:
    """The one plan for all files, since a document may speak of any. `None` without documents."""
    paths = [each.path for each in context.library.documents]
    if not paths and not context.settings.docs.modules:
        return None
    read = (*paths, acks.FILE, doc_types.FILE)
    return Plan(args=(repr(context.settings.docs),), configs=tuple(context.root / p for p in read))


def _applies(changes: Sequence[Change], context: RunContext) -> bool:
    if _plan_for_any_file(context):
        return True
    sides = (side for each in changes for side in (each.first, each.before, each.after))
    return any(lint.steering(side, context.library) for side in sides)


def _inspect(changes: Sequence[Change], context: RunContext) -> list[Finding]:
    findings = list(ownership.find(changes, context)) if context.by_agent else []
    if context.tempo is Tempo.EDIT:
        findings += lint.of_edits(changes, context)
    elif context.tempo is Tempo.STOP:
        findings += [*lint.of_project(changes, context), *drift.find(changes, context)]
    return findings


ORACLE = ChangeOracle(
    name="docs",
    plan=_plan,
    applies=_applies,
    inspect=_inspect,
    tempo=Tempo.WRITE,
    any_file=True,
    config_keys={},
    needs_checkout=True,
)
