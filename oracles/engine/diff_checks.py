"""Runs a `ChangeOracle` on the changes that it applies to."""

from collections.abc import Sequence
from dataclasses import replace

from oracles.checks.base import ChangeOracle
from oracles.checks.tools import Plan
from oracles.core.change import Change, Source, paths_of
from oracles.core.finding import Finding
from oracles.engine import exclusions
from oracles.engine.oracle_run import Run, mask_finding


def check(changes: Sequence[Change], run: Run[ChangeOracle]) -> list[Finding]:
    # This uses the run's settings, which may be those from before the changes.
    excluded = exclusions.unlinted(paths_of(changes), changes, run.context)
    if excluded:
        excluded -= set(run.oracle.watched_files(run.context))

    def is_read(side: Source | None) -> bool:
        return bool(side and side.path not in excluded and run.plan(side.path))

    # A file that moved to an unchecked path counts as deleted.
    seen = [
        change if is_read(change.after) else replace(change, after=None)
        for change in changes
        if is_read(change.after) or is_read(change.before)
    ]
    if not run.oracle.applies(seen, run.context):
        return []
    texts = {side.path: side for change in seen for side in (change.before, change.after) if side}
    return [
        mask_finding(finding, texts.get(finding.path) or Source(finding.path, ""))
        for finding in run.call(lambda context: list(run.oracle.inspect(seen, context)), Plan())
        if run.is_due(finding)
    ]
