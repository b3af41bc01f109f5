"""Runs an adopted check once, the way that a hook would, to see whether it works here."""

import textwrap
import time
from dataclasses import dataclass, replace
from itertools import islice

from oracles.adopt.adoption import TESTS, Adoption
from oracles.checks.base import Oracle, TreeOracle
from oracles.checks.context import RunContext
from oracles.core.change import Change
from oracles.core.finding import Severity, Status, Tempo
from oracles.core.phrases import plural
from oracles.engine import exclusions, runner
from oracles.engine.oracle_run import Run
from oracles.system import files
from oracles.system.deadline import Deadline

_FAILS = "DOES NOT WORK HERE"
_SECONDS = 180
_FILES = 3
_MAX_CANDIDATES = 200
_MAX_DETAIL = 200


@dataclass(frozen=True)
class Trial:
    verdict: str
    seconds: float
    detail: str = ""


def run(adoption: Adoption, context: RunContext) -> Trial:
    oracles = runner.enabled_oracles(context, Tempo.STOP, only=[adoption.name])
    if not oracles:
        return Trial(_FAILS, 0, "the config leaves it off")
    context = replace(context, from_scratch=True, deadline=Deadline().within(_SECONDS))
    started = time.monotonic()
    changes = _changes(adoption, oracles[0], context)
    verdict = runner.run_oracles(changes, context, Tempo.STOP, oracles)
    seconds = time.monotonic() - started
    if not context.deadline.remaining:
        hint = "it will make the end of a turn slow, unless you narrow it or turn it off"
        return Trial("was still running", seconds, hint)
    reasons = [outcome.reason for outcome in verdict.outcomes if outcome.reason]
    has_run = any(outcome.status is Status.RAN for outcome in verdict.outcomes)
    old = [finding for finding in verdict.findings if finding.severity is Severity.BLOCK]
    if unloaded := [item for item in old if (item.oracle, item.rule) == (TESTS, "error")]:
        has_run, reasons = False, [unloaded[0].message]
    if not has_run:
        reason = reasons[0] if reasons else "it found no file to check"
        return Trial(_FAILS, seconds, _short(reason))
    if reasons:
        return Trial("works only in part", seconds, _short("; ".join(reasons)))
    debt = old and f"{plural(len(old), 'old finding')}, which will not block: {old[0].message}"
    return Trial("works", seconds, _short(debt or ""))


def _short(text: str) -> str:
    return textwrap.shorten(text, _MAX_DETAIL, placeholder=" …")


def _changes(adoption: Adoption, oracle: Oracle, context: RunContext) -> list[Change]:
    """Pretend that a few of the files that it checks are new."""
    candidates = adoption.files[:_MAX_CANDIDATES]
    unlinted = exclusions.unlinted(candidates, (), context)
    planner = Run(oracle, context, Tempo.STOP)
    candidates = [path for path in candidates if path not in unlinted]
    chosen = [path for path in candidates if planner.plan(path)] or candidates
    count = 1 if isinstance(oracle, TreeOracle) else _FILES
    readable = (path for path in chosen if files.text_or_empty(context.root / path))
    paths = islice(readable, None if adoption.name == TESTS else count)
    return [Change.between(None, files.source(context.root, path)) for path in paths]
