"""Briefs an agent on what earlier sessions left in its work tree. Its own gate calls that old."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from oracles.checks.base import TextOracle
from oracles.checks.context import RunContext
from oracles.core.change import Change, Source
from oracles.core.finding import Finding, Tempo
from oracles.core.span import Span
from oracles.engine.runner import enabled_oracles, run_oracles
from oracles.report import agent
from oracles.session import gate_log
from oracles.session.gate_log import Record
from oracles.state import finding_log
from oracles.state.session_state import SessionState

_MAX_SESSIONS = 5
_RECHECK_SECONDS = 3
_NO_GATE = "its last edits, which no end of a turn followed"


def brief(context: RunContext, state: SessionState) -> str:
    sessions = state.ledger.other_sessions(context.root, since=_created(context.root))
    if not sessions:
        return ""
    quick = {
        oracle.name: oracle
        for oracle in enabled_oracles(context, Tempo.STOP)
        if isinstance(oracle, TextOracle) and not oracle.reads_others
    }
    findings: list[Finding] = []
    unchecked: list[str] = []
    for age, (session, last_edit) in enumerate(sessions[:_MAX_SESSIONS]):
        records = gate_log.records(session, state)
        record = next((record for record in records if record.root == str(context.root)), None)
        gated_at = record.began if record else 0.0
        left = list(_from_gate(record, context)) if record else []
        if last_edit > gated_at:
            left += _from_edits(session, gated_at, context, state)
        # Any later edit may have fixed what a whole-project tool found.
        findings += [finding for finding in left if age == 0 or finding.oracle in quick]
        if age == 0:
            unchecked = [*(record.unchecked if record else ()), *gate_log.gaps(session, state)]
            unchecked += [_NO_GATE] if last_edit > gated_at else []
    findings = _rechecked(findings, quick, context)
    return agent.left_behind(findings, unchecked) if findings or unchecked else ""


def _created(root: Path) -> float:
    """Return when a linked work tree was made, since an earlier one may have had its path."""
    marker = root / ".git"
    return marker.stat().st_mtime if marker.is_file() else 0.0


def _from_gate(record: Record, context: RunContext) -> Iterator[Finding]:
    """Yield the gate's findings whose line is still there, at its present place."""
    for path, line, oracle, rule, message, hashed in record.left:
        lines = enumerate(context.files.lines(context.root / path), start=1)
        places = [number for number, text in lines if gate_log.line_hash(text) == hashed]
        if places:
            _, nearest = min((abs(number - line), number) for number in places)
            yield Finding(oracle, rule, path, Span.at(nearest), message)


def _from_edits(
    session: str, since: float, context: RunContext, state: SessionState
) -> Iterator[Finding]:
    """Yield what a session was told with the edits that no gate followed."""
    for told in state.findings.of_session(session).unresolved(context.root):
        if told.blocks and told.at > since:
            lines = context.files.lines(context.root / told.path)
            for number in finding_log.find_anchor(told.anchor, lines)[:1]:
                yield Finding(told.oracle, told.rule, told.path, Span.at(number), "")


def _rechecked(
    findings: list[Finding], quick: dict[str, TextOracle], context: RunContext
) -> list[Finding]:
    """Run the per-file oracles again, since a fix need not touch the line that they flagged."""
    doubtful = [finding for finding in findings if finding.oracle in quick]
    if not doubtful:
        return findings
    paths = dict.fromkeys(finding.path for finding in doubtful)
    sources = [Source(path, context.files.text(context.root / path)) for path in paths]
    oracles = [quick[name] for name in {finding.oracle for finding in doubtful}]
    context = replace(
        context, from_scratch=True, deadline=context.deadline.within(_RECHECK_SECONDS)
    )
    changes = [Change.between(None, source) for source in sources]
    verdict = run_oracles(changes, context, Tempo.STOP, oracles)

    settled = quick.keys() - verdict.incomplete_oracles
    places = {(found.rule, found.path, found.span.line) for found in doubtful}
    confirmed = [f for f in verdict.findings if (f.rule, f.path, f.span.line) in places]
    current = [finding for finding in confirmed if finding.oracle in settled]
    return [finding for finding in findings if finding.oracle not in settled] + current
