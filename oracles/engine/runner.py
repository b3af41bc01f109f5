"""The engine: changes and a tempo in, new findings and outcomes out."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from oracles.checks import custom
from oracles.checks.base import ChangeOracle, Formatter, Oracle, TextOracle, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.registry import ORACLES
from oracles.checks.workspace import Workspace
from oracles.config import before_change
from oracles.core.change import Change, Unread, paths_of
from oracles.core.errors import OraclesError
from oracles.core.finding import Finding, Severity, Status, Tempo, Verdict
from oracles.engine import (
    budget,
    diff_checks,
    exclusions,
    file_checks,
    format_checks,
    project_checks,
)
from oracles.engine.oracle_run import Run
from oracles.system import threads


def all_oracles(workspace: Workspace) -> tuple[Oracle, ...]:
    """Ours and the team's own, whether or not they are switched on."""
    every = (*ORACLES, *custom.oracles(workspace.settings))
    # A command under a built-in's name takes its place.
    return tuple({oracle.name: oracle for oracle in every}.values())


def enabled_oracles(workspace: Workspace, tempo: Tempo, only: Collection[str] = ()) -> list[Oracle]:
    settings = workspace.settings
    return [
        oracle
        for oracle in all_oracles(workspace)
        if oracle.tempo <= tempo
        and (oracle.name in only or not only)
        # Whether such a one is on depends on the changes, which may be what switched it off.
        and (settings.of(oracle.name).enabled or isinstance(oracle, ChangeOracle))
        and not (isinstance(oracle, Formatter) and settings.format == "off")
    ]


def for_users(oracles: Sequence[Oracle]) -> list[Oracle]:
    """For changes that may be a person's own: an oracle that only binds agents then advises."""
    return [
        each if each.applies_to_users else replace(each, severity=Severity.ADVISE)
        for each in oracles
    ]


def prepare_runs(
    oracles: Sequence[Oracle], changes: Sequence[Change], context: RunContext, tempo: Tempo
) -> list[Run[Oracle]]:
    """A run for each oracle that is switched on, with the settings and deadline that bind it."""
    runs = []
    for oracle in oracles:
        own = replace(context, tempo=tempo)
        if oracle.tempo is Tempo.WRITE and isinstance(oracle, TextOracle):
            # The guard against secrets is never put off.
            own = replace(own, deadline=own.deadline.lifted())
        if isinstance(oracle, ChangeOracle) and not own.from_scratch:
            settings = before_change.for_oracle(
                oracle.name, changes, own.settings, own.root, own.env
            )
            own = replace(own, settings=settings)
        if own.settings.of(oracle.name).enabled:
            runs.append(Run(oracle, own, tempo))
    return runs


def run_oracles(
    changes: Sequence[Change],
    context: RunContext,
    tempo: Tempo,
    oracles: Sequence[Oracle],
    unread: Sequence[Unread] = (),
) -> Verdict:
    """Runs `oracles` side by side, and returns by the project's deadline whatever they do."""
    paths = [change.after.path for change in changes if change.after]
    paths += [file.path for file in unread]
    unlinted = exclusions.unlinted(paths, changes, context) if any(map(_lints, oracles)) else set()

    runs = prepare_runs(oracles, changes, context, tempo)
    futures = {}
    # Tools first: they get on with it by themselves, while our own oracles share one interpreter.
    for run in sorted(runs, key=lambda run: run.oracle.any_file):
        left_out = unlinted if _lints(run.oracle) else set()
        wanted = paths
        if isinstance(run.oracle, TreeOracle | ChangeOracle):
            wanted = paths_of(changes)
        if any(run.plan(path) for path in wanted if path not in left_out):
            futures[run.oracle] = threads.start(partial(_verdict, run, changes, unread, left_out))

    budget.wait_for([(run, futures[run.oracle]) for run in runs if run.oracle in futures], changes)

    verdict = Verdict()
    for run in runs:
        future = futures.get(run.oracle)
        if future and future.done():
            verdict += future.result()
            continue
        if future:
            run.note_lateness()
        verdict += Verdict(outcomes=run.outcomes())
    return replace(verdict, findings=tuple(sorted(verdict.findings, key=_reading_order)))


def _lints(oracle: Oracle) -> bool:
    """Whether excluded, vendored and generated files are kept from it.

    A change to one of those can break a tree, so there the findings are sifted instead.
    """
    return (
        oracle.respects_excludes
        if isinstance(oracle, TextOracle)
        else isinstance(oracle, Formatter)
    )


def _verdict(
    run: Run[Any], changes: Sequence[Change], unread: Sequence[Unread], left_out: Collection[str]
) -> Verdict:
    changes = [each for each in changes if each.after is None or each.after.path not in left_out]
    findings: list[Finding] = []
    with run.noting_errors():
        if isinstance(run.oracle, TreeOracle):
            findings = project_checks.check(changes, run)
        elif isinstance(run.oracle, ChangeOracle):
            findings = diff_checks.check(changes, run)
        elif isinstance(run.oracle, Formatter):
            findings = format_checks.check(changes, run)
        else:
            findings = file_checks.check(changes, run)
    for file in unread:
        expected = file.path in left_out or (file.binary and run.oracle.any_file)
        if not expected and not isinstance(run.oracle, TreeOracle) and run.plan(file.path):
            run.note(Status.SKIPPED, f"{file.path}: {file.reason}")
    if severity := run.settings.severity or run.oracle.severity:
        findings = [replace(finding, severity=severity) for finding in findings]
    return Verdict(tuple(findings), run.outcomes())


def _reading_order(finding: Finding) -> tuple[object, ...]:
    return finding.path, finding.span, finding.oracle, finding.rule


def run_fallbacks(
    verdict: Verdict, changes: Sequence[Change], context: RunContext, oracles: Sequence[Oracle]
) -> Verdict:
    """`verdict`, with the say of each of `oracles` that gave way to one that then had none."""
    ran = {outcome.oracle for outcome in verdict.outcomes if outcome.status is Status.RAN}
    idle = {outcome.oracle for outcome in verdict.outcomes} - ran
    without = replace(context, skipped_oracles=context.skipped_oracles | idle)
    for oracle in oracles if idle else ():
        with suppress(OraclesError):
            unjudged = [
                change
                for change in changes
                if oracle.is_superseded(change.path, context)
                and not oracle.is_superseded(change.path, without)
            ]
            if unjudged:
                # Why the compiler did not run has been said, and is reason enough.
                verdict += Verdict(run_oracles(unjudged, without, Tempo.STOP, [oracle]).findings)
    return verdict
