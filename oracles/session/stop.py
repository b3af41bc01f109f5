"""The end of a turn: runs the gate, and decides what to report to the agent and the user."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.core.errors import OraclesError
from oracles.core.finding import Finding, Tempo, Verdict
from oracles.leaks.mask import mask
from oracles.report import agent, user
from oracles.report.lines import skip_notices
from oracles.session import (
    finding_history,
    gate,
    gate_log,
    guesses,
    hand_edits,
    handover,
    journals,
    metrics,
    tamper_notices,
    unheard,
    windows,
)
from oracles.session.events import Response, TurnEnd
from oracles.session.hook_call import Call, notices
from oracles.state import finding_log
from oracles.state.cache import digest
from oracles.state.session_store import WHOLE_SESSION

_LEDGER_LOST = (
    "the record of the agent's edits was lost or damaged, "
    "so its earlier edits are no longer checked at the end of a turn; run `oracles check`"
)


def on_turn_end(event: TurnEnd, call: Call) -> Response:
    gaps: dict[str, str] = {}
    if event.runs_gate:
        gaps |= windows.settle(call, is_over=lambda _: True)
        gaps |= windows.catch_up_with_background(call, is_running=event.has_background_work)
    began = time.time()
    seconds = call.capabilities.turn_end_seconds
    results = gate.check_session(call, seconds, only_cached=not event.runs_gate)
    call.tally.after_reply.append(lambda: finding_history.resolve_denied(call.state))
    if call.request.abandoned.is_set():
        return Response()
    if lost_at := call.state.ledger.take_loss():
        gaps[f"loss {lost_at}"] = _LEDGER_LOST
    unchecked = dict(results.errors)
    for context in results.projects:
        if verdict := results.verdicts.get(context.root):
            unchecked |= notices(context, verdict)
            metrics.note_stop(verdict, context, call, is_fresh=event.runs_gate)
            gate_log.note_gate(verdict, began, context, call)
    if event.runs_gate:
        gate_log.note_errors(results.errors.values(), call.state)
    gate_log.note_gaps(gaps.values(), call.state)
    if event.runs_gate and results.is_complete:
        handover.note_checked(began, call)

    response = _respond(results, call, runs_gate=event.runs_gate)
    may_ask = event.runs_gate and not response.blocks
    memory = journals.at_stop(event, results.projects, call, may_ask=may_ask)
    for_user = {**unchecked, **response.notices, **memory.notices}
    response = replace(memory if memory.blocks else response, notices=for_user, gaps=gaps)
    return _with_unchecked(response, unchecked, results, call) if event.runs_gate else response


def _with_unchecked(
    response: Response, unchecked: Mapping[str, str], results: gate.Results, call: Call
) -> Response:
    """Tell the agent, once, of the skips that it can fix. With no user present, of all of them."""
    state = call.state
    if call.caller.is_attended:
        outcomes = (
            outcome for verdict in results.verdicts.values() for outcome in verdict.outcomes
        )
        lines = list(skip_notices(item for item in outcomes if item.agent_can_fix).values())
    else:
        lines = [mask(line) for line in unchecked.values()]
        unheard.replace_for_turn(lines, call.root, state)
        lines += filter(None, [*map(mask, response.gaps.values()), state.storage_error])
    # Without the ledger nothing counts the repeats, and each would start another turn.
    follows_wake = isinstance(call.event, TurnEnd) and call.event.follows_wake
    may_be_repeat = follows_wake or not call.capabilities.marks_every_wake
    # Where only a wake reaches the agent, these lines share one with the findings.
    needs_wake = not call.capabilities.reads_without_wake
    if (response.blocks and not needs_wake) or (state.storage_error and may_be_repeat):
        return response
    if new := unheard.take_for_agent(lines, state):
        return response + Response(agent.not_checked(new), needs_wake or call.event.in_background)
    return response


def _respond(results: gate.Results, call: Call, *, runs_gate: bool) -> Response:
    """Wake the agent or notify the user. Only the call that runs the gate may wake the agent."""
    projects, verdicts, is_complete = results.projects, results.verdicts, results.is_complete
    for_user = _guess_notice(results, call)
    if not (runs_gate or is_complete):
        return Response(notices=for_user | _tamper_notice(projects, call))

    store, combined = call.state.store, Verdict()
    keys: list[str] = []
    questions: list[str] = []
    for root, verdict in verdicts.items():
        heard = guesses.heard(verdict.findings, root, call.state)
        findings = [f for f in verdict.findings if f not in heard and not _was_asked(f, root, call)]
        questions += [_question_key(finding, root) for finding in findings if finding.is_question]
        keys += _keys([finding for finding in findings if finding.blocks], root)
        combined += replace(verdict, findings=call.with_agent_paths(findings, root))

    if runs_gate and is_complete:
        incomplete = combined.incomplete_oracles
        store.forget_fixed(lambda key: key not in keys and _oracle_of(key) not in incomplete)
    if remarks := [finding for finding in combined.findings if finding.is_remark]:
        for_user[digest(*_keys(remarks))] = user.remarks(remarks)
    if runs_gate and store.claim_wake(keys):
        store.give(WHOLE_SESSION, questions)
        for root, verdict in verdicts.items():
            guesses.note_heard(verdict.findings, root, call.state)
        for_agent = list(filter(_is_for_agent, combined.findings))
        return Response(agent.at_stop(for_agent), blocks=True, notices=for_user)

    others = [finding for finding in combined.findings if not finding.notify_user]
    left = [finding for finding in others if finding.blocks]
    if left and not store.can_wake(keys):
        for_user[digest(*_keys(left))] = user.unresolved(left)
    # The agent already got the other advice with its edit.
    if advice := [f for f in others if not f.blocks and f.min_tempo is Tempo.STOP]:
        for_user[digest(*_keys(advice))] = user.advice(advice)
    return Response(notices=for_user | _tamper_notice(projects, call))


def _is_for_agent(finding: Finding) -> bool:
    # Tampering that the agent is asked to undo has a remedy.
    is_asked = bool(finding.remedy) and not finding.is_remark
    return finding.blocks or is_asked or not finding.notify_user


def _guess_notice(results: gate.Results, call: Call) -> dict[str, str]:
    """Return a notice of the guesses that the agent has heard, and left in place."""
    left = hand_edits.LET_THROUGH.take(call.root, call.state)
    for context in results.projects:
        # The gate hits the same error, and reports it.
        with suppress(OraclesError):
            if verdict := results.verdicts.get(context.root):
                findings: Sequence[Finding] = verdict.findings
            else:
                findings = guesses.recheck(call.on_budget(context), call.state)
            heard = guesses.heard(findings, context.root, call.state)
            left += call.with_agent_paths((f for f in heard if not f.notify_user), context.root)
    new = guesses.take_unshown(left, call.state)
    return {f"guesses {call.request.started}": user.left_in_place(new)} if new else {}


def _tamper_notice(projects: Sequence[RunContext], call: Call) -> dict[str, str]:
    """Return a notice of the checks that the agent has newly suppressed or weakened.

    It does not wait for the gate: from the background, it would only show a turn later.
    """
    if not call.event.can_notify:
        return {}
    findings = tamper_notices.UNRECORDED.take(call.root, call.state)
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
