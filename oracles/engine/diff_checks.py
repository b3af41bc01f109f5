"""Runs an oracle that reads both sides of some changes."""

from collections.abc import Sequence
from dataclasses import replace

from oracles.checks.base import ChangeOracle
from oracles.checks.tools import Plan
from oracles.core.change import Change, Source, paths_of
from oracles.core.finding import Finding
from oracles.engine import exclusions
from oracles.engine.oracle_run import Run, mask_finding


def check(changes: Sequence[Change], run: Run[ChangeOracle]) -> list[Finding]:
    # By the run's own settings, which may be from before the changes.
    left_out = exclusions.unlinted(paths_of(changes), changes, run.context)
    if left_out:
        left_out -= set(run.oracle.watched_files(run.context))

    def is_read(side: Source | None) -> bool:
        return bool(side and side.path not in left_out and run.plan(side.path))

    # A file that is moved out of sight is as good as deleted.
    seen = [
        change if is_read(change.after) else replace(change, after=None)
        for change in changes
        if is_read(change.after) or is_read(change.before)
    ]
    if not run.oracle.applies(seen, run.context):
        return []
    texts = {side.path: side for each in seen for side in (each.before, each.after) if side}
    return [
        mask_finding(finding, texts.get(finding.path) or Source(finding.path, ""))
        for finding in run.call(lambda context: list(run.oracle.inspect(seen, context)), Plan())
        if run.is_due(finding)
    ]
