"""Tracks each reported finding until an edit fixes or suppresses it."""

import time
from collections.abc import Sequence
from dataclasses import replace

from oracles.checks.base import ChangeOracle, Formatter, Oracle, TextOracle
from oracles.checks.context import RunContext
from oracles.checks.tamper import configs
from oracles.core.change import Change
from oracles.core.finding import Finding, Tempo, Verdict
from oracles.engine.runner import enabled_oracles, run_oracles
from oracles.session import own_work
from oracles.session.resolutions import Evidence
from oracles.state.finding_log import ReportedFinding, Resolution, kind_of
from oracles.state.session_state import SessionState
from oracles.system import files


def record_reported(
    findings: Sequence[Finding], tempo: Tempo, context: RunContext, state: SessionState
) -> None:
    """Record findings as reported, reading their files from the disk."""
    root = context.root
    state.findings.record(findings, tempo, lambda path: files.text_or_empty(root / path), root)


def after_edit(reported: Verdict, began: float, context: RunContext, state: SessionState) -> None:
    """Recheck the unresolved findings in the files that the agent has changed since `began`.

    An edit's own verdict holds only new findings, so it shows neither a fix nor what is left.
    """
    earlier = [finding for finding in state.findings.unresolved(context.root) if finding.at < began]
    touched = set(state.ledger.paths(context.root, began, deleted_too=True)) if earlier else set()
    if not touched:
        return
    # Use the ledger's texts, since the disk may already hold the agent's next edit.
    changes = own_work.as_left(context, state.ledger)
    evidence = Evidence(changes, context)
    affected = _follow_renames(earlier, changes, state)
    if not any(configs.applies(path, context) for path in touched):
        affected = [finding for finding in affected if finding.path in touched]

    for tempo in (Tempo.EDIT, Tempo.STOP):
        at_tempo = [finding for finding in affected if max(finding.tempo, Tempo.EDIT) is tempo]
        findings = [finding for finding in at_tempo if _is_quick(evidence.oracle(finding), tempo)]
        if not findings:
            continue
        paths = {finding.path for finding in findings}
        oracles = enabled_oracles(context, tempo, only={finding.oracle for finding in findings})
        to_check = [change for change in changes if change.path in paths]
        verdict = run_oracles(to_check, context, tempo, oracles)
        state.findings.resolve(evidence.resolutions(findings, verdict), began)
        # Only this full count shows whether the edit repeated a finding or added a duplicate.
        kinds = set(map(kind_of, reported.findings))
        repeated = [finding for finding in verdict.findings if kind_of(finding) in kinds]
        record_reported(repeated, tempo, context, state)


def at_stop(verdict: Verdict, context: RunContext, state: SessionState) -> None:
    """Resolve the findings that are missing from `verdict`, which covers all the agent's work."""
    if unresolved := state.findings.unresolved(context.root):
        changes = own_work.current(context, state.ledger).changes
        findings = _follow_renames(unresolved, changes, state)
        resolutions = Evidence(changes, context).resolutions(findings, verdict)
        # Date them by the agent's last edit, however long the turn went on after it.
        state.findings.resolve(resolutions, state.ledger.latest(context.root))
    record_reported(verdict.findings, Tempo.STOP, context, state)


def resolve_denied(state: SessionState) -> None:
    """Count a denied write as fixed if the agent has given it up by the end of the turn."""
    denied = state.findings.denied_only()
    state.findings.resolve(dict.fromkeys(denied, Resolution.FIXED), time.time())


def _is_quick(oracle: Oracle | None, tempo: Tempo) -> bool:
    """Say whether the oracle can check a few files, rather than the whole project."""
    if isinstance(oracle, ChangeOracle):
        return tempo is Tempo.EDIT
    return isinstance(oracle, TextOracle | Formatter)


def _follow_renames(
    findings: Sequence[ReportedFinding], changes: Sequence[Change], state: SessionState
) -> list[ReportedFinding]:
    """Return `findings` under the current paths of their files, and store those paths."""
    present = {change.after.path for change in changes if change.after}
    renames = {change.before.path: change.path for change in changes if change.before}
    moved = {old: new for old, new in renames.items() if old not in present}
    current = [replace(finding, path=moved.get(finding.path, finding.path)) for finding in findings]
    state.findings.move(set(current) - set(findings))
    return current
