"""Reports all of a file's diagnostics, old or new, in the format of `oracles check`."""

import time
from pathlib import Path

from oracles.checks.base import Problem
from oracles.checks.lsp import lsp_oracle
from oracles.core.change import Source
from oracles.core.errors import OraclesError, OutOfTimeError
from oracles.core.finding import Finding, Outcome, Status, Verdict
from oracles.engine.oracle_run import mask_finding
from oracles.leaks.mask import mask
from oracles.lsp import diagnostics, pool
from oracles.queries.query_context import RETRY_HINT, QueryContext
from oracles.report import json, text
from oracles.report.check_report import Report


def report(file: Path, as_json: bool, lookup: QueryContext) -> tuple[list[str], int]:
    """Return the lines to print and the exit status."""
    source = Source(lookup.path(file), lookup.text(file))
    started = time.monotonic()
    try:
        launch = lookup.launch(lookup.context.root / source.path)
        results = list(lsp_oracle.diagnose([source], launch, lookup.context))
        if not results:
            lsp_oracle.confirm_checked(source, launch, lookup.context)
        findings = [mask_finding(item, source) for item in results if isinstance(item, Finding)]
        problems = {(item.status, item.reason) for item in results if isinstance(item, Problem)}
        if (spec := launch.kind).leaves_out:
            gap = f"{spec.name} leaves {spec.leaves_out} to {spec.compiler}"
            problems.add((Status.SKIPPED, f"{gap}; run `oracles check --only {spec.compiler}`"))
        server = pool.slot(launch).server
        statuses = [(Status.RAN, diagnostics.caveat(server) if server else None), *sorted(problems)]
    except OraclesError as error:
        # Even a missing server is a failure here, since nothing else was asked for.
        reason = f"{error}; {RETRY_HINT}" if isinstance(error, OutOfTimeError) else str(error)
        findings, statuses = [], [(Status.FAILED, reason)]
    ms = round((time.monotonic() - started) * 1000)
    outcomes = [Outcome(lsp_oracle.NAME, status, why and mask(why), ms) for status, why in statuses]
    verdict = Verdict(tuple(sorted(findings, key=lambda finding: finding.span)), tuple(outcomes))

    result = Report(verdict, {source.path: source})
    remarks = [run.reason for run in outcomes if run.status is Status.RAN and run.reason]
    lines = [json.render(result)] if as_json else [text.render(result), *remarks]
    return lines, 2 if verdict.failed else int(verdict.blocks)
