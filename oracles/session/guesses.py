"""Lets each guess stop the agent once in a session, whichever hook or subagent meets it first.

After that the guess passes, and the user is shown it at the end of the turn.
"""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from oracles.checks import pii, secrets
from oracles.checks.base import TreeOracle
from oracles.checks.context import RunContext
from oracles.core.finding import Finding, Severity, Tempo, Verdict
from oracles.core.new_findings import match_key
from oracles.engine.runner import enabled_oracles, run_oracles
from oracles.session import own_work
from oracles.state.cache import digest
from oracles.state.session_state import SessionState
from oracles.system import files

_HEARD = "guesses"
_SHOWN = "user of guesses"


class _Mark(NamedTuple):
    """What is remembered of a guess that has stopped the agent."""

    oracle: str
    kind: str
    code: str
    """A hash of the flagged line. It is empty for a guess about a value or a whole file."""
    path: str
    was_written: bool
    """False if its write was denied. It is then a repeat only in the same file."""


def at_write(findings: Sequence[Finding], state: SessionState) -> list[Finding]:
    """Return the findings that deny this write, and remember the guesses among them."""
    marks = {found: _mark(found, "", was_written=False) for found in findings if found.is_guess}
    repeats = _repeats(marks, _recall(state)) if marks else set()
    _remember(marks.values(), state)
    # With nothing to remember it by, a guess would deny every try.
    passed = marks if state.storage_error else repeats
    return [finding for finding in findings if finding.blocks and finding not in passed]


def after_edit(verdict: Verdict, root: Path, state: SessionState) -> Verdict:
    """Turn each repeated guess into advice, and remember the others."""
    marks = _on_disk(verdict.findings, root)
    if not marks:
        return verdict
    repeats = _repeats(marks, _recall(state))
    _remember(marks.values(), state)
    findings = []
    for finding in verdict.findings:
        if finding not in repeats:
            findings.append(finding)
        # The agent has just insisted on a secret's write, and needs no advice on it.
        elif finding.oracle != secrets.ORACLE.name:
            findings.append(replace(finding, severity=Severity.ADVISE))
    return replace(verdict, findings=tuple(findings))


def heard(findings: Sequence[Finding], root: Path, state: SessionState) -> set[Finding]:
    """Pick the guesses that have stopped the agent, from the findings in all of its work."""
    marks = _on_disk(findings, root)
    if not marks:
        return set()
    known = _recall(state)
    repeats = _repeats(marks, known)
    # A guess whose line was edited pairs off with a mark whose line is gone.
    gone = {mark for mark in known if mark.was_written} - set(marks.values())
    spare = Counter((mark.kind, mark.path) for mark in gone)
    for finding, mark in marks.items():
        if finding not in repeats and spare[mark.kind, mark.path]:
            spare[mark.kind, mark.path] -= 1
            repeats.add(finding)
    return repeats


def note_heard(findings: Sequence[Finding], root: Path, state: SessionState) -> None:
    _remember(_on_disk(findings, root).values(), state)


def recheck(context: RunContext, state: SessionState) -> Sequence[Finding]:
    """Run again the quick oracles that have guessed, for a hook that cannot wait for the gate."""
    marks = _recall(state)
    if not marks:
        return ()
    enabled = enabled_oracles(context, Tempo.EDIT, only={mark.oracle for mark in marks})
    oracles = [oracle for oracle in enabled if not isinstance(oracle, TreeOracle)]
    changes = own_work.current(context, state.ledger).changes
    return run_oracles(changes, context, Tempo.EDIT, oracles).findings


def take_unshown(left: Iterable[Finding], state: SessionState) -> list[Finding]:
    """Return the guesses that the user has not been shown, and count them as shown."""
    counts: Counter[str] = Counter()
    by_key = {}
    for finding in sorted(left, key=lambda finding: (finding.path, finding.span)):
        key = f"{_kind(finding)} {finding.path}"
        counts[key] += 1
        by_key[f"{key} {counts[key]}"] = finding
    new = state.store.give(_SHOWN, by_key)
    return [finding for key, finding in by_key.items() if key in new]


def _repeats(marks: dict[Finding, _Mark], known: set[_Mark]) -> set[Finding]:
    written = {(mark.kind, mark.code) for mark in known if mark.was_written}
    return {
        finding
        for finding, mark in marks.items()
        if (mark.kind, mark.code) in written or mark._replace(was_written=False) in known
    }


def _on_disk(findings: Sequence[Finding], root: Path) -> dict[Finding, _Mark]:
    lines = cache(lambda path: files.text_or_empty(root / path).split("\n"))
    return {
        finding: _mark(finding, _code(finding, lines(finding.path)), was_written=True)
        for finding in findings
        if finding.is_guess
    }


def _mark(finding: Finding, code: str, *, was_written: bool) -> _Mark:
    return _Mark(finding.oracle, _kind(finding), code, finding.path, was_written)


def _kind(finding: Finding) -> str:
    # With an identity the message may vary: a secret's names the commit that holds it.
    return digest(finding.oracle, *([finding.identity] if finding.identity else match_key(finding)))


def _code(finding: Finding, lines: Sequence[str]) -> str:
    if finding.identity and finding.oracle in (secrets.ORACLE.name, pii.ORACLE.name):
        return ""
    span = finding.span
    flagged = lines[span.line - 1 : span.line + 1]
    # A comment or a decorator on a line of its own is told apart by the line below it.
    if flagged and flagged[0][: span.column - 1].strip(" \t{@"):
        flagged = flagged[:1]
    return digest("".join("".join(flagged).split()))


def _recall(state: SessionState) -> set[_Mark]:
    return {_Mark(*json.loads(text)) for text in state.store.kept(_HEARD)}


def _remember(marks: Iterable[_Mark], state: SessionState) -> None:
    state.store.keep(_HEARD, map(json.dumps, marks))
