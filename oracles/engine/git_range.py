"""Checks the changes that `oracles check` has selected, and the history behind them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from oracles.checks.base import Oracle
from oracles.checks.context import RunContext
from oracles.core.change import Source, Unread
from oracles.core.finding import Outcome, Status, Tempo, Verdict
from oracles.engine import commit_checks, runner, selections
from oracles.engine.selections import Selection
from oracles.git import log
from oracles.leaks.mask import mask


def _failed_comparison(file: Unread) -> Outcome:
    reason = f"{file.path} was checked as a new file, since {file.reason}"
    return Outcome("git", Status.FAILED, mask(reason))


def check_range(
    selection: Selection, context: RunContext, tempo: Tempo, oracles: Sequence[Oracle]
) -> tuple[Verdict, dict[str, Source]]:
    """Return the verdict, and the checked text of each file that has a finding."""
    git = context.git
    context = replace(
        context,
        from_scratch=selection.everything or git is None,
        base=lambda: selections.start_commit(selection, git) if git else None,
        target=selection.base,
    )
    changes, unread = selections.select(selection, context)
    without_before = [file for file in unread if file.best_effort]
    unread = [file for file in unread if not file.best_effort]
    changes += [file.best_effort for file in without_before if file.best_effort]
    context = replace(context, unselected=selections.unselected_documents(selection, context))
    if git and changes:
        context = replace(context, overlay=selections.overlay(selection, git))
    verdict = runner.run_oracles(changes, context, tempo, oracles, unread)
    verdict += Verdict(outcomes=tuple(map(_failed_comparison, without_before)))
    if tempo is Tempo.STOP:
        verdict = runner.run_fallbacks(verdict, changes, context, oracles)

    if selection.base:
        verdict = _with_history(verdict, selection, context, oracles)
    elif verdict.findings and not selection.everything:
        verdict = _without_merged(verdict, selection, context, tempo, oracles)

    checked = {**context.overlay, **{change.path: change.after for change in changes}}
    return verdict, {
        path: checked.get(path) or Source(path, context.files.text(context.root / path))
        for path in {finding.path for finding in verdict.findings}
    }


def _without_merged(
    verdict: Verdict,
    selection: Selection,
    context: RunContext,
    tempo: Tempo,
    oracles: Sequence[Oracle],
) -> Verdict:
    """In the middle of a merge, drop the findings that the other parent had."""
    merged = context.git and context.git.commit("MERGE_HEAD")
    if not merged:
        return verdict
    against_merged, _ = selections.select(replace(selection, parent=merged), context)
    also_new = runner.run_oracles(against_merged, context, tempo, oracles)
    if also_new.failed:
        return verdict
    new = set(also_new.findings)
    return replace(verdict, findings=tuple(found for found in verdict.findings if found in new))


def _with_history(
    verdict: Verdict, selection: Selection, context: RunContext, oracles: Sequence[Oracle]
) -> Verdict:
    """Add the secrets that the commits since the base hold, and that its two ends do not show."""
    assert context.git
    assert selection.base
    base = context.git.commit(selection.base)
    commits = log.commit_ids(context.git, selection.tip or "HEAD", f"^{base}")
    history = commit_checks.check(commits, context, oracles)
    within = [selections.relative(path, context) for path in selection.paths] or [Path()]
    reported = {finding.identity for finding in verdict.findings if finding.blocks}
    findings = tuple(
        finding
        for finding in history.findings
        if finding.identity not in reported and any(map(Path(finding.path).is_relative_to, within))
    )
    listed = {replace(outcome, ms=0) for outcome in verdict.outcomes}
    outcomes = tuple(item for item in history.outcomes if replace(item, ms=0) not in listed)
    return verdict + Verdict(findings, outcomes)
