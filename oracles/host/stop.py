"""Stop: when the gate runs, and whom it tells.

Stop has two entries in the settings. Where a person attends, the one in the background runs the
gate and can wake the agent later. In a headless run the host would lose that wake, so the plain one
runs the gate and holds the stop.
"""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from oracles.checks.project import Project
from oracles.core.errors import OraclesError
from oracles.core.finding import Finding, Status, Tempo, Verdict
from oracles.core.newness import likeness
from oracles.engine import aftermath, disclosure, gate, workspace
from oracles.host import continuity, recording
from oracles.host.call import Call, notices
from oracles.host.replies import Answer
from oracles.report import agent, person
from oracles.state import dialogue, given
from oracles.state.cache import digest

GATE_SECONDS = 1740
"""A minute short of the hook's own timeout, after which the host would end us in silence."""


def stop(call: Call) -> Answer:
    attended = call.request.env.get("CLAUDE_CODE_SESSION_ATTENDED") == "1"
    # The host sends another Stop once the subagents are done.
    if call.payload.has_subagents_at_work or (call.in_background and not attended):
        return Answer()
    # Beside a gate in the background, the plain entry can only tell the person what is known.
    runs = call.in_background or not attended
    projects = [_project(root, call) for root in call.ledger.roots()]
    call.tally.chores.append(lambda: aftermath.drop_denied(call.ledger))
    answer = _judge(projects, call, runs)
    if call.request.abandoned.is_set():
        return answer
    recorded = continuity.at_stop(projects, call, may_ask=runs and not answer.blocks)
    told = {**answer.notices, **recorded.notices}
    return replace(recorded if recorded.blocks else answer, notices=told)


def _judge(projects: list[Project], call: Call, runs: bool) -> Answer:
    verdict, told, complete = Verdict(), {}, True
    keys: list[str] = []
    questions: list[str] = []
    for project in projects:
        root = project.root
        try:
            if runs:
                found = gate.review(project, partial(_project, root, call), call.ledger)
            else:
                found = gate.remembered(project, call.ledger)
        except OraclesError as error:
            line = f"the turn's work in {root} was not checked: {error}"
            told[line], found = line, None
            call.tally.failed = True
        if found is None:
            complete = False
        else:
            told |= notices(project, found)
            recording.note_stop(found, project, call, is_fresh=runs)
            found = _without_asked(found, root, call)
            questions += [_question(each, root) for each in found.findings if each.is_question]
            keys += _keys([each for each in found.findings if each.blocks], root)
            verdict += replace(found, findings=call.as_seen(found.findings, root))
    if call.request.abandoned.is_set():
        return Answer()
    if not (runs or complete):
        return Answer(notices=_disclosures(projects, call))

    if runs and complete:
        unsure = {each.oracle for each in verdict.outcomes if each.status is not Status.RAN}
        dialogue.forget_mended(
            lambda key: key not in keys and _oracle(key) not in unsure, call.ledger
        )
    if runs and dialogue.claim_wake(keys, call.ledger):
        given.claim(given.SESSION, questions, call.ledger)
        for_agent = [each for each in verdict.findings if each.blocks or not each.disclosed]
        return Answer(agent.at_stop(for_agent), blocks=True, notices=told)

    others = [finding for finding in verdict.findings if not finding.disclosed]
    left = [finding for finding in others if finding.blocks]
    if left and not dialogue.would_wake(keys, call.ledger):
        told[digest(*_keys(left))] = person.left_open(left)
    # Other advice was given to the agent with the edit.
    if advice := [each for each in others if not each.blocks and each.due is Tempo.STOP]:
        told[digest(*_keys(advice))] = person.advice(advice)
    return Answer(notices=told | _disclosures(projects, call))


def _disclosures(projects: list[Project], call: Call) -> dict[str, str]:
    """They do not wait for the gate: from the background, they would only show a turn later."""
    if call.in_background:
        return {}
    here = f"{workspace.root_of(call.payload.cwd, call.payload.cwd)}{os.sep}"
    findings = [replace(f, path=f.path.removeprefix(here)) for f in disclosure.kept(call.ledger)]
    for project in projects:
        # The gate meets the same error, and tells of it.
        with suppress(OraclesError):
            findings += call.as_seen(disclosure.news(project, call.ledger), project.root)
    # Each has been held against what was seen before, so the notice needs a cause of its own.
    return {f"disclosed {call.request.started}": person.disclosed(findings)} if findings else {}


def _without_asked(verdict: Verdict, root: Path, call: Call) -> Verdict:
    def is_open(finding: Finding) -> bool:
        question = [_question(finding, root)]
        return not finding.is_question or bool(given.lacking(given.SESSION, question, call.ledger))

    return replace(verdict, findings=tuple(filter(is_open, verdict.findings)))


def _question(finding: Finding, root: Path) -> str:
    return f"{finding.rule} {root / finding.path}"


def _project(root: Path, call: Call) -> Project:
    project = call.project(root)
    return replace(
        project, deadline=replace(project.deadline, at=call.request.started + GATE_SECONDS)
    )


def _keys(findings: Sequence[Finding], root: Path | None = None) -> list[str]:
    """One per finding, which stays the same when its line moves."""
    counts = Counter(f"{digest(str(root), f.path, *likeness(f))} {f.oracle}" for f in findings)
    return sorted(f"{number} {key}" for key, count in counts.items() for number in range(count))


def _oracle(key: str) -> str:
    return key.split(" ", 2)[-1]
