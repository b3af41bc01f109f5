"""Runs oracles on changes in parallel, and collects their new findings and outcomes."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

from oracles.checks import custom
from oracles.checks.base import ChangeOracle, Formatter, Oracle, TextOracle, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.registry import ORACLES
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.config import before_change
from oracles.core.change import Change, Source, Unread, paths_of
from oracles.core.errors import OraclesError
from oracles.core.finding import Basis, Finding, Outcome, Severity, Status, Tempo, Verdict
from oracles.engine import (
    budget,
    diff_checks,
    disabled,
    exclusions,
    file_checks,
    format_checks,
    habits,
    project_checks,
)
from oracles.engine.oracle_run import Run, mask_finding
from oracles.engine.tree_run import TreeRun
from oracles.system import threads


def all_oracles(workspace: Workspace) -> tuple[Oracle, ...]:
    """Return the built-in and custom oracles, enabled or not."""
    added = tuple(custom.oracles(workspace.settings))
    if not added:
        return ORACLES
    oracles = (*ORACLES, *added)
    # A command under a built-in's name takes its place.
    return tuple({oracle.name: oracle for oracle in oracles}.values())


def enabled_oracles(workspace: Workspace, tempo: Tempo, only: Collection[str] = ()) -> list[Oracle]:
    settings = workspace.settings
    return [
        oracle
        for oracle in all_oracles(workspace)
        if oracle.tempo <= tempo
        and (oracle.name in only or not only)
        # The changes themselves may have disabled a ChangeOracle, so `prepare_runs` decides.
        and (oracle.is_enabled(settings) or isinstance(oracle, ChangeOracle))
        and not (isinstance(oracle, Formatter) and settings.format == "off")
    ]


def for_users(oracles: Sequence[Oracle]) -> list[Oracle]:
    """Make the agent-only oracles advisory, for changes that a user may have made."""
    return [
        oracle if oracle.applies_to_users else replace(oracle, severity=Severity.ADVISE)
        for oracle in oracles
    ]


def prepare_runs(
    oracles: Sequence[Oracle], changes: Sequence[Change], context: RunContext, tempo: Tempo
) -> list[Run[Any]]:
    """Create a run for each enabled oracle, with its settings and deadline."""
    runs: list[Run[Any]] = []
    context = replace(context, tempo=tempo)
    for oracle in oracles:
        scoped = context
        if oracle.tempo is Tempo.WRITE and isinstance(oracle, TextOracle):
            # The guard against secrets is never deferred.
            scoped = replace(scoped, deadline=scoped.deadline.without_limit())
        if isinstance(oracle, ChangeOracle) and not scoped.from_scratch:
            settings = before_change.for_oracle(
                oracle.name, changes, context.settings, context.root, context.env
            )
            scoped = replace(scoped, settings=settings)
        if not oracle.is_enabled(scoped.settings):
            continue
        if isinstance(oracle, TreeOracle):
            runs.append(TreeRun(oracle, scoped, tempo, changes=changes))
        else:
            runs.append(Run(oracle, scoped, tempo))
    return runs


def run_oracles(
    changes: Sequence[Change],
    context: RunContext,
    tempo: Tempo,
    oracles: Sequence[Oracle],
    unread: Sequence[Unread] = (),
) -> Verdict:
    """Run `oracles` in parallel, and return by the context's deadline whatever they do."""
    paths = [change.after.path for change in changes if change.after]
    paths += [file.path for file in unread]
    unlinted = set()
    if any(map(_skips_excluded, oracles)):
        unlinted = exclusions.unlinted(paths, changes, context)
    generated = exclusions.newly_generated(changes, context) if unlinted else set()

    runs = prepare_runs(oracles, changes, context, tempo)
    # At the end of a turn many tools wait for a lock, and a few milliseconds do not matter.
    start = threads.start if tempo is Tempo.STOP else threads.start_in_turn
    futures, built_in = {}, {}
    # Start external tools first: they run on their own, while built-in oracles share the GIL.
    for run in sorted(runs, key=lambda run: run.oracle.any_file):
        excluded = unlinted if _skips_excluded(run.oracle) else set()
        if isinstance(run.oracle, TextOracle):
            excluded = excluded - generated
        wanted = paths
        if isinstance(run.oracle, TreeOracle | ChangeOracle):
            wanted = paths_of(changes)
        elif _reviews(run):
            wanted = paths + paths_of(changes)
        plans = (run.plan(path) for path in wanted if path not in excluded)
        if plan := next(filter(None, plans), None):
            work = partial(_run_one, run, changes, unread, excluded)
            if plan.program:
                futures[run] = start(work)
            else:
                built_in[run] = work
    futures |= {run: start(work) for run, work in built_in.items()}

    budget.wait_for([(run, futures[run]) for run in runs if run in futures], changes)

    found: list[Finding] = []
    outcomes: list[Outcome] = []
    for run in runs:
        future = futures.get(run)
        if future and future.done():
            result = future.result()
            advisory = generated if _skips_excluded(run.oracle) else set()
            found += exclusions.as_advice(result.findings, advisory)
            outcomes += result.outcomes
            continue
        if future:
            run.note_timeout()
        outcomes += run.outcomes()
    findings = _without_repeats(found)
    findings.sort(key=attrgetter("path", "span", "oracle", "rule"))
    return disabled.without_echoes(Verdict(tuple(findings), tuple(outcomes)))


def _without_repeats(findings: Sequence[Finding]) -> list[Finding]:
    """Drop our guess at a syntax error where the project's own tool has reported it."""
    theirs = [found for found in findings if found.blocks and found.basis is not Basis.GUESS]
    unparsed = {finding.path for finding in theirs if finding.is_parse_error}
    # A language server does not say which of its errors are about syntax.
    lines = {(finding.path, finding.span.line) for finding in theirs}

    def is_repeat(finding: Finding) -> bool:
        is_reported = finding.path in unparsed or (finding.path, finding.span.line) in lines
        return is_reported and finding.is_parse_error and finding.basis is Basis.GUESS

    return [finding for finding in findings if not is_repeat(finding)]


def _skips_excluded(oracle: Oracle) -> bool:
    # A change to an excluded file can break a tree, so a TreeOracle's findings are filtered later.
    if isinstance(oracle, TextOracle):
        return oracle.respects_excludes
    return isinstance(oracle, Formatter)


def _reviews(run: Run[Any]) -> bool:
    is_due = run.tempo is Tempo.STOP and not run.context.from_scratch
    return is_due and isinstance(run.oracle, TextOracle) and run.oracle.review is not None


def _run_one(
    run: Run[Any], changes: Sequence[Change], unread: Sequence[Unread], excluded: Collection[str]
) -> Verdict:
    all_changes = changes
    changes = [change for change in changes if not change.after or change.path not in excluded]
    findings: list[Finding] = []
    with run.noting_errors():
        if isinstance(run, TreeRun):
            findings = project_checks.check(run)
        elif isinstance(run.oracle, ChangeOracle):
            findings = diff_checks.check(changes, run)
        elif isinstance(run.oracle, Formatter):
            findings = format_checks.check(changes, run, partial(refused_by_linters, run.context))
        else:
            findings = file_checks.check(changes, run)
            if _reviews(run):
                review = partial(run.oracle.review, all_changes)
                found = run.call(lambda context: list(review(context)), Plan())
                findings += [mask_finding(f, Source(f.path, "")) for f in found if run.is_due(f)]
        findings += disabled.check(all_changes, run)
    for file in unread:
        expected = file.path in excluded or (file.binary and run.oracle.any_file)
        if not expected and not isinstance(run.oracle, TreeOracle) and run.plan(file.path):
            run.note(Status.SKIPPED, f"{file.path}: {file.reason}")
    findings = list(map(run.as_configured, findings))
    with run.noting_errors():
        findings = habits.weigh(findings, changes, run)
    return Verdict(tuple(findings), run.outcomes())


def refused_by_linters(context: RunContext, rewrites: Sequence[Change]) -> set[str]:
    """Return the paths in which a formatter's rewrite would bring a blocking finding."""
    linters = [
        oracle
        for oracle in enabled_oracles(context, Tempo.EDIT)
        if isinstance(oracle, TextOracle) and not (oracle.any_file or oracle.reads_others)
    ]
    verdict = run_oracles(rewrites, replace(context, from_scratch=False), Tempo.EDIT, linters)
    return {finding.path for finding in verdict.findings if finding.blocks}


def run_fallbacks(
    verdict: Verdict, changes: Sequence[Change], context: RunContext, oracles: Sequence[Oracle]
) -> Verdict:
    """Run superseded oracles on the files whose superseding oracle could not run."""
    ran = {outcome.oracle for outcome in verdict.outcomes if outcome.status is Status.RAN}
    skipped = {outcome.oracle for outcome in verdict.outcomes} - ran
    if not skipped:
        return verdict
    fallback = replace(context, skipped_oracles=context.skipped_oracles | skipped)
    for oracle in oracles:
        with suppress(OraclesError):
            unchecked = [
                change
                for change in changes
                if oracle.is_superseded(change.path, context)
                and not oracle.is_superseded(change.path, fallback)
            ]
            if unchecked:
                # Keep only the findings: the compiler's outcome already explains the gap.
                verdict += Verdict(run_oracles(unchecked, fallback, Tempo.STOP, [oracle]).findings)
    return verdict
