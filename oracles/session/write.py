"""The `write` tempo: judges a text that is not on the disk yet."""

from dataclasses import replace

from oracles.checks import secrets
from oracles.checks.project import Project
from oracles.core.change import Change, Source, Unread
from oracles.core.finding import Tempo, Verdict
from oracles.engine import exclusions
from oracles.engine.runner import enabled, judge
from oracles.state.ledger import Ledger
from oracles.system import files


def guard(change: Change, project: Project, ledger: Ledger) -> Verdict:
    """What must keep the change off the disk. Advice can wait until the edit is made."""
    assert change.after
    path, oracles = change.after.path, enabled(project, Tempo.WRITE)
    unread = []
    if len(change.after.text) > files.SIZE_LIMIT:
        # What it would replace may be a person's note.
        change, unread = replace(change, after=Source(path, "")), [Unread(path, files.TOO_LARGE)]
    verdict = judge([change], project, Tempo.WRITE, oracles, unread)
    # The ledger and git are asked last, as nearly every write is clean.
    if any(each.oracle != secrets.ORACLE.name for each in verdict.findings):
        # The agent may be putting a note back as it found it.
        (recalled,) = ledger.recall(project.root, [change], project.git)
        verdict = judge([recalled], project, Tempo.WRITE, oracles, unread)
    if verdict.blocks and exclusions.is_ignored(path, project):
        # That is where a secret belongs.
        kept = (each for each in verdict.findings if each.oracle != secrets.ORACLE.name)
        verdict = Verdict(tuple(kept))
    return replace(verdict, findings=tuple(each for each in verdict.findings if each.blocks))
