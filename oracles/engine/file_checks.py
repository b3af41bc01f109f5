"""Runs a `TextOracle` on both sides of some changes, and keeps the new findings."""

from collections.abc import Iterable, Sequence

from oracles.checks.base import Problem, TextOracle
from oracles.checks.context import RunContext
from oracles.core.change import Change, Source
from oracles.core.finding import Finding
from oracles.core.new_findings import new_findings
from oracles.engine.oracle_run import Batch, Run, mask_finding
from oracles.system import threads

_Found = dict[Source, list[Finding]]


def check(changes: Sequence[Change], run: Run[TextOracle]) -> list[Finding]:
    found: _Found = {}
    _collect((change.after for change in changes), run, found)
    # Drop the files that could not be checked: their findings are neither old nor new.
    changes = [change for change in changes if change.after is None or change.after in found]
    new = [finding for findings in found.values() for finding in findings if run.is_due(finding)]

    # Most old findings are in the same file's previous version, so widen the search in steps.
    flagged = [change for change in changes if change.after and found[change.after]]
    for earlier in (
        # An oracle that reads other files has to see them all as they were.
        [change.before for change in (changes if run.oracle.reads_others else flagged)],
        [change.before for change in changes],
        [change.first for change in changes],
    ):
        if not new:
            break
        failed = _collect(earlier, run, found)
        changes = [change for change in changes if not {change.before, change.first} & failed]
        new = [finding for finding in new_findings(changes, found) if run.is_due(finding)]
    by_path = {change.path: change for change in changes if change.after}
    confirmed = (run.oracle.confirm(finding, by_path[finding.path]) for finding in new)
    return [finding for finding in confirmed if finding]


def _collect(sources: Iterable[Source | None], run: Run[TextOracle], found: _Found) -> set[Source]:
    """Add the sources that `found` lacks to it. Return those that could not be checked."""
    batches = run.batches(source for source in sources if source and source not in found)
    for result in threads.map_parallel(lambda batch: _inspect(batch, run), batches):
        found |= result
    return {source for _, group in batches for source in group if source not in found}


def _inspect(batch: Batch, run: Run[TextOracle]) -> _Found:
    plan, sources = batch
    by_path = {source.path: source for source in sources}

    def work(context: RunContext) -> list[Finding | Problem]:
        return [
            mask_finding(item, by_path[item.path]) if isinstance(item, Finding) else item
            for item in run.oracle.inspect(sources, plan, context)
        ]

    with run.noting_errors():
        found: _Found = {source: [] for source in sources}
        for item in run.call(work, plan, sources):
            if isinstance(item, Problem):
                run.note_problem(item)
            else:
                found[by_path[item.path]].append(run.as_judged(item, plan))
        return found
    return {}
