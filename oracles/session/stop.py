"""The end of a turn: runs the gate, and decides what the agent and the user hear of it."""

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
    runs = event.runs_gate
    projects = [_project(root, call) for root in call.state.ledger.roots()]
    call.tally.chores.append(lambda: finding_history.drop_denied(call.state))
    verdicts, troubles = _judge(projects, call, runs)
    if call.request.abandoned.is_set():
        return Response()
    answer = _respond(projects, verdicts, troubles, call, is_fresh=runs)
    recorded = memory_hooks.at_stop(event, projects, call, may_ask=runs and not answer.blocks)
    told = {**answer.notices, **recorded.notices}
    return replace(recorded if recorded.blocks else answer, notices=told)


def _judge(
    projects: list[RunContext], call: Call, runs: bool
) -> tuple[dict[Path, Verdict], dict[str, str]]:
    """The verdict on each work tree that has one, and notices of what could not be checked."""
    verdicts: dict[Path, Verdict] = {}
    told: dict[str, str] = {}
    for context in projects:
        root = context.root
        try:
            if runs:
                found = gate.check_work(context, partial(_project, root, call), call.state.ledger)
            else:
                found = gate.cached_result(context, call.state.ledger)
        except OraclesError as error:
            line = f"the turn's work in {root} was not checked: {error}"
            told[line], found = line, None
            call.tally.failed = True
        if found is not None:
            told |= notices(context, found)
            metrics.note_stop(found, context, call, is_fresh=runs)
            verdicts[root] = found
    return verdicts, told


def _project(root: Path, call: Call) -> RunContext:
    context = call.open(root)
    end = call.request.started + call.capabilities.turn_end_seconds
    return replace(context, deadline=replace(context.deadline, at=end))


def _respond(
    projects: Sequence[RunContext],
    verdicts: Mapping[Path, Verdict],
    troubles: Mapping[str, str],
    call: Call,
    *,
    is_fresh: bool,
) -> Response:
    """Only a call that ran the gate itself `is_fresh`, and may wake the agent."""
    is_complete = all(context.root in verdicts for context in projects)
    if not (is_fresh or is_complete):
        return Response(notices=_disclosures(projects, call))

    verdict, told = Verdict(), dict(troubles)
    keys: list[str] = []
    questions: list[str] = []
    for root, found in verdicts.items():
        findings = [each for each in found.findings if not _was_asked(each, root, call)]
        questions += [_question(each, root) for each in findings if each.is_question]
        keys += _keys([each for each in findings if each.blocks], root)
        verdict += replace(found, findings=call.as_seen(findings, root))

    if is_fresh and is_complete:
        unsure = verdict.incomplete_oracles
        call.state.store.forget_fixed(lambda key: key not in keys and _oracle(key) not in unsure)
    if is_fresh and call.state.store.claim_wake(keys):
        call.state.store.give(WHOLE_SESSION, questions)
        for_agent = [each for each in verdict.findings if each.blocks or not each.notify_user]
        return Response(agent.at_stop(for_agent), blocks=True, notices=told)

    others = [finding for finding in verdict.findings if not finding.notify_user]
    left = [finding for finding in others if finding.blocks]
    if left and not call.state.store.can_wake(keys):
        told[digest(*_keys(left))] = user.unresolved(left)
    # Other advice was given to the agent with the edit.
    if advice := [each for each in others if not each.blocks and each.min_tempo is Tempo.STOP]:
        told[digest(*_keys(advice))] = user.advice(advice)
    return Response(notices=told | _disclosures(projects, call))


def _disclosures(projects: Sequence[RunContext], call: Call) -> dict[str, str]:
    """A notice of the checks that the agent has silenced or weakened, if there are new ones.

    It does not wait for the gate: from the background, it would only show a turn later.
    """
    if not call.event.can_notify:
        return {}
    here = f"{call.root}{os.sep}"
    findings = [replace(f, path=f.path.removeprefix(here)) for f in tamper_notices.kept(call.state)]
    for context in projects:
        # The gate meets the same error, and tells of it.
        with suppress(OraclesError):
            findings += call.as_seen(tamper_notices.news(context, call.state), context.root)
    # Each has been held against what was seen before, so the notice needs a cause of its own.
    return {f"disclosed {call.request.started}": user.tampering(findings)} if findings else {}


def _was_asked(finding: Finding, root: Path, call: Call) -> bool:
    question = [_question(finding, root)]
    return finding.is_question and not call.state.store.not_given(WHOLE_SESSION, question)


def _question(finding: Finding, root: Path) -> str:
    return f"{finding.rule} {root / finding.path}"


def _keys(findings: Sequence[Finding], root: Path | None = None) -> list[str]:
    """One per finding, which stays the same when its line moves. It ends with the oracle's name."""
    counts = Counter(
        f"{digest(str(root), f.path, finding_log.kind_of(f))} {f.oracle}" for f in findings
    )
    return sorted(f"{number} {key}" for key, count in counts.items() for number in range(count))


def _oracle(key: str) -> str:
    return key.split(" ", 2)[-1]
