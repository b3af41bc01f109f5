"""Keeps an edit from being blocked by old debt while a move or a rename takes several edits.

The edit is checked again with the other half of the work. The gate sees all of it, so a copy that
is still in both places at the end of the turn is new.
"""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from oracles.checks.context import RunContext
from oracles.core import renames, surroundings
from oracles.core.change import Change, Source, paths_of
from oracles.core.errors import OraclesError
from oracles.core.finding import Finding, Tempo, Verdict
from oracles.core.span import line_at
from oracles.engine.runner import enabled_oracles, run_oracles
from oracles.state.ledger import Kind, Ledger

_RECENT_SECONDS = 900
_MOST_FILES = 10


def without_moved(
    verdict: Verdict, changes: Sequence[Change], context: RunContext, ledger: Ledger
) -> Verdict:
    """Drop the blocking findings that are old, given recent edits and the source of copied code."""
    if not verdict.blocks:
        return verdict
    # Not the oracles that guard a write: a secret may not be copied, even for a moment.
    oracles = [o for o in enabled_oracles(context, Tempo.EDIT) if o.tempo is Tempo.EDIT]
    names = {oracle.name for oracle in oracles}
    doubtful = [f for f in verdict.findings if f.blocks and f.oracle in names]
    recent = _recent(context, ledger, paths_of(changes)) if doubtful else []
    others: list[Change] = []
    for change in changes:
        findings = [f for f in doubtful if f.path == change.path and not f.is_parse_error]
        if change.after and findings and len(others) < _MOST_FILES:
            others += [other for other in recent if _is_other_half(other, change.after, findings)]
            with suppress(OraclesError):
                others += _originals(change, findings, paths_of([*changes, *others]), context)
    if not others:
        return verdict
    others = list(dict.fromkeys(others))[:_MOST_FILES]
    reporting = [o for o in oracles if any(finding.oracle == o.name for finding in doubtful)]
    again = run_oracles([*changes, *others], context, Tempo.EDIT, reporting)
    unsure = again.incomplete_oracles
    old = {finding for finding in doubtful if finding.oracle not in unsure} - set(again.findings)
    return replace(verdict, findings=tuple(f for f in verdict.findings if f not in old))


def _recent(context: RunContext, ledger: Ledger, left_out: Sequence[str]) -> list[Change]:
    """Sum up the recent edits of each file."""
    by_path: dict[str, Change] = {}
    for step in ledger.of_anybody_since(context.root, time.time() - _RECENT_SECONDS):
        change = step.change
        if step.kind is Kind.WRITTEN and change.path not in left_out:
            before = by_path.get(change.path, change).before
            by_path[change.path] = Change.between(before, change.after)
    return [change for change in by_path.values() if change.before]


def _is_other_half(other: Change, source: Source, findings: Sequence[Finding]) -> bool:
    """Say whether `other` removed a flagged line, or renamed something that a finding names."""
    removed = _lines(other.before) - _lines(other.after)
    if any(_flagged_line(finding, source) in removed for finding in findings):
        return True
    quoted = renames.WORD.findall(" ".join(finding.message for finding in findings))
    return not renames.names([(other.before, other.after)]).isdisjoint(quoted)


def _originals(
    change: Change, findings: Sequence[Finding], left_out: Sequence[str], context: RunContext
) -> Iterator[Change]:
    """Yield, as if deleted, each file that a flagged line and its neighbours were copied from."""
    assert change.after
    added = {"", *(_lines(change.after) - _lines(change.before))}
    copies = {}
    for finding in findings:
        for step in (1, -1):
            nearby = surroundings.outwards(change.after.lines, finding.span.line - 1, step)
            written = takewhile(lambda line: line.strip() in added, nearby)
            if stretch := surroundings.stretch(written, least_lines=2):
                copies[stretch] = _flagged_line(finding, change.after)
    if not copies:
        return
    candidates = [replace(change, after=None)]
    for path in _files_with(list(copies.values()), change.after.suffix, context):
        if path not in left_out:
            source = Source(path, context.files.text(context.root / path))
            candidates.append(Change.between(source, None))
    for candidate in candidates:
        text = surroundings.squeezed(candidate.before.text) if candidate.before else ""
        if any(stretch in text for stretch in copies):
            yield candidate


def _files_with(lines: Sequence[str], suffix: str, context: RunContext) -> list[str]:
    if context.git is None:
        return []
    git = replace(context.git, deadline=context.deadline)
    return git.files_with(filter(None, lines), "-F", among=[f"*{suffix}"])


def _lines(source: Source | None) -> Counter[str]:
    return Counter(filter(None, map(str.strip, source.lines if source else ())))


def _flagged_line(finding: Finding, source: Source) -> str:
    return line_at(source.lines, finding.span.line).strip()
