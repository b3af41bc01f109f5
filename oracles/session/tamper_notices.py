"""Findings that the person sees whatever the agent does about them, each once."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from oracles.checks.base import ChangeOracle
from oracles.checks.context import RunContext
from oracles.core.change import Change
from oracles.core.finding import Finding, Tempo
from oracles.engine.runner import enabled_oracles, run_oracles
from oracles.git import diffs
from oracles.leaks.mask import mask
from oracles.state.cache import digest
from oracles.state.session_state import SessionState

T = TypeVar("T")

_UNRECORDED = "unrecorded"


def oracles(context: RunContext) -> list[ChangeOracle]:
    every = enabled_oracles(context, Tempo.EDIT)
    return [each for each in every if isinstance(each, ChangeOracle) and each.notifies_user]


def at_once(findings: Iterable[Finding], state: SessionState) -> None:
    """Tells the person now of what may keep the end of the turn from being checked at all."""
    lines = [mask(f"{each.path}: {each.message}") for each in findings if each.notify_at_once]
    state.store.queue_notices({line: line for line in lines if line.isprintable()})


def keep(findings: Iterable[Finding], root: Path, state: SessionState) -> None:
    """Puts findings aside for Stop, which cannot judge a file that the ledger does not hold."""
    kept = [replace(each, path=str(root / each.path)) for each in findings if each.notify_user]
    state.store.save_findings(_UNRECORDED, kept)


def kept(state: SessionState) -> list[Finding]:
    """Takes out what `keep` has put aside, with absolute paths."""
    return list(dict.fromkeys(state.store.take_findings(_UNRECORDED)))


def news(context: RunContext, state: SessionState) -> list[Finding]:
    """Those in the agent's work that were not there at the last asking. It starts no tool."""
    changes = diffs.follow_moves(state.ledger.work(context.root, context.git).changes)
    verdict = run_oracles(changes, context, Tempo.STOP, oracles(context))
    if verdict.failed:
        return []
    findings = [each for each in verdict.findings if each.notify_user]
    signs = _signs(findings, changes)
    earlier = state.store.swap(digest(str(context.root)), signs)

    # One that was seen stays seen when its line is edited; but of two alike, the line tells which.
    unchanged = Counter(map(tuple, earlier))
    fresh = [
        (f, sign)
        for f, sign in zip(findings, signs, strict=True)
        if not _spend(unchanged, tuple(sign))
    ]
    edited = Counter(kind for kind, _ in unchanged.elements())
    return [finding for finding, (kind, _) in fresh if not _spend(edited, kind)]


def _signs(findings: Sequence[Finding], changes: Sequence[Change]) -> list[list[str]]:
    """For each finding, a hash of what it is and a hash of its line and the next."""
    lines = {change.path: change.after.lines for change in changes if change.after}
    return [
        [
            digest(each.oracle, each.path, each.rule, each.identity),
            digest(*lines.get(each.path, [])[each.span.line - 1 : each.span.line + 1]),
        ]
        for each in findings
    ]


def _spend(counts: Counter[T], key: T) -> bool:
    """Takes one from the count of `key`, and says whether there was one to take."""
    if counts[key] <= 0:
        return False
    counts[key] -= 1
    return True
