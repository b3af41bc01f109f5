"""Follows each finding that an agent was told, to the edit that makes it go."""

import time
from collections.abc import Sequence
from dataclasses import replace

from oracles.checks.base import ChangeOracle, Formatter, Oracle, TextOracle
from oracles.checks.context import RunContext
from oracles.checks.tamper import configs
from oracles.core.change import Change
from oracles.core.finding import Finding, Tempo, Verdict
from oracles.engine.runner import enabled_oracles, run_oracles
from oracles.git import diffs
from oracles.session.resolutions import Evidence
from oracles.state import finding_log
from oracles.state.finding_log import ReportedFinding, Resolution
from oracles.state.session_state import SessionState
from oracles.system import files


def record_reported(
    findings: Sequence[Finding], tempo: Tempo, context: RunContext, state: SessionState
) -> None:
    """Records that the agent was told of these, whose files are on the disk."""
    root = context.root
    state.findings.record(findings, tempo, lambda path: files.text_or_empty(root / path), root)


def after_edit(said: Verdict, began: float, context: RunContext, state: SessionState) -> None:
    """Looks again at what was open in the files that the agent has changed since `began`.

    An edit's own verdict only says what is new. It is silent both on a fix and on what is left.
    """
    earlier = [each for each in state.findings.unresolved(context.root) if each.at < began]
    touched = set(state.ledger.paths(context.root, began, deleted_too=True)) if earlier else set()
    if not touched:
        return
    # Not the disk, where the agent's next edit may already be.
    changes = diffs.follow_moves(state.ledger.as_left(context.root, context.git))
    evidence = Evidence(changes, context)
    anywhere = any(configs.applies(path, context) for path in touched)
    affected = [e for e in _followed(earlier, changes, state) if anywhere or e.path in touched]

    for tempo in (Tempo.EDIT, Tempo.STOP):
        told = [
            each
            for each in affected
            if max(each.tempo, Tempo.EDIT) is tempo and _is_quick(evidence.oracle(each), tempo)
        ]
        if not told:
            continue
        paths = {each.path for each in told}
        oracles = enabled_oracles(context, tempo, only={each.oracle for each in told})
        verdict = run_oracles(
            [each for each in changes if each.path in paths], context, tempo, oracles
        )
        state.findings.resolve(evidence.endings(told, verdict), began)
        # Only now does it show whether a finding was said again, or has gained a twin.
        kinds = set(map(finding_log.kind_of, said.findings))
        record_reported(
            [f for f in verdict.findings if finding_log.kind_of(f) in kinds], tempo, context, state
        )


def at_stop(verdict: Verdict, context: RunContext, state: SessionState) -> None:
    """`verdict` is on all the agent's work, so what it lacks has gone."""
    if told := state.findings.unresolved(context.root):
        changes = diffs.follow_moves(state.ledger.work(context.root, context.git).changes)
        endings = Evidence(changes, context).endings(_followed(told, changes, state), verdict)
        # Whatever the agent did about it was done by its last edit, however long the turn went on.
        state.findings.resolve(endings, state.ledger.latest(context.root))
    record_reported(verdict.findings, Tempo.STOP, context, state)


def drop_denied(state: SessionState) -> None:
    """At the end of a turn, a denied text that the agent has given up counts as fixed."""
    state.findings.resolve(
        dict.fromkeys(state.findings.only_denied(), Resolution.FIXED), time.time()
    )


def _is_quick(oracle: Oracle | None, tempo: Tempo) -> bool:
    """Whether it can be asked about a few files, rather than about the whole project."""
    if isinstance(oracle, ChangeOracle):
        return tempo is Tempo.EDIT
    return isinstance(oracle, TextOracle | Formatter)


def _followed(
    told: Sequence[ReportedFinding], changes: Sequence[Change], state: SessionState
) -> list[ReportedFinding]:
    """`told` under the paths that their files have now, which are recorded too."""
    present = {each.after.path for each in changes if each.after}
    moved = {c.before.path: c.path for c in changes if c.before and c.before.path not in present}
    now = [replace(each, path=moved.get(each.path, each.path)) for each in told]
    state.findings.move(set(now) - set(told))
    return now
