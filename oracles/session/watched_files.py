"""Watches files that can switch an oracle off but that git ignores or does not cover.

Their text may hold secrets, so it is never stored. Before a shell command, we store the findings
for creating each file and for deleting it. The command then caused the findings that are new in the
first set, and those that are gone from the second.
"""

import os
from collections.abc import Iterable
from dataclasses import replace

from oracles.checks.context import RunContext
from oracles.config.loader import FILE_NAME
from oracles.config.settings import Settings
from oracles.core.change import Change, Source
from oracles.core.finding import Finding, Tempo, Verdict
from oracles.core.new_findings import match_key
from oracles.engine import exclusions
from oracles.engine.oracle_run import mask_finding
from oracles.engine.runner import run_oracles
from oracles.session import tamper_notices
from oracles.state.session_state import SessionState
from oracles.state.shell_snapshots import Snapshot
from oracles.system import files


def check_edit(change: Change, context: RunContext, state: SessionState) -> Verdict:
    """Check an edit to a file that git ignores, if an oracle watches that file."""
    return _report(_inspect_edit(change, context), context, state)


def foresee_edit(change: Change, context: RunContext, state: SessionState) -> None:
    """Check such an edit while its earlier text is known, and keep the findings for later."""
    key = f"foreseen {context.root / change.path}"
    state.store.take_findings(key)
    state.store.save_findings(key, _inspect_edit(change, context).findings)


def confirm_edit(path: str, context: RunContext, state: SessionState) -> Verdict:
    findings = state.store.take_findings(f"foreseen {context.root / path}")
    return _report(Verdict(tuple(findings)), context, state)


def _inspect_edit(change: Change, context: RunContext) -> Verdict:
    oracles = tamper_notices.oracles(context)
    watching = [oracle for oracle in oracles if change.path in oracle.watched_files(context)]
    return run_oracles([change], context, Tempo.EDIT, watching)


def _report(verdict: Verdict, context: RunContext, state: SessionState) -> Verdict:
    tamper_notices.save(verdict.findings, context.root, state)
    tamper_notices.notify_now(verdict.findings, state)
    return verdict


def save_baseline(before: Snapshot, context: RunContext, state: SessionState) -> None:
    created, deleted = _inspect_files(context)
    state.store.save_findings(f"created {before.at!r}", created)
    state.store.save_findings(f"deleted {before.at!r}", deleted)


def check_command(before: Snapshot, context: RunContext, state: SessionState) -> Verdict:
    old_created = state.store.take_findings(f"created {before.at!r}")
    old_deleted = state.store.take_findings(f"deleted {before.at!r}")
    created, deleted = _inspect_files(context)
    findings = []
    for finding in _without(created, old_created) + _without(old_deleted, deleted):
        if _should_report(finding, context):
            severity = context.settings.of(finding.oracle).severity or finding.severity
            findings.append(replace(finding, severity=severity))
    tamper_notices.save(findings, context.root, state)
    return Verdict(tuple(findings))


def _inspect_files(context: RunContext) -> tuple[list[Finding], list[Finding]]:
    """Return the findings for creating each watched file as it is now, and for deleting it."""
    context = replace(context, settings=Settings())
    created: list[Finding] = []
    deleted: list[Finding] = []
    for oracle in tamper_notices.oracles(context):
        for path in oracle.watched_files(context):
            if text := files.text_or_empty(context.root / path):
                source = Source(path, text)
                for findings, sides in ((created, (None, source)), (deleted, (source, None))):
                    for finding in oracle.inspect([Change.between(*sides)], context):
                        if finding.notify_user:
                            findings.append(mask_finding(finding, source))
    return created, deleted


def _without(findings: Iterable[Finding], others: Iterable[Finding]) -> list[Finding]:
    known = {(other.path, match_key(other)) for other in others}
    return [finding for finding in findings if (finding.path, match_key(finding)) not in known]


def _should_report(finding: Finding, context: RunContext) -> bool:
    """Skip a finding that the config disables, or whose file git sees and so is checked anyway.

    Our own config cannot disable a finding about itself.
    """
    is_enabled = context.settings.of(finding.oracle).reports(finding.rule)
    if not is_enabled and os.path.basename(finding.path) != FILE_NAME:
        return False
    return os.path.isabs(finding.path) or exclusions.is_ignored(finding.path, context)
