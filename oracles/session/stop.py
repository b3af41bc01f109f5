"""Stop: which of its two entries runs the gate.

Stop has two entries in the settings. Where a person attends, the one in the background runs the
gate and can wake the agent later. In a headless run the host would lose that wake, so the plain one
runs the gate and holds the stop.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path

from oracles.checks.project import Project
from oracles.core.errors import OraclesError
from oracles.core.finding import Verdict
from oracles.hosts.claude.replies import Answer
from oracles.session import finding_history, gate, memory_hooks, metrics, reckoning
from oracles.session.hook_call import ATTENDED, Call, notices

GATE_SECONDS = 1740
"""A minute short of the hook's own timeout, after which the host would end us in silence."""


def stop(call: Call) -> Answer:
    attended = call.request.env.get(ATTENDED) == "1"
    # The host sends another Stop once the subagents are done.
    if call.payload.has_subagents_at_work or (call.in_background and not attended):
        return Answer()
    # Beside a gate in the background, the plain entry can only tell the person what is known.
    runs = call.in_background or not attended
    projects = [_project(root, call) for root in call.ledger.roots()]
    call.tally.chores.append(lambda: finding_history.drop_denied(call.ledger))
    verdicts, troubles = _judge(projects, call, runs)
    if call.request.abandoned.is_set():
        return Answer()
    answer = reckoning.answer(projects, verdicts, troubles, call, is_fresh=runs)
    recorded = memory_hooks.at_stop(projects, call, may_ask=runs and not answer.blocks)
    told = {**answer.notices, **recorded.notices}
    return replace(recorded if recorded.blocks else answer, notices=told)


def _judge(
    projects: list[Project], call: Call, runs: bool
) -> tuple[dict[Path, Verdict], dict[str, str]]:
    """The verdict on each work tree that has one, and notices of what could not be checked."""
    verdicts: dict[Path, Verdict] = {}
    told: dict[str, str] = {}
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
        if found is not None:
            told |= notices(project, found)
            metrics.note_stop(found, project, call, is_fresh=runs)
            verdicts[root] = found
    return verdicts, told


def _project(root: Path, call: Call) -> Project:
    project = call.project(root)
    return replace(
        project, deadline=replace(project.deadline, at=call.request.started + GATE_SECONDS)
    )
