"""All that a server finds in one file, old or new, reported as `oracles check` would."""

import time
from pathlib import Path

from oracles.checks.lsp import lsp_oracle
from oracles.core.change import Source
from oracles.core.errors import OraclesError, OutOfTimeError
from oracles.core.finding import Finding, Outcome, Status, Verdict
from oracles.engine.oracle_run import mask_finding
from oracles.leaks.mask import mask
from oracles.lsp import diagnostics, pool
from oracles.queries.query_context import PATIENCE, QueryContext
from oracles.report import json, text
from oracles.report.check_report import Report


def report(file: Path, as_json: bool, inquiry: QueryContext) -> tuple[list[str], int]:
    """The lines to print, and the exit status."""
    source = Source(inquiry.path(file), inquiry.context.files.text(file))
    started = time.monotonic()
    try:
        found, endings = _diagnose(source, inquiry)
    except OraclesError as error:
        # Even a missing server is a failure here, since nothing else was asked for.
        reason = f"{error}; {PATIENCE}" if isinstance(error, OutOfTimeError) else str(error)
        found, endings = [], [(Status.FAILED, reason)]
    ms = round((time.monotonic() - started) * 1000)
    outcomes = [Outcome(lsp_oracle.NAME, status, why and mask(why), ms) for status, why in endings]
    verdict = Verdict(tuple(found), tuple(outcomes))

    whole = Report(verdict, {source.path: source})
    remarks = [each.reason for each in outcomes if each.status is Status.RAN and each.reason]
    lines = [json.render(whole)] if as_json else [text.render(whole), *remarks]
    return lines, 2 if verdict.failed else int(verdict.blocks)


def _diagnose(
    source: Source, inquiry: QueryContext
) -> tuple[list[Finding], list[tuple[Status, str | None]]]:
    launch = inquiry.launch(inquiry.context.root / source.path)
    results = list(lsp_oracle.diagnose([source], launch, inquiry.context))
    if not results:
        lsp_oracle.confirm_checked(source, launch, inquiry.context)
    found = [mask_finding(each, source) for each in results if isinstance(each, Finding)]
    problems = {(each.status, each.reason) for each in results if not isinstance(each, Finding)}
    server = pool.slot(launch).server
    caveat = diagnostics.caveat(server) if server else None
    return sorted(found, key=lambda each: each.span), [(Status.RAN, caveat), *sorted(problems)]
