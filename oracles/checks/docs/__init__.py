"""Checks the documents that steer an agent: their format, accuracy and ownership."""

from collections.abc import Sequence

from oracles.checks.base import ChangeOracle
from oracles.checks.context import RunContext
from oracles.checks.docs import copies, drift, lint, ownership
from oracles.checks.docs.link_index import steering_document
from oracles.checks.tools import Plan
from oracles.core.change import Change
from oracles.core.finding import Finding, Tempo
from oracles.documents import acks, doc_types, vocabulary
from oracles.documents.document import is_markdown


def _plan(path: str, context: RunContext) -> Plan | None:
    return _stop_plan(context) or (Plan() if is_markdown(path) else None)


def _stop_plan(context: RunContext) -> Plan | None:
    """Return the plan that all files share at a turn's end, as a document may refer to any."""

    def build() -> Plan | None:
        paths = [document.path for document in context.library.documents]
        if not paths and not context.settings.docs.modules:
            return None
        configs = tuple(
            context.root / path for path in (*paths, acks.FILE, doc_types.FILE, vocabulary.FILE)
        )
        return Plan(args=(repr(context.settings.docs),), configs=configs)

    return context.files.memo("docs", build) if context.tempo >= Tempo.STOP else None


def _applies(changes: Sequence[Change], context: RunContext) -> bool:
    if _stop_plan(context):
        return True
    return any(_is_checked(change, context) for change in changes)


def _is_checked(change: Change, context: RunContext) -> bool:
    if copies.may_have_copy(change.path) or ownership.protected_versions(change, context):
        return True
    sides = (change.first, change.before, change.after)
    return any(steering_document(side, context.library) for side in sides)


def _inspect(changes: Sequence[Change], context: RunContext) -> list[Finding]:
    findings = list(ownership.find(changes, context)) if context.by_agent else []
    if context.tempo is Tempo.EDIT:
        findings += lint.check_edits(changes, context)
    elif context.tempo is Tempo.STOP:
        findings += [*lint.check_project(changes, context), *drift.find(changes, context)]
    if context.tempo is not Tempo.WRITE:
        findings += copies.find(changes, context)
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
