"""The `write` tempo: checks the text that the agent proposes, and may deny the write."""

from dataclasses import replace
from functools import partial

from oracles.checks import secrets
from oracles.checks.context import RunContext
from oracles.core.change import Change, Source, Unread
from oracles.core.finding import Tempo, Verdict
from oracles.engine import exclusions
from oracles.engine.runner import enabled_oracles, run_oracles
from oracles.report import agent
from oracles.session import (
    assessments,
    guesses,
    hand_edits,
    path_rules,
)
from oracles.session.events import BeforeWrite, Response, Write
from oracles.session.hook_call import Call, notices
from oracles.state.ledger import Kind
from oracles.state.session_state import SessionState
from oracles.system import files


def before(event: BeforeWrite, call: Call) -> Response:
    return sum((_before(write, call) for write in event.writes), Response())


def _before(write: Write, call: Call) -> Response:
    context = call.open(write.file.parent)
    change = write.change_in(context.root)
    path, current = change.path, change.before

    verdict = _check_write(change, context, call.state)
    for_user = notices(context, verdict)
    call.tally.note(verdict, Tempo.WRITE)
    by_hand = hand_edits.find(current, context) if current and change.after else []
    if findings := guesses.at_write([*verdict.findings, *by_hand], call.state):
        # No later check could tell whether a hand edit was given up.
        to_fix = [finding for finding in findings if finding not in by_hand]
        call.state.findings.record(to_fix, Tempo.WRITE, lambda _: write.after, context.root)
        return Response(agent.denial(findings), blocks=True, notices=for_user)
    if current is None and (rules := path_rules.before_creating(path, context, call)):
        return Response(rules, blocks=True, notices=for_user)
    hand_edits.LET_THROUGH.save(by_hand, context.root, call.state)

    if write.deletes or len(write.after) > files.SIZE_LIMIT:
        return Response(notices=for_user)
    if call.capabilities.gives_earlier_text:
        call.tally.after_reply.append(partial(_record_proposal, change, context, call))
    return Response(
        notices=for_user, afterwards=(partial(assessments.prefetch, change, context, call),)
    )


def _record_proposal(change: Change, context: RunContext, call: Call) -> None:
    """Record the write in case its second hook never comes, or another agent's command sees it."""
    ledger = call.state.ledger
    is_done = change.path in ledger.paths(context.root, call.tally.began)
    if not is_done and not exclusions.is_ignored(change.path, context):
        ledger.record(context.root, [change], context.git, Kind.PROPOSED)


def _check_write(change: Change, context: RunContext, state: SessionState) -> Verdict:
    """Return the findings that must deny the write. Advice waits until after the edit."""
    path, oracles = change.path, enabled_oracles(context, Tempo.WRITE)
    unread = []
    if change.after and len(change.after.text) > files.SIZE_LIMIT:
        # Still check it as an empty file, since it may overwrite a user's note.
        change, unread = replace(change, after=Source(path, "")), [Unread(path, files.TOO_LARGE)]
    verdict = run_oracles([change], context, Tempo.WRITE, oracles, unread)
    # Consult the ledger and git only now, since nearly every write is clean.
    if any(finding.oracle != secrets.ORACLE.name for finding in verdict.findings):
        # The agent may be restoring a note to its original text.
        (recalled,) = state.ledger.recall(context.root, [change], context.git)
        verdict = run_oracles([recalled], context, Tempo.WRITE, oracles, unread)
    if verdict.blocks and exclusions.is_ignored(path, context):
        # An ignored file is the right place for a secret.
        kept = (finding for finding in verdict.findings if finding.oracle != secrets.ORACLE.name)
        verdict = Verdict(tuple(kept))
    blocking = tuple(finding for finding in verdict.findings if finding.blocks)
    return replace(verdict, findings=blocking)
