"""What `oracles check` does: judges a selection of changes that git knows of."""

from collections.abc import Sequence
from dataclasses import replace

from oracles.checks.base import Oracle
from oracles.checks.project import Project
from oracles.core.change import Source
from oracles.core.finding import Tempo, Verdict
from oracles.engine import stand_ins
from oracles.engine.git_range import Selection, passed_over, select, unstaged
from oracles.engine.runner import judge


def review(
    selection: Selection, project: Project, tempo: Tempo, oracles: Sequence[Oracle]
) -> tuple[Verdict, dict[str, Source]]:
    """The verdict, and the judged text of each file that has a finding."""
    git = project.git
    project = replace(project, from_scratch=selection.everything or git is None)
    changes, unread = select(selection, project)
    project = replace(project, unselected=passed_over(selection, project))
    if selection.staged and changes:
        project = replace(project, overlay=unstaged(project))
    verdict = judge(changes, project, tempo, oracles, unread)
    if tempo is Tempo.STOP:
        verdict = stand_ins.completed(verdict, changes, project, oracles)

    # In the middle of a merge, what either parent had is old.
    against_head = git and verdict.findings and not selection.base and not selection.everything
    if git and against_head and (merged := git.commit("MERGE_HEAD")):
        against_merged, _ = select(replace(selection, parent=merged), project)
        also_new = judge(against_merged, project, tempo, oracles)
        if not also_new.failed:
            new = set(also_new.findings)
            verdict = replace(verdict, findings=tuple(f for f in verdict.findings if f in new))

    judged = {**project.overlay, **{change.path: change.after for change in changes}}
    return verdict, {
        path: judged.get(path) or Source(path, project.text(project.root / path))
        for path in {finding.path for finding in verdict.findings}
    }
