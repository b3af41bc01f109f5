"""The end of a turn: runs the gate, and decides what to report to the agent and the user."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.core.errors import OraclesError
from oracles.core.finding import Finding, Tempo, Verdict
from oracles.report import agent, user
from oracles.session import finding_history, gate, memory_hooks, metrics, tamper_notices
from oracles.session.events import Response, TurnEnd
from oracles.session.hook_call import Call, notices
from oracles.state import finding_log
from oracles.state.cache import digest
from oracles.state.session_store import WHOLE_SESSION


def on_turn_end(event: TurnEnd, call: Call) -> Response:
    projects = [_open_project(root, call) for root in call.state.ledger.roots()]
    call.tally.after_reply.append(lambda: finding_history.resolve_denied(call.state))
    verdicts, errors = _check_projects(projects, call, event.runs_gate)
    if call.request.abandoned.is_set():
        return Response()
    response = _respond(projects, verdicts, errors, call, runs_gate=event.runs_gate)
    may_ask = event.runs_gate and not response.blocks
    memory = memory_hooks.at_stop(event, projects, call, may_ask=may_ask)
    for_user = {**response.notices, **memory.notices}
    return replace(memory if memory.blocks else response, notices=for_user)


def _check_projects(
    projects: list[RunContext], call: Call, runs_gate: bool
) -> tuple[dict[Path, Verdict], dict[str, str]]:
    """Return the verdict on each work tree that has one, and notices of what was not checked."""
    verdicts: dict[Path, Verdict] = {}
    for_user: dict[str, str] = {}
    for context in projects:
        root, ledger = context.root, call.state.ledger
        try:
            if runs_gate:
                verdict = gate.check_work(context, partial(_open_project, root, call), ledger)
            else:
                verdict = gate.cached_result(context, ledger)
        except OraclesError as error:
            line = f"the turn's work in {root} was not checked: {error}"
            for_user[line] = line
            call.tally.failed = True
            continue
        if verdict is not None:
            for_user |= notices(context, verdict)
            metrics.note_stop(verdict, context, call, is_fresh=runs_gate)
            verdicts[root] = verdict
    return verdicts, for_user


def _open_project(root: Path, call: Call) -> RunContext:
    context = call.open(root)
    end = call.request.started + call.capabilities.turn_end_seconds
    return replace(context, deadline=replace(context.deadline, at=end))


def _respond(
    projects: Sequence[RunContext],
    verdicts: Mapping[Path, Verdict],
    errors: Mapping[str, str],
    call: Call,
    *,
    runs_gate: bool,
) -> Response:
    """Wake the agent or notify the user. Only the call that runs the gate may wake the agent."""
    is_complete = all(context.root in verdicts for context in projects)
    if not (runs_gate or is_complete):
        return Response(notices=_tamper_notice(projects, call))

    store, combined, for_user = call.state.store, Verdict(), dict(errors)
    keys: list[str] = []
    questions: list[str] = []
    for root, verdict in verdicts.items():
        findings = [finding for finding in verdict.findings if not _was_asked(finding, root, call)]
        questions += [_question_key(finding, root) for finding in findings if finding.is_question]
        keys += _keys([finding for finding in findings if finding.blocks], root)
        combined += replace(verdict, findings=call.with_agent_paths(findings, root))

    if runs_gate and is_complete:
        incomplete = combined.incomplete_oracles
        store.forget_fixed(lambda key: key not in keys and _oracle_of(key) not in incomplete)
    if runs_gate and store.claim_wake(keys):
        store.give(WHOLE_SESSION, questions)
        for_agent = [f for f in combined.findings if f.blocks or not f.notify_user]
        return Response(agent.at_stop(for_agent), blocks=True, notices=for_user)

    others = [finding for finding in combined.findings if not finding.notify_user]
    left = [finding for finding in others if finding.blocks]
    if left and not store.can_wake(keys):
        for_user[digest(*_keys(left))] = user.unresolved(left)
    # The agent already got the other advice with its edit.
    if advice := [f for f in others if not f.blocks and f.min_tempo is Tempo.STOP]:
        for_user[digest(*_keys(advice))] = user.advice(advice)
    return Response(notices=for_user | _tamper_notice(projects, call))


def _tamper_notice(projects: Sequence[RunContext], call: Call) -> dict[str, str]:
    """Return a notice of the checks that the agent has newly suppressed or weakened.

    It does not wait for the gate: from the background, it would only show a turn later.
    """
    if not call.event.can_notify:
        return {}
    here = f"{call.root}{os.sep}"
    saved = tamper_notices.take_saved(call.state)
    findings = [replace(finding, path=finding.path.removeprefix(here)) for finding in saved]
    for context in projects:
        # The gate hits the same error, and reports it.
        with suppress(OraclesError):
            new = tamper_notices.take_new(context, call.state)
            findings += call.with_agent_paths(new, context.root)
    # Repeats are already filtered out, so the cause is unique to this call.
    return {f"disclosed {call.request.started}": user.tampering(findings)} if findings else {}


def _was_asked(finding: Finding, root: Path, call: Call) -> bool:
    question = [_question_key(finding, root)]
    return finding.is_question and not call.state.store.not_given(WHOLE_SESSION, question)


def _question_key(finding: Finding, root: Path) -> str:
    return f"{finding.rule} {root / finding.path}"


def _keys(findings: Sequence[Finding], root: Path | None = None) -> list[str]:
    """Return a key per finding that survives a move of its line, and ends in the oracle's name."""
    counts = Counter(
        f"{digest(str(root), f.path, finding_log.kind_of(f))} {f.oracle}" for f in findings
    )
    return sorted(f"{number} {key}" for key, count in counts.items() for number in range(count))


def _oracle_of(key: str) -> str:
    return key.split(" ", 2)[-1]
