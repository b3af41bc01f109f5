"""Decides which candidates are reported, and which of those block."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace

from oracles.leaks.file_kinds import is_machine_written, is_sample
from oracles.leaks.leak import Leak, merge_ranges
from oracles.leaks.secrets import (
    assignments,
    doc_comments,
    logins,
    notebooks,
    private_keys,
    tokens,
    web_tokens,
)
from oracles.leaks.secrets.candidate import Candidate, Evidence

# The more specific comes first, and names a value that two of them find.
_DETECTORS = (
    tokens.detect,
    private_keys.detect,
    web_tokens.detect,
    logins.detect,
    assignments.detect,
)
_REACH = 400
_DIGEST = re.compile("[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}")
_BEFORE_DIGEST = re.compile(
    r"""
    (?:checksums|digests|hashes|sums|commits|revisions)["']?\ ?[:=]
        (?: \ ?\{[^{}]* | (?:\n(?P<indent>\ +)\S.*)(?:\n(?P=indent)\S.*)*)\Z
    | (?:\#|//).*\b(?:commit|fix(?:e[sd])?|reverts?|cherry-pick)\b[^=\n"']*\Z
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ALLOW_COMMENT = re.compile(r"pragma: ?(?:allow|white)list(?P<next>[ -]nextline)?[ -]secret")


def find(text: str, path: str) -> list[Leak]:
    """Every secret in the text of a file, in order. No two overlap."""
    view = notebooks.decode(text) if path.lower().endswith(".ipynb") else notebooks.View(text)
    if is_machine_written(path, text):
        candidates = [c for c in tokens.detect(view.text) if c.evidence is Evidence.FORMAT]
    else:
        candidates = _without_allowed(_detect(view.text), view.text)
    in_sample = is_sample(path)
    if not in_sample:
        candidates = _doubting_by_context(candidates, view.text)
    return [
        Leak(
            candidate.rule,
            candidate.kind,
            view.original(candidate.start),
            view.original(candidate.end),
            blocks=_blocks(candidate.evidence, in_sample),
        )
        for candidate in _without_overlaps(candidates, len(view.text))
        if not (in_sample and candidate.evidence is Evidence.DOUBTFUL)
    ]


def spans(text: str) -> list[tuple[int, int]]:
    """What to mask in a text from anywhere: all that `find` could report, in order, merged."""
    views = {notebooks.View(text), notebooks.decode(text)}
    return merge_ranges(
        (view.original(candidate.start), view.original(candidate.end))
        for view in views
        for candidate in _detect(view.text)
    )


def _detect(text: str) -> list[Candidate]:
    return [candidate for detect in _DETECTORS for candidate in detect(text)]


def _doubting_by_context(candidates: list[Candidate], text: str) -> list[Candidate]:
    if not candidates:
        return []
    is_documentation = doc_comments.locator(text)
    return [
        replace(candidate, evidence=Evidence.DOUBTFUL)
        if candidate.evidence is Evidence.LIKELY
        and (is_documentation(candidate.start) or _is_announced_digest(candidate, text))
        else candidate
        for candidate in candidates
    ]


def _is_announced_digest(candidate: Candidate, text: str) -> bool:
    """Whether a value has the shape of a digest, in a table of those or a comment on a commit."""
    if not _DIGEST.fullmatch(text, candidate.start, candidate.end):
        return False
    before = text[max(0, candidate.start - _REACH) : candidate.start]
    return _BEFORE_DIGEST.search(before) is not None


def _blocks(evidence: Evidence, in_sample: bool) -> bool:
    return evidence is Evidence.FORMAT or (evidence is Evidence.LIKELY and not in_sample)


def _without_allowed(candidates: list[Candidate], text: str) -> list[Candidate]:
    """Drops what an allow comment covers, but no provider's token: an agent can write one too."""
    comments = list(_ALLOW_COMMENT.finditer(text)) if candidates else []
    if not comments:
        return candidates
    line_ends = [match.start() for match in re.finditer("\n", text)]
    allowed = {bisect_right(line_ends, c.start()) + bool(c["next"]) for c in comments}
    return [
        candidate
        for candidate in candidates
        if candidate.evidence is Evidence.FORMAT
        or allowed.isdisjoint(bisect_left(line_ends, at) for at in (candidate.start, candidate.end))
    ]


def _without_overlaps(candidates: list[Candidate], size: int) -> list[Candidate]:
    taken = bytearray(size)
    kept = []
    for candidate in sorted(candidates, key=lambda c: c.evidence is not Evidence.FORMAT):
        if taken.find(1, candidate.start, candidate.end) < 0:
            taken[candidate.start : candidate.end] = b"\1" * (candidate.end - candidate.start)
            kept.append(candidate)
    return sorted(kept, key=lambda candidate: candidate.start)
