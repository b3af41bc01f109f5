"""Watches the files that can switch an oracle off, where git does not: ignored, or outside.

Their text may hold anything, so it is never kept. What is kept across a shell command is what an
oracle says of creating the file and of deleting it. A change has brought on whatever is new in the
first, and whatever has gone from the second.
"""

import os
from collections.abc import Iterable
from dataclasses import replace

from oracles.checks.context import RunContext
from oracles.config.loader import FILE_NAME
from oracles.config.settings import Settings
from oracles.core.change import Change, Source
from oracles.core.finding import Finding, Tempo, Verdict
from oracles.core.new_findings import likeness
from oracles.engine import exclusions
from oracles.engine.oracle_run import mask_finding
from oracles.engine.runner import run_oracles
from oracles.session import tamper_notices
from oracles.state.session_state import SessionState
from oracles.state.shell_snapshots import Snapshot
from oracles.system import files


def review_edit(change: Change, context: RunContext, state: SessionState) -> Verdict:
    """Judges an edit to a file that git ignores, if it is one of the switches."""
    watching = [
        each
        for each in tamper_notices.oracles(context)
        if change.path in each.watched_files(context)
    ]
    verdict = run_oracles([change], context, Tempo.EDIT, watching)
    tamper_notices.keep(verdict.findings, context.root, state)
    return verdict


def mark(before: Snapshot, context: RunContext, state: SessionState) -> None:
    for key, findings in zip(_keys(before), _survey(context), strict=True):
        state.store.save_findings(key, findings)


def review_command(before: Snapshot, context: RunContext, state: SessionState) -> Verdict:
    was_set, could_go = (state.store.take_findings(key) for key in _keys(before))
    is_set, can_go = _survey(context)
    findings = [
        replace(each, severity=context.settings.of(each.oracle).severity or each.severity)
        for each in [*_without(is_set, was_set), *_without(could_go, can_go)]
        if _is_wanted(each, context)
    ]
    tamper_notices.keep(findings, context.root, state)
    return Verdict(tuple(findings))


def _keys(before: Snapshot) -> list[str]:
    return [f"{side} {before.at!r}" for side in ("created", "deleted")]


def _survey(context: RunContext) -> tuple[list[Finding], list[Finding]]:
    """What the oracles would say if each switch were created as it stands, and if deleted."""
    context = replace(context, settings=Settings())
    created: list[Finding] = []
    deleted: list[Finding] = []
    for oracle in tamper_notices.oracles(context):
        for path in oracle.watched_files(context):
            if text := files.text_or_empty(context.root / path):
                source = Source(path, text)
                for found, sides in ((created, (None, source)), (deleted, (source, None))):
                    said = oracle.inspect([Change.between(*sides)], context)
                    found += [mask_finding(each, source) for each in said if each.notify_user]
    return created, deleted


def _without(findings: Iterable[Finding], others: Iterable[Finding]) -> list[Finding]:
    known = {(each.path, likeness(each)) for each in others}
    return [each for each in findings if (each.path, likeness(each)) not in known]


def _is_wanted(finding: Finding, context: RunContext) -> bool:
    """Not if git sees the file, nor if the config lets it off.

    What git sees is judged like any change. Our own config cannot excuse a change to itself.
    """
    settings = context.settings.of(finding.oracle)
    heeded = settings.enabled and finding.rule not in settings.ignore
    if not heeded and os.path.basename(finding.path) != FILE_NAME:
        return False
    return os.path.isabs(finding.path) or exclusions.is_ignored(finding.path, context)
