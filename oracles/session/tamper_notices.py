"""Shows the user each tampering finding once, whatever the agent does about it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from oracles.checks.base import ChangeOracle
from oracles.checks.context import RunContext
from oracles.core.finding import Finding, Tempo
from oracles.engine.runner import enabled_oracles, run_oracles
from oracles.leaks.mask import mask
from oracles.session import gate_log, own_work
from oracles.session.saved_findings import SavedFindings
from oracles.state.cache import digest
from oracles.state.session_state import SessionState

UNRECORDED = SavedFindings("unrecorded")


def oracles(context: RunContext) -> list[ChangeOracle]:
    enabled = enabled_oracles(context, Tempo.EDIT)
    change_oracles = [oracle for oracle in enabled if isinstance(oracle, ChangeOracle)]
    return [oracle for oracle in change_oracles if oracle.notifies_user]


def notify_now(findings: Iterable[Finding], state: SessionState) -> None:
    """Queue a notice for each finding that may keep the end of the turn from being checked."""
    lines = [mask(f"{found.path}: {found.message}") for found in findings if found.notify_at_once]
    state.store.queue_notices({line: line for line in lines if line.isprintable()})


def save(findings: Iterable[Finding], root: Path, state: SessionState) -> None:
    """Save findings for the end of the turn, which only checks the files in the ledger."""
    shown = [finding for finding in findings if finding.notify_user]
    UNRECORDED.save(shown, root, state)
    gate_log.note_silenced(shown, state)


def take_new(context: RunContext, state: SessionState) -> list[Finding]:
    """Return the findings that have appeared since the last call, without starting any tool."""
    changes = own_work.current(context, state.ledger).changes
    verdict = run_oracles(changes, context, Tempo.STOP, oracles(context))
    if verdict.failed:
        return []
    findings = [finding for finding in verdict.findings if finding.notify_user]
    lines = {change.path: change.after.lines for change in changes if change.after}
    keys = [_key(finding, lines.get(finding.path, [])) for finding in findings]
    seen = Counter(map(tuple, state.store.swap(digest(str(context.root)), keys)))

    # Match by kind and line first, so that the line tells identical findings apart.
    unmatched = []
    for finding, key in zip(findings, keys, strict=True):
        seen[key] -= 1
        if seen[key] < 0:
            unmatched.append((finding, key[0]))
    # Then match by kind alone, so that editing a line does not repeat its finding.
    seen_kinds = Counter(kind for kind, _ in seen.elements())
    new = []
    for finding, kind in unmatched:
        seen_kinds[kind] -= 1
        if seen_kinds[kind] < 0:
            new.append(finding)
    return new


def _key(finding: Finding, lines: Sequence[str]) -> tuple[str, str]:
    """Return a hash of the finding's kind, and a hash of its line and the next."""
    kind = digest(finding.oracle, finding.path, finding.rule, finding.identity)
    return kind, digest(*lines[finding.span.line - 1 : finding.span.line + 1])
