"""At the end of a turn a language server gives way to its compiler, unless that did not run."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from oracles.checks.base import Oracle
from oracles.checks.project import Project
from oracles.core.change import Change
from oracles.core.errors import OraclesError
from oracles.core.finding import Status, Tempo, Verdict
from oracles.engine.runner import judge


def completed(
    verdict: Verdict, changes: Sequence[Change], project: Project, oracles: Sequence[Oracle]
) -> Verdict:
    """`verdict`, with the say of each of `oracles` that gave way to one that then had none."""
    ran = {outcome.oracle for outcome in verdict.outcomes if outcome.status is Status.RAN}
    idle = {outcome.oracle for outcome in verdict.outcomes} - ran
    without = replace(project, idle=project.idle | idle)
    for oracle in oracles if idle else ():
        with suppress(OraclesError):
            unjudged = [
                change
                for change in changes
                if oracle.is_superseded(change.path, project)
                and not oracle.is_superseded(change.path, without)
            ]
            if unjudged:
                # Why the compiler did not run has been said, and is reason enough.
                verdict += Verdict(judge(unjudged, without, Tempo.STOP, [oracle]).findings)
    return verdict
